#include "api/access/keys.hpp"

#include <fmt/format.h>

#include "base/secrets.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"
#include "formats/times.hpp"

namespace headcount {

Result<std::string> add_key(const KeyStore& store, Key key, Instant now, const std::string& actor) {
  std::string secret = new_secret("hc_");
  key.hash = hash_of(secret);
  key.created = now;
  const AuditEntry audit{.time = now,
                         .site_id = key.site_id,
                         .actor = actor,
                         .action = "key_added",
                         .detail = to_text(json::object{{"name", key.name}, {"role", name_of(key.role)}})};
  if (store.add(key, audit)) return secret;
  return refuse("name_taken",
                fmt::format("there is a key {} already; choose another name, or revoke that one first",
                            in_quotes(key.name)));
}

Result<void> revoke_key(const KeyStore& store, const std::string& name, Instant now,
                        const std::string& actor) {
  return key_named(store, name).map([&](const Key& key) {
    json::object detail;
    detail["name"] = name;
    store.revoke(name, {.time = now,
                        .site_id = key.site_id,
                        .actor = actor,
                        .action = "key_revoked",
                        .detail = to_text(detail)});
  });
}

Result<Key> key_named(const KeyStore& store, const std::string& name) {
  for (Key& key : store.contents().keys) {
    if (key.name == name && !key.revoked) return std::move(key);
  }
  // Not the name, which may be the key itself.
  return refuse("not_found", "no key that is still good has that name; `headcount keys list` shows them");
}

std::string issue_ticket(const KeyStore& store, const Key& key, Ticket::Kind kind, Instant now) {
  std::string secret = new_secret("");
  store.add_ticket({hash_of(secret), key.id, kind,
                    now + (kind == Ticket::Kind::session ? kSessionLasts : kInvitationLasts)},
                   now);
  return secret;
}

std::string sign_in_link(const KeyStore& store, const Key& key, std::string url, Instant now) {
  while (url.ends_with('/')) url.pop_back();
  return url + "/#signin=" + issue_ticket(store, key, Ticket::Kind::invitation, now);
}

json::object to_json(const Key& key) {
  const auto to_the_second = [](Instant time) {
    return format_time(std::chrono::floor<std::chrono::seconds>(time), {});
  };
  return {{"name", key.name},
          {"role", name_of(key.role)},
          {"site_id", text_or_null(key.site_id)},
          {"created_at", to_the_second(key.created)},
          {"revoked_at", text_or_null(key.revoked ? to_the_second(*key.revoked) : "")}};
}

}  // namespace headcount
