// How many came: figures and periods.

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>

#include "api/bucket_rows.hpp"
#include "api/routes.hpp"
#include "counting/hyperloglog.hpp"
#include "formats/durations.hpp"
#include "formats/times.hpp"
#include "history/stats.hpp"
#include "history/usage.hpp"

namespace headcount {
namespace {

Answer stats(Call& call) {
  if (call.text("zone_id") && call.text("device_id"))
    throw Refusal("bad_value", "give zone_id or device_id, not both");
  const bool door = call.text("device_id").has_value();
  // In a fleet, a device is somebody.
  if (door) require(call, Callers::staff);
  const Subject subject{call.id(door ? "device_id" : "zone_id"), door};
  const std::optional<std::size_t> zones = call.choice("zones", {"all", "rooms"});
  if (zones && door) throw Refusal("bad_value", "give zones or device_id, not both");
  const Step step = need(parse_step(call.text("by").value_or("period"), "by"));
  HistoryReader past = call.past();
  using enum UsageQuery::Scope;
  const UsageQuery query{subject,
                         !zones        ? one
                         : zones == 0U ? all
                                       : rooms,
                         call.flag("open"), call.window(past.site()), step};
  const Stats found = need(usage_of(past, query, call.slicing()));

  json::monotonic_resource arena;
  json::object document({{"pending", found.pending}, {"version", past.site().position}}, &arena);
  json::array& buckets = document["buckets"].emplace_array();
  buckets.reserve(found.buckets.size());
  for (const Bucket& bucket : found.buckets) {
    call.lease->throw_if_cancelled();
    buckets.emplace_back(bucket_row(bucket, past.rulebook(), &arena));
  }
  if (!call.wants_csv()) return http::json_response(std::move(document));
  std::vector<std::string> columns = bucket_columns(subject, past.rulebook());
  if (query.open_only && !door) columns.emplace_back("open_minutes");
  return call.listing(document, "buckets", std::move(columns));
}

/// The whole periods that the window touches; without `from`, the last `limit` back to the first event's.
Window periods_asked_for(const Call& call, HistoryReader& past) {
  const Rulebook& rulebook = past.rulebook();
  const Window asked = call.open_window(rulebook.timezone());
  Window window = rulebook.period_at(std::min(past.site().clock, asked.to - kMoment));
  if (call.text("from")) return {rulebook.period_at(asked.from).from, window.to};
  Instant first = kNever;
  past.journal().scan(past.site(), {}, [&](const Event& event) {
    first = minute_of(event.timestamp);
    return false;
  });
  if (past.site().kept_from > kMinTime) {
    const Slice oldest = past.history().slices({kMinTime, kMinTime + kMoment}).at(0);
    first = oldest.idle() ? oldest.window.to : kMinTime;
  }
  constexpr std::size_t kUsualPeriods = 31;
  for (std::size_t left = call.limit(kUsualPeriods) - 1; left > 0 && window.from > first; --left) {
    window.from = rulebook.period_at(window.from - kMoment).from;
  }
  return window;
}

Answer periods(Call& call) {
  HistoryReader past = call.past();
  const Subject subject{call.id("zone_id")};
  const Stats found = need(stats_of(past, subject, periods_asked_for(call, past), {}, call.slicing()));

  json::object document{{"pending", found.pending}, {"version", past.site().position}};
  json::array& rows = document["periods"].emplace_array();
  for (const Bucket& bucket : found.buckets) {
    const Window period = past.rulebook().period_at(bucket.window.from);
    json::object row = bucket_row(bucket, past.rulebook());
    row["to"] = format_time(period.to, past.rulebook().timezone());
    row["state"] = period.contains(past.site().clock) ? "open"
                   : is_archived(past, period)        ? "archived"
                                                      : "archiving";
    rows.emplace_back(std::move(row));
  }
  std::vector<std::string> columns = bucket_columns(subject, past.rulebook());
  columns.insert(std::ranges::find(columns, "name") + 1, "state");
  return call.listing(document, "periods", std::move(columns));
}

Answer unique(Call& call) {
  HistoryReader past = call.past();
  const SiteHead& site = past.site();
  const Window window{past.rulebook().period_at(site.clock).from, site.clock + kMoment};
  Sheets found = gather_sheets(past, {&window, 1}, Subject{}, call.slicing());
  const bool estimated = past.rulebook().epoch_at(window.from).settings->distinct == DistinctMode::hll;
  const TimeZone& zone = past.rulebook().timezone();
  return http::json_response(
      {{"from", format_time(window.from, zone)},
       {"to", format_time(window.to, zone)},
       {"unique", found.sheets.front()[{}].unique},
       {"estimated", estimated},
       {"standard_error", estimated ? json::value(HyperLogLog::kStandardError) : json::value()},
       {"pending", found.pending},
       {"version", site.position}});
}

}  // namespace

Routes history_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET",
           "/v1/sites/{site}/stats",
           viewers,
           {"zone_id", "zones", "device_id", "from", "to", "range", "open", "by", "format"},
           as_query,
           stats},
          {"GET",
           "/v1/sites/{site}/periods",
           viewers,
           {"zone_id", "from", "to", "limit", "format"},
           as_query,
           periods},
          {"GET", "/v1/sites/{site}/unique", viewers, {}, as_query, unique}};
}

}  // namespace headcount
