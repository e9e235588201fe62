// How many came: figures, periods and rankings.

#include <algorithm>

#include "api/routes.hpp"
#include "formats/durations.hpp"
#include "formats/figures_json.hpp"
#include "formats/times.hpp"
#include "history/rankings.hpp"
#include "history/stats.hpp"

namespace headcount {
namespace {

json::object row_of(const Bucket& bucket, const Rulebook& rulebook) {
  json::object row = to_json(bucket, rulebook.timezone());
  const auto name_in = [&](const auto& table) {
    const auto found = table.find(bucket.subject.id);
    return found == table.end() ? std::string_view{} : std::string_view{found->second.name};
  };
  const SiteSettings& settings = rulebook.settings();
  row["name"] = text_or_null(bucket.subject.door         ? name_in(settings.devices)
                             : bucket.subject.id.empty() ? settings.name
                                                         : name_in(settings.zones));
  return row;
}

std::vector<std::string> columns_of(const json::object& row) {
  std::vector<std::string> columns;
  for (const auto& field : row) columns.emplace_back(field.key());
  return columns;
}

std::vector<std::string> bucket_columns(const Subject& subject, const Rulebook& rulebook) {
  return columns_of(row_of({subject, {kDawn, kNever}}, rulebook));
}

Answer stats(Call& call) {
  if (call.text("zone_id") && call.text("device_id"))
    throw Refusal("bad_value", "give zone_id or device_id, not both");
  const bool door = call.text("device_id").has_value();
  const Subject subject{call.id(door ? "device_id" : "zone_id"), door};
  const Step step = need(parse_step(call.text("by").value_or("period"), "by"));
  Past past = call.past();
  const Stats found =
      need(stats_of(past, subject, call.window(past.site()), step, call.services.stores.slicing));

  json::object document{{"pending", found.pending}, {"version", past.site().position}};
  json::array& buckets = document["buckets"].emplace_array();
  for (const Bucket& bucket : found.buckets) buckets.emplace_back(row_of(bucket, past.rulebook()));
  return call.listing(document, "buckets", bucket_columns(subject, past.rulebook()));
}

/// The whole periods that the window touches; without `from`, the last `limit` back to the first event's.
Window periods_asked_for(const Call& call, Past& past) {
  const Rulebook& rulebook = past.rulebook();
  const Window asked = call.open_window(rulebook.timezone());
  Window window = rulebook.period_at(std::min(past.site().clock, asked.to - kMoment));
  if (call.text("from")) return {rulebook.period_at(asked.from).from, window.to};
  Instant first = kNever;
  past.journal().count_minutes(past.site(), {}, [&](Minute minute, std::int64_t) {
    first = minute;
    return false;
  });
  constexpr std::size_t kUsualPeriods = 31;
  for (std::size_t left = call.limit(kUsualPeriods) - 1; left > 0 && window.from > first; --left) {
    window.from = rulebook.period_at(window.from - kMoment).from;
  }
  return window;
}

Answer periods(Call& call) {
  Past past = call.past();
  const Subject subject{call.id("zone_id")};
  const Stats found =
      need(stats_of(past, subject, periods_asked_for(call, past), {}, call.services.stores.slicing));

  json::object document{{"pending", found.pending}, {"version", past.site().position}};
  json::array& rows = document["periods"].emplace_array();
  for (const Bucket& bucket : found.buckets) {
    const Window period = past.rulebook().period_at(bucket.window.from);
    json::object row = row_of(bucket, past.rulebook());
    row["to"] = format_time(period.to, past.rulebook().timezone());
    row["state"] = period.contains(past.site().clock) ? "open"
                   : is_archived(past, period)        ? "archived"
                                                      : "archiving";
    rows.emplace_back(std::move(row));
  }
  std::vector<std::string> columns = bucket_columns(subject, past.rulebook());
  columns.emplace_back("state");
  return call.listing(document, "periods", std::move(columns));
}

/// The period at `at`, or else `from` and `to`; up to now.
Window ranked_window(const Call& call, const Standpoint& site) {
  const std::optional<Instant> at = call.time("at", site.rulebook->timezone());
  if (at && (call.text("from") || call.text("to")))
    throw Refusal("bad_value", "give at, or from and to, not both");
  const Window window = at ? site.rulebook->period_at(*at) : call.window(site);
  return {window.from, std::clamp(site.clock + kMoment, window.from, std::max(window.from, window.to))};
}

json::object ranking(const Past& past, Window window) {
  const TimeZone& zone = past.rulebook().timezone();
  return {{"from", format_time(window.from, zone)}, {"to", format_time(window.to, zone)}};
}

Answer rank_zones(Call& call) {
  const std::size_t measure = call.choice("by", {"footfall", "unique", "peak", "average"}).value_or(0);
  const auto score = [&](const Bucket& bucket) {
    const Figures& figures = bucket.figures;
    return std::array<absl::uint128, 4>{figures.footfall, figures.unique, figures.peak, figures.area}.at(
        measure);
  };
  Past past = call.past();
  const Window window = ranked_window(call, past.site());
  const Sheets found = gather_sheets(past, std::span(&window, window.empty() ? 0 : 1), std::nullopt,
                                     call.services.stores.slicing);

  Zones zones(past.site().rulebook);
  const ZoneIndex root = zones.intern(call.id("zone_id"));
  std::vector<Bucket> buckets;
  for (const Sheet& sheet : found.sheets) {
    for (const auto& [subject, figures] : sheet) {
      const ZoneIndex zone = zones.intern(subject.id);
      const Bucket bucket{subject, window, figures};
      if (zone != root && zones.at(window.to - kMoment).within(zone, root) && score(bucket) > 0)
        buckets.push_back(bucket);
    }
  }
  std::ranges::sort(buckets, [&](const Bucket& one, const Bucket& other) {
    return score(one) != score(other) ? score(one) > score(other) : one.subject < other.subject;
  });
  buckets.resize(std::min(buckets.size(), call.limit(10)));

  json::object document = ranking(past, window);
  document["pending"] = found.pending;
  json::array& rows = document["zones"].emplace_array();
  for (const Bucket& bucket : buckets) rows.emplace_back(row_of(bucket, past.rulebook()));
  return call.listing(document, "zones", bucket_columns({}, past.rulebook()));
}

Answer rank_by_time(Call& call) {
  Past past = call.past();
  const Window window = ranked_window(call, past.site());
  json::object document = ranking(past, window);
  json::array& rows = document["people"].emplace_array();
  for (const TimeSpent& spent : rank_people(past, call.id("zone_id"), window, call.limit(10))) {
    json::object row = person_row(spent.person_id, past.rulebook().roster());
    row["minutes"] = minutes_of(spent.time);
    rows.emplace_back(std::move(row));
  }
  return call.listing(document, "people", {"person_id", "name", "minutes"});
}

}  // namespace

Routes history_routes() {
  using enum Route::Runs;
  return {
      {"GET",
       "/v1/sites/{site}/stats",
       {"zone_id", "device_id", "from", "to", "by", "format"},
       on_worker,
       stats},
      {"GET", "/v1/sites/{site}/periods", {"zone_id", "from", "to", "limit", "format"}, on_worker, periods},
      {"GET",
       "/v1/sites/{site}/rankings/zones",
       {"zone_id", "at", "from", "to", "by", "limit", "format"},
       on_worker,
       rank_zones},
      {"GET",
       "/v1/sites/{site}/rankings/people",
       {"zone_id", "at", "from", "to", "limit", "format"},
       on_worker,
       rank_by_time}};
}

}  // namespace headcount
