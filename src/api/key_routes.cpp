// Adding, inviting and revoking keys. An admin of one site sees and makes only keys for that site.

#include "api/access/keys.hpp"
#include "api/links.hpp"
#include "api/routes.hpp"

namespace headcount {
namespace {

bool may_manage(const Call& call, const Key& key) {
  return call.own_site().empty() || call.own_site() == key.site_id;
}

Key key_in_path(const Call& call) {
  const Result<Key> key = key_named(call.services.keyring.store(), call.arguments.front());
  if (key && may_manage(call, *key)) return *key;
  throw Refusal("not_found", "no key that is still good has that name");
}

Answer list_keys(Call& call) {
  json::object document;
  json::array& rows = document["keys"].emplace_array();
  for (const Key& key : call.services.keyring.store().contents().keys) {
    if (may_manage(call, key)) rows.emplace_back(to_json(key));
  }
  return http::json_response(document);
}

Answer post_key(Call& call) {
  Key key{.site_id = call.own_site(), .created = call.services.stores.now()};
  std::optional<Role> role;
  need(read_fields(call.body(), "", [&](auto name, const auto& value, const auto& path) -> Result<void> {
    if (name == "name") return store(key.name, read_id(value, path));
    if (name == "role") return store(role, read_choice<Role>(value, path, kRoleNames));
    if (name == "site_id") return store(key.site_id, read_id(value, path));
    return unknown_field(path, "name, role and site_id");
  }));
  if (key.name.empty() || !role) throw Refusal("missing_field", "a key needs a name and a role");
  key.role = *role;
  if (!may_manage(call, key))
    throw Refusal("forbidden", "a key for one site can only add keys for that site");
  if (!call.locked && (key.role != Role::admin || !key.site_id.empty()))
    throw Refusal("first_key",
                  "the first key locks the server, so it must have the role admin, for all sites");
  json::object reply = to_json(key);
  reply["key"] = need(add_key(call.services.keyring.store(), key, key.created, call.actor()));
  spread_keys(call);
  return http::json_response(reply, 201);
}

Answer delete_key(Call& call) {
  const Key key = key_in_path(call);
  if (key.name == call.actor())
    throw Refusal("own_key", "a key cannot revoke itself; use another admin's, or `headcount keys revoke`");
  need(revoke_key(call.services.keyring.store(), key.name, call.services.stores.now(), call.actor()));
  spread_keys(call);
  return http::Response{204};
}

Answer invite(Call& call) {
  const Key key = key_in_path(call);
  const Instant now = call.services.stores.now();
  const std::string link = sign_in_link(call.services.keyring.store(), key, dashboard_url(call), now);
  json::object detail;
  detail["name"] = key.name;
  call.services.stores.audit.add({.time = now,
                                  .site_id = key.site_id,
                                  .actor = call.actor(),
                                  .action = "key_invited",
                                  .detail = to_text(detail)});
  spread_keys(call);
  return http::json_response(scannable_link(link, now + kInvitationLasts, {}), 201);
}

}  // namespace

Routes key_routes() {
  using enum Callers;
  using enum Route::Runs;
  using enum Route::Needs;
  return {{"GET", "/v1/keys", admins, {}, on_worker, list_keys, a_permit},
          {"POST", "/v1/keys", admins, {}, on_worker, post_key, a_permit},
          {"DELETE", "/v1/keys/{name}", admins, {}, on_worker, delete_key, a_permit},
          {"POST", "/v1/keys/{name}/invitations", admins, {"url"}, on_worker, invite, a_permit}};
}

}  // namespace headcount
