// Listing and acknowledging alerts.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "api/routes.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

json::object alert_row(const Alert& alert, const TimeZone& zone) {
  return {{"id", alert.id},
          {"kind", alert.kind},
          {"subject", text_or_null(alert.subject)},
          {"message", alert.message},
          {"raised_at", format_time(alert.raised, zone)},
          {"resolved_at", time_or_null(alert.resolved, zone)},
          {"acknowledged_at", time_or_null(alert.acknowledged, zone)},
          {"acknowledged_by", text_or_null(alert.acknowledged_by)}};
}

std::vector<Alert> open_alerts(const Call& call, SiteKey site, Page page) {
  std::vector<Alert> open = call.services.stores.alerts.open();
  std::erase_if(open, [&](const Alert& alert) { return alert.site != site || alert.id >= page.before; });
  std::ranges::sort(open, std::greater{}, &Alert::id);
  open.resize(std::min(open.size(), page.limit));
  return open;
}

Answer list_alerts(Call& call) {
  const SiteHead site = call.site()->state()->head;
  return list_entries(
      call, "alerts",
      [&](Page page) {
        return call.flag("open") ? open_alerts(call, site.key, page)
                                 : call.services.stores.alerts.of_site(site.key, page);
      },
      [&](const Alert& alert) { return alert_row(alert, site.rulebook->timezone()); },
      {"id", "kind", "message", "raised_at", "resolved_at", "subject", "acknowledged_at", "acknowledged_by"});
}

Answer list_open_alerts_of_all_sites(Call& call) {
  std::map<SiteKey, SiteHead> visible;
  for (const std::shared_ptr<Site>& site : call.services.sites.all()) {
    if (call.may_see(site->id())) visible.emplace(site->key(), site->state()->head);
  }
  std::vector<Alert> open = call.services.stores.alerts.open();
  std::ranges::sort(open, std::greater{}, &Alert::id);
  json::array rows;
  for (const Alert& alert : open) {
    const auto site = visible.find(alert.site);
    if (site == visible.end()) continue;
    json::object row = alert_row(alert, site->second.rulebook->timezone());
    row["site_id"] = site->second.id;
    rows.emplace_back(std::move(row));
  }
  return http::json_response({{"alerts", std::move(rows)}});
}

/// The first acknowledgement stands, and one that comes after the alert's end is no error.
Answer acknowledge_alert(Call& call) {
  const Stores& stores = call.services.stores;
  const SiteHead site = call.site()->state()->head;
  const std::int64_t id = parse_whole(call.arguments[1], "an alert's id", 0, INT64_MAX - 1);
  const bool changed = stores.alerts.acknowledge(site.key, id, stores.now(), call.actor());
  const std::vector<Alert> found = stores.alerts.of_site(site.key, Page{id + 1, 1});
  if (found.empty() || found.front().id != id)
    throw Refusal("not_found", fmt::format("the site has no alert {}", id));
  if (changed) call.audit("alert_acknowledged", {{"id", id}, {"kind", found.front().kind}});
  return http::json_response(alert_row(found.front(), site.rulebook->timezone()));
}

}  // namespace

Routes alert_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET", "/v1/alerts", staff, {}, on_worker, list_open_alerts_of_all_sites},
          {"GET",
           "/v1/sites/{site}/alerts",
           staff,
           {"open", "limit", "cursor", "format"},
           on_worker,
           list_alerts},
          {"POST", "/v1/sites/{site}/alerts/{id}/acknowledge", staff, {}, on_worker, acknowledge_alert}};
}

}  // namespace headcount
