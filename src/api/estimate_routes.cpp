// What a count rests on, and what it is likely to be.

#include "api/outlook_rows.hpp"
#include "api/routes.hpp"
#include "formats/figures_json.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

Answer get_forecast(Call& call) {
  call.choice("by", {"hour"});
  HistoryReader past = call.past();
  const TimeZone& zone = past.rulebook().timezone();
  if (const std::optional<Instant> at = call.time("at", zone)) {
    if (*at > past.site().clock)
      throw Refusal("bad_value", "at lies in the future; to forecast that far, give to");
    past.go_back_to(*at);
  }
  const Instant now = past.site().clock;
  const auto end_of_hour_at = [&](Instant time) {
    return past.rulebook().epochs().back().calendar.next_boundary({Step::Unit::hour}, time, time);
  };
  const Instant to = call.time("to", zone).value_or(end_of_hour_at(now + std::chrono::days{1}));
  if (to <= now) throw Refusal("bad_value", "to must lie after at, or after now");
  // A week on the wall clock may have an hour more.
  if (to > end_of_hour_at(now + kLongestForecast + std::chrono::hours{1}))
    throw Refusal("bad_value", "to must lie at most a week ahead");

  const Outlook outlook = outlook_of(past, call.id("zone_id"), to, call.slicing());
  json::object document{{"zone_id", text_or_null(call.id("zone_id"))},
                        {"pending", outlook.pending},
                        {"version", past.site().position},
                        {"next", turn_or_null(outlook, zone)}};
  json::array& buckets = document["buckets"].emplace_array();
  for (const Outlook::Hour& hour : outlook.hours) buckets.emplace_back(outlook_row(hour, zone));
  return call.listing(document, "buckets", {"from", "to", "expected", "low", "high"});
}

json::array counters_of(const std::vector<std::string>& ids) {
  json::array counters;
  for (std::string_view id : ids) {
    if (id.ends_with(kFarSide)) id.remove_suffix(1);
    counters.push_back(text_or_null(id));
  }
  return counters;
}

Answer list_estimates(Call& call) {
  const Site::SharedState state = call.site()->state();
  const TimeZone& zone = state->head.rulebook->timezone();
  const auto bases = state->live->bases();
  const Occupancy occupancy = state->live->occupancy(call.id("zone_id"), call.services.stores.now());
  json::object document;
  json::array& rows = document["estimates"].emplace_array();
  for (const ZoneCount& each : occupancy.zones) {
    const auto found = bases.find(each.zone_id);
    if (found == bases.end()) continue;
    const Basis& basis = *found->second;
    rows.emplace_back(json::object{{"zone_id", each.zone_id},
                                   {"settled_at", format_time(basis.day.from, zone)},
                                   {"settles_at", format_time(basis.day.to, zone)},
                                   {"empties", basis.empties},
                                   {"days_learned", basis.days_learned},
                                   {"missed_in", decimal(1 - 1 / basis.in_gain)},
                                   {"missed_out", decimal(1 - 1 / basis.out_gain)},
                                   {"silent", counters_of(basis.silent)},
                                   {"unbalanced", counters_of(basis.unbalanced)},
                                   {"entries_only", basis.entries_only}});
  }
  return call.listing(document, "estimates",
                      {"zone_id", "settled_at", "settles_at", "empties", "days_learned", "missed_in",
                       "missed_out", "silent", "unbalanced", "entries_only"});
}

}  // namespace

Routes estimate_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET",
           "/v1/sites/{site}/forecast",
           viewers,
           {"zone_id", "by", "to", "at", "format"},
           as_query,
           get_forecast},
          {"GET", "/v1/sites/{site}/estimates", staff, {"zone_id", "format"}, on_worker, list_estimates}};
}

}  // namespace headcount
