// Presence by connection, and its tokens.

#include <fmt/format.h>

#include "api/presence_socket.hpp"
#include "api/routes.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

PresenceGrant grant_by_name(const Call& call) {
  require(call, Callers::senders, call.arguments.front());
  PresenceGrant grant{.person_id = need(required_id(call.text("person_id").value_or(""), "person_id")),
                      .zones = {"*"},
                      .sees_members = !call.credential || includes(Callers::staff, call.credential->key.role),
                      .vouched_by = call.credential};
  if (const auto data = call.text("data")) grant.data = need(parse_json(*data).and_then(read_member_data));
  return grant;
}

PresenceGrant grant_of_visitor(const Call& call, const Rulebook& rulebook,
                               std::span<const std::string> zones) {
  // Hashed, so that a visitor can neither choose an id nor pass for someone.
  const std::string own(call.text("visitor").value_or(""));
  constexpr std::size_t kDigits = 16;
  const std::string hash =
      rulebook.erasures().hash_of(Hashed::token_key, "visitor " + (own.empty() ? new_trace_id() : own));
  PresenceGrant grant{.person_id = "visitor-" + hash.substr(0, kDigits), .visitor = true};
  const auto is_open = [&](const std::string& zone_id) { return grant.allows(zone_id, rulebook.settings()); };
  if (!rulebook.settings().allowed_origins.empty() && std::ranges::all_of(zones, is_open)) return grant;
  throw Refusal(
      "unauthorized",
      R"(give a token, or a key and person_id; a visitor with neither may join only zones with public = "count", at a site that has allowed_origins)");
}

Answer open_socket(Call& call) {
  const Services& services = call.services;
  const std::string_view origin = is_foreign_origin(call.request) ? call.request.header("Origin") : "";
  // A browser sends its cookie whichever page asks.
  if (!origin.empty() && call.request.header("Authorization").empty()) call.credential = nullptr;
  if (call.text("person_id") && origin.empty()) require(call, Callers::senders, call.arguments.front());
  // A stranger is not told which sites there are, so a missing one is like one that lets nobody in.
  const std::shared_ptr<Site> site = !call.locked || (call.credential && call.may_see(call.arguments.front()))
                                         ? call.site()
                                         : services.sites.find(call.arguments.front());
  const SiteHead head =
      site ? site->state()->head : SiteHead{.rulebook = std::make_shared<const Rulebook>(SiteSettings{})};
  if (!origin.empty() && !is_allowed_origin(origin, head.rulebook->settings()))
    throw Refusal("foreign_origin",
                  fmt::format("a page from {} may not connect; add it to the site's allowed_origins",
                              in_quotes(origin)));

  std::vector<std::string> zones;
  for (const std::string& zone_id : call.texts("zone_id"))
    zones.push_back(need(required_id(zone_id, "zone_id")));
  const std::optional<std::string_view> token = call.text("token");
  if (token && call.text("person_id")) throw Refusal("bad_value", "give token or person_id, not both");
  if (call.text("data") && !call.text("person_id"))
    throw Refusal("bad_value", "data goes with person_id; a token has its own");
  if (token && !site) throw Refusal("bad_token", "this site did not sign that token");
  PresenceGrant grant =
      token ? need(read_presence_token(std::string(*token), head, services.keyring, services.stores.now()))
      : call.text("person_id") ? grant_by_name(call)
                               : grant_of_visitor(call, *head.rulebook, zones);
  if (zones.size() > PresenceSocket::most_zones(grant))
    throw Refusal("too_many_zones",
                  fmt::format("a socket is in at most {} zones", PresenceSocket::most_zones(grant)));
  for (const std::string& zone_id : zones) {
    if (!grant.allows(zone_id, head.rulebook->settings()))
      throw Refusal(PresenceSocket::not_allowed(grant, zone_id));
  }

  std::shared_ptr<void> allowance;
  if (grant.visitor) {
    const std::string client = http::client_of(call.request.peer);
    const std::optional<Duration> wait =
        services.by_visitor.take ? services.by_visitor.take(client) : std::nullopt;
    if (wait) return too_many_requests("this address has sent too many requests", *wait);
    allowance = services.visitors->admit(client, grant.person_id);
    if (!allowance)
      return too_many_requests(
          fmt::format("this address has {} visitors already", Visitors::kMostOfAnAddress),
          SocketLeases::kGrace);
  }
  if (!call.request.websocket)
    throw Refusal("needs_websocket", "this route is a WebSocket, and would let this request connect");
  return http::Response{.feed = std::make_shared<PresenceSocket>(services, *site, std::move(grant),
                                                                 std::move(zones), std::string(origin),
                                                                 std::move(allowance))};
}

Answer presence(Call& call) {
  try {
    return open_socket(call);
  } catch (const Refusal& refusal) {
    // Elsewhere a token that is refused is bad input. Here it is the caller's credential.
    if (refusal.problem.code != "bad_token" && refusal.problem.code != "token_expired") throw;
    return unauthorized(call.request, refusal.problem);
  }
}

Answer make_token(Call& call) {
  const SharedRulebook rulebook = call.site()->state()->head.rulebook;
  const Instant now = call.services.stores.now();
  const PresenceGrant grant = need(read_token_request(call.body(), call.credential, now));
  return http::json_response({{"token", sign_presence_token(*rulebook, grant, now)},
                              {"expires_at", format_time(grant.expires, rulebook->timezone())}});
}

Answer token_secret(Call& call) {
  return http::json_response(
      {{"secret", presence_secret(*call.site()->state()->head.rulebook, call.credential)},
       {"iss", text_or_null(call.actor())}});
}

}  // namespace

Routes presence_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET",
           Route::kPresencePath,
           anyone,
           {"zone_id", "token", "person_id", "data", "visitor"},
           on_worker,
           presence},
          {"POST", "/v1/sites/{site}/tokens", senders, {}, on_worker, make_token, Route::Needs::known_site},
          {"GET",
           "/v1/sites/{site}/tokens/secret",
           senders,
           {},
           at_once,
           token_secret,
           Route::Needs::known_site}};
}

}  // namespace headcount
