#pragma once

// Authentication and authorization of calls.

#include <string>

#include "api/access/keyring.hpp"
#include "http/message.hpp"

namespace headcount {

struct Call;

/// Who may call a route, once the server has keys.
enum class Callers : std::uint8_t {
  anyone,
  readers,  ///< ZKTeco readers, which cannot send a key.
  invited,  ///< Any key, or an invitation.
  any_key,
  senders,   ///< ingest, staff and admin.
  viewers,   ///< counts, teacher, staff and admin. Such a route shows no person.
  teachers,  ///< teacher, staff and admin. Such a route shows a teacher only their own classes, or a muster.
  staff,     ///< staff and admin.
  admins,
};

bool includes(Callers callers, Role role);

inline constexpr std::string_view kSessionCookie = "headcount_session";

/// Returns an empty string if the request has no such cookie.
std::string cookie_of(const http::Request& request, std::string_view name);
/// Sets a cookie that scripts cannot read. An empty value takes it away.
void set_cookie(http::Response& response, const http::Request& request, std::string_view name,
                std::string_view value, std::chrono::seconds lasts);

/// On a server without keys, refuses a Host that is not loopback, against DNS rebinding.
void check_host(const Call& call);
/// Whether a page from another origin has made the request.
bool is_foreign_origin(const http::Request& request);
/// Refuses such a request.
void check_origin(const Call& call);

http::Response too_many_requests(std::string message, Duration wait);

/// Returns null if the call has no valid credential. The Authorization header overrides the cookie.
SharedCredential credential_of(const Call& call);

/// Throws a Refusal unless the caller is among `callers`, and has a key for the site if one is given.
void require(const Call& call, Callers callers, std::string_view site_id = "");

/// Returns a 401 response with the challenge that suits the client.
http::Response unauthorized(const http::Request& request, const Problem& problem);

/// Ends a WebSocket's feed when its caller would no longer be let in. A change of keys must wake the feed.
std::shared_ptr<http::Feed> guarded(std::shared_ptr<http::Feed> feed, const Call& call);

}  // namespace headcount
