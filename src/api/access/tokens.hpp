#pragma once

#include "counting/rulebook.hpp"
#include "formats/json.hpp"

namespace headcount {

/// Signs and checks a site's short-lived JSON Web Tokens, with HS256. Each purpose has a key of its own,
/// which every node derives from the site's secret. So a token is good for one purpose at one site.
class Tokens {
 public:
  Tokens(const Rulebook& site, std::string_view purpose)
      : key_(site.erasures().hash_of(Hashed::token_key, purpose)) {}

  /// The secret of HS256, as text.
  const std::string& secret() const { return key_; }

  /// Returns a token's claims without any check, in order to find its key. It is empty for a malformed token.
  static json::object unchecked_claims(std::string_view token);

  /// Adds `exp` to the claims.
  std::string sign(json::object claims, std::chrono::sys_seconds expires) const;
  /// Returns the claims. Refuses with "bad_token" or "token_expired".
  Result<json::object> read(const std::string& token, Instant now) const;

 private:
  std::string key_;
};

}  // namespace headcount
