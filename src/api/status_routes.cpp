// How the server and its sites are doing.

#include "api/routes.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

Answer health(Call& /*call*/) { return http::json_response({{"status", "ok"}}); }

Answer readiness(Call& call) {
  if (call.services.lookout && !call.services.lookout->journal_answers())
    throw Refusal("unavailable", "the database does not answer");
  if (call.services.writer.failing())
    throw Refusal("unavailable", "the database is not taking writes; it may be down, or its disk full");
  return health(call);
}

Answer node(Call& call) {
  const Stores& stores = call.services.stores;
  return http::json_response(
      {{"name", text_or_null(stores.peers ? stores.peers->name() : "")}, {"leader", stores.leads()}});
}

Answer status(Call& call) {
  Past past = call.past();
  return http::json_response({{"site_id", past.site().id},
                              {"version", past.site().position},
                              {"events", past.site().events},
                              {"stale", call.site()->occupancy("", past.site().clock).stale},
                              {"pending", rollup_is_due(past, call.services.stores.slicing)}});
}

Answer alerts(Call& call) {
  const Standpoint site = call.site()->state()->head;
  const TimeZone& zone = site.rulebook->timezone();
  return list_entries(
      call, "alerts", [&](Page page) { return call.services.stores.alerts.of_site(site.key, page); },
      [&](const Alert& alert) {
        return json::object{
            {"id", alert.id},
            {"kind", alert.kind},
            {"message", alert.message},
            {"raised_at", format_time(alert.raised, zone)},
            {"resolved_at", text_or_null(alert.resolved ? format_time(*alert.resolved, zone) : "")}};
      },
      {"id", "kind", "message", "raised_at", "resolved_at"});
}

}  // namespace

Routes status_routes() {
  using enum Route::Runs;
  using enum Route::Needs;
  return {{"GET", "/healthz", {}, at_once, health, nothing},
          {"GET", "/readyz", {}, at_once, readiness, nothing},
          {"GET", "/v1/node", {}, at_once, node, a_permit},
          {"GET", "/v1/sites/{site}/status", {}, on_worker, status},
          {"GET", "/v1/sites/{site}/alerts", {"limit", "cursor", "format"}, on_worker, alerts}};
}

}  // namespace headcount
