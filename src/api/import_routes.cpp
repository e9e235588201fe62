// Door logs as files.

#include <algorithm>
#include <numeric>

#include "api/routes.hpp"
#include "files/log_reader.hpp"
#include "formats/event_json.hpp"

namespace headcount {
namespace {

constexpr std::size_t kSampledEvents = 20;
constexpr std::size_t kRejectedShown = 100;
constexpr std::size_t kBatch = 5000;

files::LogOptions options_of(const Call& call) {
  return {.mapping = {.map = call.texts("map"),
                      .set = call.texts("set"),
                      .split = call.texts("split"),
                      .in = call.texts("in"),
                      .out = call.texts("out"),
                      .where = call.texts("where")},
          .anonymous = call.flag("anonymous"),
          .alternate = call.flag("alternate"),
          .date_order = std::string(call.text("date_order").value_or("")),
          .encoding = std::string(call.text("encoding").value_or("UTF-8")),
          .sheet = std::string(call.text("sheet").value_or(""))};
}

/// Adds the events that the site refuses to the log's rejected rows.
void store_events(const Call& call, files::Log& log, json::object& reply) {
  Receipt sum{.trace_id = trace_id_of(call.request)};
  std::vector<Event> events;
  std::vector<files::Place> places;
  const auto send = [&] {
    decltype(Submission::indexes) indexes(events.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    const Receipt receipt = need(call.services.writer.submit_and_wait({.site = call.site(),
                                                                       .events = std::exchange(events, {}),
                                                                       .indexes = std::move(indexes),
                                                                       .receipt = {.trace_id = sum.trace_id},
                                                                       .hears_devices = false,
                                                                       .actor = call.actor()}));
    sum.accepted += receipt.accepted;
    sum.duplicates += receipt.duplicates;
    for (const Rejection& each : receipt.rejected)
      log.rejected.push_back({places[each.index], each.problem.message});
    places.clear();
  };
  log.events.for_each([&](Event& event, files::Place place, bool /*alone*/) {
    if (event.trace_id.empty()) event.trace_id = sum.trace_id;
    events.push_back(event);
    places.push_back(place);
    if (events.size() == kBatch) send();
    return true;
  });
  send();
  reply["accepted"] = sum.accepted;
  reply["duplicates"] = sum.duplicates + static_cast<std::int64_t>(log.repeats);
  reply["trace_id"] = sum.trace_id;
}

Answer import_log(Call& call) {
  const SharedRulebook rulebook = call.site()->state()->head.rulebook;
  const bool preview = call.flag("preview");
  files::Log log = need(files::read_log(
      {"the file"}, [&](const std::string&) { return call.request.body; }, options_of(call),
      rulebook->settings(), call.services.stores.now()));
  json::object reply{{"rows", log.rows}, {"skipped", log.skipped}, {"events", log.events.size()}};
  reply["notes"] = json::array(log.notes.begin(), log.notes.end());
  json::array sample;
  log.events.for_each([&](const Event& event, files::Place /*place*/, bool /*alone*/) {
    sample.emplace_back(to_json(event, rulebook->timezone()));
    return sample.size() < kSampledEvents;
  });
  reply["sample"] = std::move(sample);
  if (!preview) store_events(call, log, reply);

  log.put_rejected_in_order();
  reply["rejected_rows"] = log.rejected.size();
  log.rejected.resize(std::min(log.rejected.size(), kRejectedShown));
  json::array& rejected = reply["rejected"].emplace_array();
  for (const auto& [place, message] : log.rejected)
    rejected.push_back({{"line", place.line}, {"message", message}});
  return http::json_response(reply);
}

}  // namespace

Routes import_routes() {
  using enum Callers;
  return {{"POST",
           "/v1/sites/{site}/import",
           senders,
           {"preview", "encoding", "date_order", "sheet", "anonymous", "alternate", "map", "set", "split",
            "in", "out", "where"},
           Route::Runs::on_worker,
           import_log}};
}

}  // namespace headcount
