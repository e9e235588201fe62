#include "api/guard.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "api/call.hpp"
#include "base/secrets.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

/// Of Basic, the password, or without one the user.
std::string secret_in(std::string_view authorization) {
  const std::size_t space = std::min(authorization.find(' '), authorization.size());
  const std::string scheme(authorization.substr(0, space));
  std::string secret(files::trimmed(authorization.substr(space)));
  if (absl::EqualsIgnoreCase(scheme, "Bearer")) return secret;
  std::string pair;
  if (!absl::EqualsIgnoreCase(scheme, "Basic") || !absl::Base64Unescape(secret, &pair)) return "";
  const std::size_t colon = std::min(pair.find(':'), pair.size());
  return colon + 1 < pair.size() ? pair.substr(colon + 1) : pair.substr(0, colon);
}

std::string roles_among(Callers callers) {
  std::vector<std::string_view> names;
  for (const Role role : kRoles) {
    if (includes(callers, role)) names.push_back(name_of(role));
  }
  return fmt::to_string(fmt::join(names, " or "));
}

class GuardedFeed final : public http::Feed {
 public:
  GuardedFeed(std::shared_ptr<http::Feed> feed, const Call& call)
      : feed_(std::move(feed)), services_(call.services), credential_(call.credential) {}

  Next next(std::function<void()> wake) override {
    const Keyring& keyring = services_.keyring;
    const bool welcome = credential_ ? keyring.find(credential_->hash(), services_.stores.now()) != nullptr
                                     : !keyring.locked();
    return welcome ? feed_->next(std::move(wake)) : Next{.ended = true};
  }
  bool wants_turn() override { return feed_->wants_turn(); }

 private:
  std::shared_ptr<http::Feed> feed_;
  const Services& services_;
  SharedCredential credential_;
};

}  // namespace

bool includes(Callers callers, Role role) {
  switch (callers) {
    case Callers::senders:
      return role != Role::counts && role != Role::teacher;
    case Callers::viewers:
      return role != Role::ingest;
    case Callers::teachers:
      return role == Role::teacher || role == Role::staff || role == Role::admin;
    case Callers::staff:
      return role == Role::staff || role == Role::admin;
    case Callers::admins:
      return role == Role::admin;
    default:
      return true;
  }
}

std::string cookie_of(const http::Request& request, std::string_view name) {
  for (const std::string_view cookie : files::split(request.header("Cookie"), ";")) {
    if (cookie.substr(0, cookie.find('=')) == name)
      return std::string(cookie.substr(std::min(cookie.size(), name.size() + 1)));
  }
  return "";
}

void set_cookie(http::Response& response, const http::Request& request, std::string_view name,
                std::string_view value, std::chrono::seconds lasts) {
  response.headers.emplace_back(
      "Set-Cookie", fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Strict{}", name, value,
                                value.empty() ? 0 : lasts.count(), request.secure ? "; Secure" : ""));
}

void check_host(const Call& call) {
  const std::string_view host = call.request.header("Host");
  if (!call.locked && !host.empty() && !http::names_loopback(host)) {
    throw Refusal("foreign_host", fmt::format("with no key, this server answers only as localhost, and not "
                                              "as {}; `headcount keys add` makes one",
                                              in_quotes(host)));
  }
}

bool is_foreign_origin(const http::Request& request) {
  const std::string_view origin = request.header("Origin");
  const std::size_t scheme_end = origin.find("://");
  return !origin.empty() &&
         (scheme_end == std::string_view::npos || origin.substr(scheme_end + 3) != request.header("Host"));
}

// A browser lets any page post to this server and open its WebSockets, but says which page is asking.
void check_origin(const Call& call) {
  if (is_foreign_origin(call.request))
    throw Refusal("foreign_origin", fmt::format("a page from {} may not use this server",
                                                in_quotes(call.request.header("Origin"))));
}

http::Response too_many_requests(std::string message, Duration wait) {
  http::Response response = http::problem_response(429, {"rate_limited", std::move(message)});
  response.headers.emplace_back("Retry-After",
                                std::to_string(std::chrono::ceil<std::chrono::seconds>(wait).count()));
  return response;
}

SharedCredential credential_of(const Call& call) {
  if (!call.locked) return nullptr;
  const std::string_view authorization = call.request.header("Authorization");
  http::Memo own;
  http::Memo& memo = call.request.memo && !authorization.empty() ? *call.request.memo : own;
  // Behind a proxy, the connection's last request may have been someone else's.
  if (memo.of.empty() || !same_secret(memo.of, authorization)) {
    const std::string secret =
        authorization.empty() ? cookie_of(call.request, kSessionCookie) : secret_in(authorization);
    if (secret.empty()) return nullptr;
    memo = {std::string(authorization), hash_of(secret)};
  }
  SharedCredential found = call.services.keyring.find(memo.result, call.services.stores.now());
  // A session's secret is good only as a cookie, and no other is.
  return found && found->is(Ticket::Kind::session) == authorization.empty() ? found : nullptr;
}

void require(const Call& call, Callers callers, std::string_view site_id) {
  if (!call.locked || callers == Callers::anyone || callers == Callers::readers) return;
  if (!call.credential || (call.credential->is(Ticket::Kind::invitation) && callers != Callers::invited)) {
    throw Refusal(
        "unauthorized",
        call.request.header("Authorization").empty()
            ? "this server needs a key: send Authorization: Bearer KEY, or sign in"
            : "the key is not known here, or has been revoked; a sign-in code is good once, for 15 minutes");
  }
  const Key& key = call.credential->key;
  if (!includes(callers, key.role)) {
    throw Refusal("forbidden", fmt::format("this takes the role {}, and the key {} has the role {}",
                                           roles_among(callers), in_quotes(key.name), name_of(key.role)));
  }
  if (!site_id.empty() && !call.may_see(site_id))
    throw Refusal("forbidden", fmt::format("the key {} is only for the site {}", in_quotes(key.name),
                                           in_quotes(key.site_id)));
}

http::Response unauthorized(const http::Request& request, const Problem& problem) {
  http::Response response = http::problem_response(401, problem);
  // Some devices send a password only when asked. A browser would ask its user, and keep the answer.
  const bool device = request.method != "GET" && request.header("Origin").empty();
  if (device) response.headers.emplace_back("WWW-Authenticate", R"(Basic realm="headcount")");
  response.headers.emplace_back("WWW-Authenticate", R"(Bearer realm="headcount")");
  return response;
}

std::shared_ptr<http::Feed> guarded(std::shared_ptr<http::Feed> feed, const Call& call) {
  return std::make_shared<GuardedFeed>(std::move(feed), call);
}

}  // namespace headcount
