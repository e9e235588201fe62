#pragma once

// Who a presence socket is and what it may do, and the tokens that say so.

#include "api/access/keyring.hpp"
#include "counting/rulebook.hpp"
#include "formats/json.hpp"

namespace headcount {

struct PresenceGrant {
  static constexpr std::chrono::hours kLongestToken{24};

  std::string person_id;
  std::vector<std::string> zones;  ///< Patterns.
  bool sees_members = false;
  std::string data;  ///< JSON, or empty.
  Instant expires = kNever;
  SharedCredential vouched_by;  ///< The key behind it. Null on a server with no keys, and for a visitor.
  bool visitor = false;         ///< A visitor may join the zones whose count is public, and `zones` is empty.

  bool allows(const std::string& zone_id, const SiteSettings& settings) const;
  /// Whether the key behind it is still good.
  bool is_vouched_for(const Keyring& keyring, Instant now) const;
};

/// Returns the secret with which a key, or null for a server with no keys, signs tokens for a site.
std::string presence_secret(const Rulebook& site, const SharedCredential& signer);
/// Reads the body of `POST tokens`, and returns the grant with its expiry.
Result<PresenceGrant> read_token_request(const json::value& body, SharedCredential signer, Instant now);
std::string sign_presence_token(const Rulebook& site, const PresenceGrant& grant, Instant now);
/// Refuses with "bad_token", "token_expired" or "forbidden".
Result<PresenceGrant> read_presence_token(const std::string& token, const SiteHead& site,
                                          const Keyring& keyring, Instant now);

/// Reads a member's data, and returns it as JSON.
Result<std::string> read_member_data(const json::value& value);
/// Whether `origin`, as a browser sends it, is among the site's `allowed_origins`.
bool is_allowed_origin(std::string_view origin, const SiteSettings& settings);

}  // namespace headcount
