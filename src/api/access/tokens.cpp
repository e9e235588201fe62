#include "api/access/tokens.hpp"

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
  if (now >= std::chrono::sys_seconds{std::chrono::seconds{jwt_get_grant_int(decoded, "exp")}})
    return refuse("token_expired", "the token has expired");
  return parse_json(take(jwt_get_grants_json(decoded, nullptr))).map([](json::value claims) {
    return std::move(claims.as_object());
  });
}

}  // namespace headcount
