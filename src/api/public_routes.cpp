// The zones that anyone may see, from any page and with no key.

#include "api/public_view.hpp"
#include "api/routes.hpp"

namespace headcount {
namespace {

PublicView view_of(const Call& call) {
  const std::shared_ptr<Site> site = call.services.sites.find(call.arguments[0]);
  const SharedRulebook rulebook = site ? site->state()->head.rulebook : nullptr;
  const std::string& zone_id = call.arguments[1];
  const ZoneSettings* zone = site ? rulebook->settings().zone(zone_id) : nullptr;
  // The same words for all, so that they do not tell which sites and zones there are.
  if (!zone || zone->publicity == Publicity::none) throw Refusal("not_found", "there is no such public zone");

  const Instant now = call.services.stores.now();
  const Occupancy occupancy = site->occupancy(zone_id, now);
  const bool entries_only = occupancy.zones.front().entries_only;
  PublicView view{.site_id = site->id(),
                  .zone_id = zone_id,
                  .name = zone->name,
                  .time = now,
                  .time_zone = rulebook->timezone(),
                  .shows_count = zone->publicity == Publicity::count,
                  .heads = occupancy.heads,
                  .capacity = zone->capacity,
                  .outlook = call.services.outlooks->of(*site, zone_id, call.services.stores)};
  if (!occupancy.stale && !occupancy.silent && !entries_only)
    view.level = level_of(static_cast<double>(occupancy.count), view.capacity, view.outlook->usual_peak);
  if (entries_only) {
    Outlook blank{.hours = view.outlook->hours};
    for (Outlook::Hour& hour : blank.hours) hour.expectation.reset();
    view.outlook = std::make_shared<const Outlook>(std::move(blank));
  }
  const OpeningHours* hours = rulebook->settings().hours_of(zone_id);
  const std::vector<Window> openings = open_parts({now - std::chrono::hours{1}, now + std::chrono::hours{25}},
                                                  hours, rulebook->settings().closed, view.time_zone);
  if (hours || openings.size() != 1 || openings.front().length() < std::chrono::hours{26})
    view.openings = openings;
  return view;
}

Language language_of(const Call& call) {
  return call.text("lang").value_or("").starts_with("zh") ? Language::chinese : Language::english;
}

http::Response shared(std::string type, std::string body) {
  return {.content_type = std::move(type),
          .body = std::move(body),
          .headers = {{"Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"}},
          .caching = http::Caching::briefly};
}

Answer get_document(Call& call) {
  return shared("application/json", to_text(public_document(view_of(call))) + '\n');
}

Answer get_page(Call& call) {
  http::Response page = shared("text/html; charset=utf-8", public_page(view_of(call), language_of(call)));
  // A page that reloads makes a screen reader start again, so whoever frames it can turn that off.
  if (call.text("refresh") != "off") page.headers.emplace_back("Refresh", "30");
  return page;
}

Answer get_badge(Call& call) {
  return shared("image/svg+xml", public_badge(view_of(call), language_of(call)));
}

}  // namespace

Routes public_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET", "/v1/public/{site}/{zone}", anyone, {"*"}, on_worker, get_document},
          {"GET", "/v1/public/{site}/{zone}/page", anyone, {"*"}, on_worker, get_page},
          {"GET", "/v1/public/{site}/{zone}/badge.svg", anyone, {"*"}, on_worker, get_badge}};
}

}  // namespace headcount
