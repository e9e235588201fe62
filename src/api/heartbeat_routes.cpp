// Presence by heartbeat.

#include <fmt/format.h>

#include <boost/json/monotonic_resource.hpp>

#include "api/routes.hpp"
#include "formats/event_json.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

constexpr std::size_t kMostIds = 100'000;
constexpr std::size_t kMostRejectionsListed = 1000;

struct Beats {
  std::string zone_id;
  std::optional<Duration> ttl;
  std::vector<std::string> ids;
  std::vector<std::int64_t> indexes;  ///< Each id's place in the request.
  std::vector<Rejection> rejected;
};

Result<void> read_beat_ids(Beats& beats, const json::value& value) {
  const json::array* ids = value.if_array();
  if (!ids) return refuse("bad_value", "ids must be a list");
  if (ids->size() > kMostIds)
    return refuse("too_large", fmt::format("a request has at most {} ids", kMostIds));
  beats.ids.reserve(ids->size());
  beats.indexes.reserve(ids->size());
  for (std::int64_t index = 0; const json::value& item : *ids) {
    const json::string* text = item.if_string();
    if (text && !text->empty() && is_plain_id(*text)) {
      beats.ids.emplace_back(*text);
    } else if (Result<std::string> id = read_id(item, "an id in ids")) {
      beats.ids.push_back(*std::move(id));
    } else {
      beats.rejected.push_back({.index = index++, .problem = std::move(id.error())});
      continue;
    }
    beats.indexes.push_back(index++);
  }
  return {};
}

Beats read_beats(const Call& call) {
  json::monotonic_resource memory(4 * call.request.body.size());
  const json::value body = need(parse_json(call.request.body, &memory));
  Beats beats;
  bool has_ids = false;
  need(read_fields(body, "", [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "zone_id") return store(beats.zone_id, read_id(value, path));
    if (key == "ttl") return store(beats.ttl, read_ttl(value, path));
    if (key != "ids") return unknown_field(path, "zone_id, ids and ttl");
    has_ids = true;
    return read_beat_ids(beats, value);
  }));
  if (beats.zone_id.empty() || !beats.ttl || !has_ids)
    throw Refusal("missing_field", "heartbeats need zone_id, ids and ttl");
  if (*beats.ttl < std::chrono::seconds{1} || *beats.ttl > kLongestHeartbeatTtl)
    throw Refusal("bad_value", "ttl must be from 1s to 24h; a number counts as seconds");
  return beats;
}

/// `reply` is the request's, with `arrived` and `renewed` as they would be if the journal refused nothing.
http::Response heartbeat_response(json::object reply, std::vector<Rejection> rejected,
                                  const Receipt& receipt) {
  reply["arrived"] = reply["arrived"].as_int64() - std::ssize(receipt.rejected);
  rejected.insert(rejected.end(), receipt.rejected.begin(), receipt.rejected.end());
  std::ranges::sort(rejected, {}, &Rejection::index);
  json::array& rows = reply["rejected"].emplace_array();
  for (const Rejection& each : std::span(rejected).first(std::min(rejected.size(), kMostRejectionsListed)))
    rows.push_back({{"index", each.index}, {"code", each.problem.code}, {"message", each.problem.message}});
  reply["version"] = receipt.version;
  reply["stale"] = receipt.stale || reply["stale"].as_bool();
  reply["count"] = receipt.count.value_or(0);
  const bool none = !rejected.empty() && reply["arrived"] == 0 && reply["renewed"] == 0;
  return http::json_response(reply, none ? 422 : 200);
}

Answer post_heartbeats(Call& call) {
  const std::shared_ptr<Site> site = call.site();
  Beats beats = read_beats(call);
  SitePresence::Renewal renewal = call.services.presence.of(*site)->renew(
      beats.zone_id, beats.ids, std::chrono::ceil<std::chrono::milliseconds>(beats.ttl.value_or(Duration{})));
  // An id whose ttl has changed has an `in` and an `out`, and was there all along.
  const auto is_in = [](const Event& event) { return std::get<Pass>(event.what).direction == Direction::in; };
  std::int64_t arrived = 0;
  for (std::size_t at = 0; at < renewal.passes.size(); ++at)
    arrived +=
        is_in(renewal.passes[at]) && (at + 1 == renewal.passes.size() || is_in(renewal.passes[at + 1]));
  const json::object reply{{"arrived", arrived},
                           {"renewed", std::ssize(beats.ids) - arrived},
                           {"rejected", nullptr},
                           {"version", nullptr},
                           {"stale", !renewal.shared}};
  if (renewal.passes.empty()) {
    const Site::SharedState state = site->state();
    return heartbeat_response(reply, std::move(beats.rejected),
                              {.version = state->head.position,
                               .stale = state->lags(),
                               .count = state->live->count(beats.zone_id)});
  }

  Submission submission{.site = site,
                        .events = std::move(renewal.passes),
                        .count_zone = beats.zone_id,
                        .receipt = {.trace_id = trace_id_of(call.request)},
                        .hears_devices = false,
                        .actor = call.actor()};
  const SharedText trace_id(submission.receipt.trace_id);
  for (Event& event : submission.events) event.trace_id = trace_id;
  for (const std::size_t source : renewal.sources) submission.indexes.push_back(beats.indexes[source]);
  submission.done = reply_later(call, [reply, rejected = std::move(beats.rejected)](const Receipt& receipt) {
    return heartbeat_response(reply, rejected, receipt);
  });
  call.services.writer.submit(std::move(submission));
  return std::nullopt;
}

}  // namespace

Routes heartbeat_routes() {
  return {
      {"POST", "/v1/sites/{site}/heartbeats", Callers::senders, {}, Route::Runs::on_worker, post_heartbeats}};
}

}  // namespace headcount
