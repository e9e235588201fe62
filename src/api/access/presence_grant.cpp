#include "api/access/presence_grant.hpp"

#include <fmt/format.h>

#include "api/access/tokens.hpp"
#include "api/guard.hpp"
#include "formats/event_json.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

Tokens tokens_of(const Rulebook& site, const SharedCredential& signer) {
  return {site, "presence " + (signer ? signer->key.hash : "")};
}

/// Reads the fields that a request and a token share. Returns nothing for any other.
std::optional<Result<void>> read_scope(PresenceGrant& grant, std::string_view key, const json::value& value,
                                       const std::string& path) {
  if (key == "members") return store(grant.sees_members, read_flag(value, path));
  if (key == "data") return store(grant.data, read_member_data(value));
  if (key != "zones") return std::nullopt;
  return read_items(value, path, [&](const json::value& zone) {
    return store(grant.zones.emplace_back(), read_id(zone, "an id in zones"));
  });
}

Result<void> check_grant(const PresenceGrant& grant, std::string_view person_field, Instant now) {
  if (grant.person_id.empty() || grant.zones.empty())
    return refuse("missing_field", fmt::format("a token needs {} and a list of zones", person_field));
  // A backend's clock may be a little ahead.
  if (grant.expires > now + PresenceGrant::kLongestToken + std::chrono::minutes{1})
    return refuse("bad_value", "a token lasts at most 24 hours; its exp is in Unix seconds");
  const SharedCredential& signer = grant.vouched_by;
  if (signer && !includes(grant.sees_members ? Callers::staff : Callers::senders, signer->key.role)) {
    return refuse("forbidden", fmt::format("a token {}takes the role {}, and the key {} has the role {}",
                                           grant.sees_members ? "with members " : "",
                                           grant.sees_members ? "staff" : "ingest",
                                           in_quotes(signer->key.name), name_of(signer->key.role)));
  }
  return {};
}

}  // namespace

bool PresenceGrant::allows(const std::string& zone_id, const SiteSettings& settings) const {
  if (!visitor)
    return std::ranges::any_of(zones,
                               [&](const std::string& pattern) { return matches_pattern(zone_id, pattern); });
  const ZoneSettings* zone = settings.zone(zone_id);
  return zone && zone->publicity == Publicity::count && !settings.allowed_origins.empty();
}

bool PresenceGrant::is_vouched_for(const Keyring& keyring, Instant now) const {
  return visitor || (vouched_by ? keyring.find(vouched_by->hash(), now) != nullptr : !keyring.locked());
}

std::string presence_secret(const Rulebook& site, const SharedCredential& signer) {
  return tokens_of(site, signer).secret();
}

Result<std::string> read_member_data(const json::value& value) {
  constexpr std::size_t kMostBytes = 1024;
  std::string text = to_text(value);
  if (value.is_object() && text.size() <= kMostBytes) return text;
  return refuse("bad_value", "data must be a JSON object of at most 1 KiB");
}

Result<PresenceGrant> read_token_request(const json::value& body, SharedCredential signer, Instant now) {
  PresenceGrant grant{.vouched_by = std::move(signer)};
  Duration ttl = std::chrono::minutes{15};
  const Result<void> read =
      read_fields(body, "", [&](auto key, const auto& value, const auto& path) -> Result<void> {
        if (key == "person_id") return store(grant.person_id, read_id(value, path));
        if (key == "ttl") return store(ttl, read_ttl(value, path));
        return read_scope(grant, key, value, path)
            .value_or(unknown_field(path, "person_id, zones, members, data and ttl"));
      });
  if (!read) return refuse(read.error());
  if (ttl > PresenceGrant::kLongestToken) return refuse("bad_value", "ttl must be at most 24h");
  grant.expires = std::chrono::ceil<std::chrono::seconds>(now + ttl);
  return check_grant(grant, "person_id", now).map([&] { return std::move(grant); });
}

std::string sign_presence_token(const Rulebook& site, const PresenceGrant& grant, Instant now) {
  json::object claims{{"sub", grant.person_id},
                      {"zones", json::array(grant.zones.begin(), grant.zones.end())},
                      {"iat", std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count()}};
  if (grant.vouched_by) claims["iss"] = grant.vouched_by->key.name;
  if (grant.sees_members) claims["members"] = true;
  if (!grant.data.empty()) claims["data"] = parse_json(grant.data).value();
  return tokens_of(site, grant.vouched_by)
      .sign(std::move(claims), std::chrono::floor<std::chrono::seconds>(grant.expires));
}

Result<PresenceGrant> read_presence_token(const std::string& token, const SiteHead& site,
                                          const Keyring& keyring, Instant now) {
  PresenceGrant grant;
  if (keyring.locked()) {
    grant.vouched_by = keyring.named(id_in(Tokens::unchecked_claims(token), "iss"));
    const std::string& own_site = grant.vouched_by ? grant.vouched_by->key.site_id : site.id;
    if (!grant.vouched_by || (!own_site.empty() && own_site != site.id))
      return refuse("bad_token",
                    "the token's iss must name the key whose secret signed it, and that key must be good for "
                    "this site");
  }
  const Result<json::object> claims = tokens_of(*site.rulebook, grant.vouched_by).read(token, now);
  if (!claims) return refuse(claims.error());
  // A JWT library may add claims of its own.
  Result<void> read =
      read_fields(*claims, "", [&](auto key, const auto& value, const auto& path) -> Result<void> {
        if (key == "iat" && value.is_number() &&
            value.template to_number<double>() > claims->at("exp").template to_number<double>())
          return refuse("bad_value", "the token's iat is after its exp; both are in Unix seconds");
        if (key == "sub") return store(grant.person_id, read_id(value, path));
        return read_scope(grant, key, value, path).value_or(Result<void>{});
      });
  const std::chrono::duration<double> expires(claims->at("exp").to_number<double>());
  grant.expires =
      expires < kNever.time_since_epoch() ? Instant(std::chrono::ceil<Duration>(expires)) : kNever;
  if (read) read = check_grant(grant, "sub", now);
  if (read) return grant;
  return refuse(read.error().code == "forbidden" ? "forbidden" : "bad_token", read.error().message);
}

bool is_allowed_origin(std::string_view origin, const SiteSettings& settings) {
  return std::ranges::any_of(settings.allowed_origins, [&](std::string_view allowed) {
    const std::size_t star = allowed.find('*');
    if (star == std::string_view::npos) return origin == allowed;
    return origin.size() >= allowed.size() && origin.starts_with(allowed.substr(0, star)) &&
           origin.ends_with(allowed.substr(star + 1));
  });
}

}  // namespace headcount
