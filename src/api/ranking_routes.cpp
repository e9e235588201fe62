// The busiest zones, and who stayed longest.

#include <fmt/format.h>
#include <algorithm>

#include "api/bucket_rows.hpp"
#include "api/routes.hpp"
#include "counting/limits.hpp"
#include "formats/figures_json.hpp"
#include "formats/times.hpp"
#include "history/rankings.hpp"
#include "history/stats.hpp"

namespace headcount {
namespace {

/// The period at `at`, or else `from` and `to`; up to now.
Window ranked_window(const Call& call, const SiteHead& site) {
  const std::optional<Instant> at = call.time("at", site.rulebook->timezone());
  if (at && (call.text("from") || call.text("to") || call.text("range")))
    throw Refusal("bad_value", "give at, or from and to, or range, and only one of them");
  const Window window = at ? site.rulebook->period_at(*at) : call.window(site);
  return {window.from, std::clamp(site.clock + kMoment, window.from, std::max(window.from, window.to))};
}

constexpr std::size_t kUsualPlaces = 10;

json::object heading_of(Window window, bool pending, const TimeZone& zone) {
  return {
      {"from", format_time(window.from, zone)}, {"to", format_time(window.to, zone)}, {"pending", pending}};
}

Answer rank_zones(Call& call) {
  const std::size_t measure = call.choice("by", {"footfall", "unique", "peak", "average"}).value_or(0);
  const auto score = [&](const Figures& figures) {
    return std::array<absl::uint128, 4>{figures.footfall, figures.unique, figures.peak, figures.area}.at(
        measure);
  };
  HistoryReader past = call.past();
  const Window window = ranked_window(call, past.site());
  const std::size_t limit = call.limit(kUsualPlaces);
  const Sheets found = gather_sheets(past, std::span(&window, window.empty() ? 0 : 1), std::nullopt,
                                     call.slicing(), call.id("zone_id"));
  if (found.too_many_rooms)
    throw Refusal("too_many_zones",
                  fmt::format("over {} rooms were in use; rank a shorter window", kMaxZones));
  Zones zones(past.site().rulebook);
  const ZoneIndex root = zones.intern(call.id("zone_id"));
  std::vector<const Sheet::value_type*> ranked;
  for (const Sheet& sheet : found.sheets) {
    for (const auto& entry : sheet) {
      const auto& [subject, figures] = entry;
      const ZoneIndex zone = zones.intern(subject.id);
      if (figures.lacks_details && call.text("by") == "unique") throw BeyondRetention(past.site());
      if (zone != root && zones.at(window.to - kMoment).within(zone, root) && score(figures) > 0)
        ranked.push_back(&entry);
    }
  }
  std::ranges::sort(ranked, [&](const auto* one, const auto* other) {
    return score(one->second) != score(other->second) ? score(one->second) > score(other->second)
                                                      : one->first < other->first;
  });
  json::object document = heading_of(window, found.pending, past.rulebook().timezone());
  json::array& rows = document["zones"].emplace_array();
  for (const auto* entry : std::span(ranked).first(std::min(ranked.size(), limit))) {
    Bucket bucket{entry->first, window, entry->second};
    finish_bucket(bucket, past.rulebook());
    rows.emplace_back(bucket_row(bucket, past.rulebook()));
  }
  return call.listing(document, "zones", bucket_columns({}, past.rulebook()));
}

Answer rank_by_time(Call& call) {
  HistoryReader past = call.past();
  const Window window = ranked_window(call, past.site());
  json::object document = heading_of(window, false, past.rulebook().timezone());
  json::array& rows = document["people"].emplace_array();
  for (const TimeSpent& spent : rank_people(past, call.id("zone_id"), window, call.limit(kUsualPlaces))) {
    json::object row = person_row(spent.person_id, past.rulebook().roster());
    row["minutes"] = minutes_of(spent.time);
    rows.emplace_back(std::move(row));
  }
  return call.listing(document, "people", {"person_id", "name", "minutes"});
}

}  // namespace

Routes ranking_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET",
           "/v1/sites/{site}/rankings/zones",
           viewers,
           {"zone_id", "at", "from", "to", "range", "by", "limit", "format"},
           as_query,
           rank_zones},
          {"GET",
           "/v1/sites/{site}/rankings/people",
           staff,
           {"zone_id", "at", "from", "to", "range", "limit", "format"},
           as_query,
           rank_by_time}};
}

}  // namespace headcount
