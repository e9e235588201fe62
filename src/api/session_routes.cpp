// Signing in and out. A browser keeps a cookie that scripts cannot read, and never the key.

#include "api/access/keys.hpp"
#include "api/routes.hpp"
#include "base/secrets.hpp"

namespace headcount {
namespace {

http::Response who_calls(const Call& call, int status = 200) {
  return http::json_response({{"locked", call.locked},
                              {"name", text_or_null(call.actor())},
                              {"role", name_of(call.credential ? call.credential->key.role : Role::admin)},
                              {"site_id", text_or_null(call.own_site())}},
                             status);
}

/// An empty secret takes the cookie away.
http::Response with_cookie(http::Response response, const Call& call, const std::string& secret) {
  set_cookie(response, call.request, kSessionCookie, secret, kSessionLasts);
  return response;
}

/// False if its cookie has none.
bool end_session(const Call& call) {
  const std::string hash = hash_of(cookie_of(call.request, kSessionCookie));
  const SharedCredential old = call.services.keyring.find(hash, call.services.stores.now());
  return old && old->is(Ticket::Kind::session) && call.services.keyring.store().remove_ticket(hash);
}

Answer sign_in(Call& call) {
  if (!call.credential) return who_calls(call);
  const KeyStore& store = call.services.keyring.store();
  if (call.credential->is(Ticket::Kind::invitation) && !store.remove_ticket(call.credential->hash()))
    throw Refusal("unauthorized", "that sign-in code has been used");
  const std::string secret =
      issue_ticket(store, call.credential->key, Ticket::Kind::session, call.services.stores.now());
  end_session(call);
  spread_keys(call);
  return with_cookie(who_calls(call, 201), call, secret);
}

Answer get_session(Call& call) {
  const Instant expires = call.services.stores.now() + kSessionLasts;
  if (!call.credential || !call.credential->ticket ||
      expires - call.credential->ticket->expires < std::chrono::days{1})
    return who_calls(call);
  try {
    call.services.keyring.store().extend_ticket(call.credential->hash(), expires);
  } catch (const StoreError&) {
    // A sign must go on showing counts while the disk is full.
    return who_calls(call);
  }
  return with_cookie(who_calls(call), call, cookie_of(call.request, kSessionCookie));
}

Answer sign_out(Call& call) {
  if (end_session(call)) spread_keys(call);
  return with_cookie({204}, call, "");
}

}  // namespace

void spread_keys(const Call& call) {
  call.services.keyring.refresh();
  if (call.services.stores.peers) std::this_thread::sleep_for(Keyring::kPropagationDelay);
}

Routes session_routes() {
  using enum Callers;
  using enum Route::Runs;
  using enum Route::Needs;
  return {{"POST", "/v1/session", invited, {}, on_worker, sign_in, a_permit},
          {"GET", "/v1/session", any_key, {}, on_worker, get_session, a_permit},
          {"DELETE", "/v1/session", any_key, {}, on_worker, sign_out, a_permit}};
}

}  // namespace headcount
