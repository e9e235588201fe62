// Ids that only need counting.

#include <fmt/format.h>

#include <algorithm>

#include "api/routes.hpp"
#include "counting/hyperloglog.hpp"
#include "counting/limits.hpp"
#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "history/sketches.hpp"
#include "history/stats.hpp"

namespace headcount {
namespace {

json::object row_of(const SketchCount& estimate, const TimeZone& zone) {
  return {{"from", format_time(estimate.window.from, zone)},
          {"to", format_time(estimate.window.to, zone)},
          {"unique", estimate.unique},
          {"estimated", true},
          {"standard_error", HyperLogLog::kStandardError}};
}

Refusal no_such_sketch(const Call& call) {
  return {"not_found", fmt::format("there is no sketch {}", in_quotes(call.arguments[1]))};
}

Answer add_ids(Call& call) {
  const SiteHead site = call.site()->head_at(call.services.stores.now());
  const TimeZone& zone = site.rulebook->timezone();
  Event when{.timestamp = site.clock};
  std::optional<HyperLogLog> ids;
  need(read_fields(call.body(), "", [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "timestamp") return store(when.timestamp, read_time(value, zone, path));
    if (key != "ids") return unknown_field(path, "ids and timestamp");
    ids.emplace();
    return read_items(value, path, [&](const json::value& item) {
      return read_id(item, "an id in ids").map([&](const std::string& id) { ids->add(id); });
    });
  }));
  if (!ids) throw Refusal("missing_field", R"(the body must be {"ids": [...]})");
  need(check_times(when, site.clock, kMaxLead));
  return http::json_response(row_of(
      need(add_to_sketch(call.services.stores.sketches, site, call.arguments[1], when.timestamp, *ids)),
      zone));
}

Answer read_sketch(Call& call) {
  // Its registers can show that an id was not there.
  if (call.text("format") == "redis") require(call, Callers::staff);
  const SiteHead site = call.site()->head_at(call.services.stores.now());
  const Rulebook& rulebook = *site.rulebook;
  const SketchStore& store = call.services.stores.sketches;
  const std::string& name = call.arguments[1];
  if (!std::ranges::binary_search(store.names(site.key), name)) throw no_such_sketch(call);

  // A sketch cannot be divided, so the window is widened to whole periods.
  const Window asked = call.window(site);
  const Window window{rulebook.period_at(asked.from).from,
                      rulebook.period_at(std::min(site.clock, asked.to - kMoment)).to};
  if (call.text("format") == "redis")
    return http::Response{200, "application/octet-stream",
                          merge_sketches(store, site.key, name, window).bytes()};

  const Step step = need(parse_step(call.text("by").value_or("period"), "by"));
  if (step.unit == Step::Unit::hour || step.unit == Step::Unit::duration) {
    throw Refusal("bad_value",
                  "a sketch is kept for each period, so by must be period, day, week, month or all");
  }
  json::array rows;
  const auto period_start_from = [&](Instant time) { return rulebook.period_at(time - kMoment).to; };
  for (const Window& on_clock : need(rulebook.buckets(window, step, kMaxBuckets))) {
    // A period belongs to the day, week or month in which it starts.
    const Window bucket{period_start_from(on_clock.from), period_start_from(on_clock.to)};
    if (bucket.empty()) continue;
    rows.emplace_back(
        row_of({bucket, merge_sketches(store, site.key, name, bucket).estimate()}, rulebook.timezone()));
  }
  return call.listing({{"buckets", std::move(rows)}}, "buckets",
                      {"from", "to", "unique", "estimated", "standard_error"});
}

Answer list_sketches(Call& call) {
  const std::vector<std::string> names = call.services.stores.sketches.names(call.site()->key());
  return http::json_response(json::object{{"sketches", json::array(names.begin(), names.end())}});
}

Answer remove_sketch(Call& call) {
  if (!call.services.stores.sketches.remove(call.site()->key(), call.arguments[1]))
    throw no_such_sketch(call);
  call.audit("sketch_removed", {{"name", call.arguments[1]}});
  return http::Response{204};
}

}  // namespace

Routes sketch_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET", "/v1/sites/{site}/sketches", viewers, {}, on_worker, list_sketches},
          {"GET",
           "/v1/sites/{site}/sketches/{name}",
           viewers,
           {"from", "to", "by", "format"},
           as_query,
           read_sketch},
          {"POST", "/v1/sites/{site}/sketches/{name}", senders, {}, on_worker, add_ids},
          {"DELETE", "/v1/sites/{site}/sketches/{name}", admins, {}, on_worker, remove_sketch}};
}

}  // namespace headcount
