#include "api/access/tokens.hpp"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <jwt.h>
#include <cstdlib>

#include "counting/invariant.hpp"

namespace headcount {
namespace {

using Jwt = std::unique_ptr<jwt_t, decltype(&jwt_free)>;

std::string take(char* text) {
  const std::unique_ptr<char, decltype(&std::free)> owned(text, std::free);
  check_invariant(text != nullptr, "libjwt has the memory for a token");
  return text;
}

const unsigned char* bytes_of(const std::string& key) {
  return reinterpret_cast<const unsigned char*>(key.data());
}

}  // namespace

std::string Tokens::sign(json::object claims, std::chrono::sys_seconds expires) const {
  claims["exp"] = expires.time_since_epoch().count();
  jwt_t* made = nullptr;
  check_invariant(jwt_new(&made) == 0, "libjwt has the memory for a token");
  const Jwt token(made, jwt_free);
  check_invariant(jwt_add_grants_json(made, to_text(claims).c_str()) == 0 &&
                      jwt_set_alg(made, JWT_ALG_HS256, bytes_of(key_), static_cast<int>(key_.size())) == 0,
                  "libjwt takes our claims and key");
  return take(jwt_encode_str(made));
}

Result<json::object> Tokens::read(const std::string& token, Instant now) const {
  jwt_t* decoded = nullptr;
  const int failure = jwt_decode(&decoded, token.c_str(), bytes_of(key_), static_cast<int>(key_.size()));
  const Jwt owned(decoded, jwt_free);
  if (failure != 0 || jwt_get_alg(decoded) != JWT_ALG_HS256)
    return refuse("bad_token", "this site did not sign that token");
  json::object claims = unchecked_claims(token);
  // Some libraries write a time with a fraction.
  const auto seconds_of = [&](std::string_view claim) {
    const json::value* time = claims.if_contains(claim);
    return time && time->is_number() ? std::optional(time->to_number<double>()) : std::nullopt;
  };
  const double seconds = std::chrono::duration<double>(now.time_since_epoch()).count();
  if (!seconds_of("exp")) return refuse("bad_token", "the token needs the claim exp, in Unix seconds");
  if (seconds >= seconds_of("exp")) return refuse("token_expired", "the token has expired");
  if (constexpr double kSkew = 60; seconds + kSkew < seconds_of("nbf"))
    return refuse("bad_token", "the token is not valid yet");
  return claims;
}

json::object Tokens::unchecked_claims(std::string_view token) {
  const std::vector<std::string> parts = absl::StrSplit(std::string(token), '.');
  std::string text;
  if (parts.size() != 3 || !absl::WebSafeBase64Unescape(parts[1], &text)) return {};
  Result<json::value> claims = parse_json(text);
  return claims && claims->is_object() ? std::move(claims->get_object()) : json::object();
}

}  // namespace headcount
