#include "ingest/intake/replay_rejected.hpp"

#include <fmt/format.h>

#include "ingest/intake/device_alerts.hpp"
#include "ingest/original.hpp"

namespace headcount {
namespace {

constexpr std::size_t kAtOnce = 1000;
constexpr std::size_t kBytesAtOnce = std::size_t{4} << 20;

struct Wanted {
  std::int64_t id = 0;
  Origin origin;
  std::string held_device;
};

/// Oldest first. Those that a replay lists anew come later, so they are not met again.
std::vector<Wanted> wanted(const RejectionStore& store, SiteKey site, const ReplayOptions& options) {
  std::vector<Wanted> found;
  for (Page page{options.id ? *options.id + 1 : INT64_MAX, options.id ? 1 : kAtOnce}; page.limit > 0;) {
    const std::vector<Rejection> rows = store.list(site, page, "");
    page = {rows.empty() ? 0 : rows.back().id, rows.size() == kAtOnce ? kAtOnce : 0};
    for (const Rejection& row : rows) {
      if (row.replayable && options.id.value_or(row.id) == row.id &&
          (options.source.empty() || row.source == options.source) &&
          (options.device_id.empty() ? options.clock == Origin::Clock::by_settings || !row.held_device.empty()
                                     : row.held_device == options.device_id))
        found.push_back({row.id,
                         {.source = row.source, .trace_id = row.trace_id, .clock = options.clock},
                         row.held_device});
    }
  }
  return {found.rbegin(), found.rend()};
}

}  // namespace

Result<Replayed> replay_rejected(Intake& intake, const std::shared_ptr<Site>& site,
                                 const ReplayOptions& options) {
  const RejectionStore& store = intake.stores().rejections;
  Replayed sum;
  Origin origin;
  std::vector<Delivery> deliveries;
  std::vector<std::int64_t> ids;
  std::size_t bytes = 0;
  const auto flush = [&]() -> Result<void> {
    if (ids.empty()) return {};
    return intake.take(site, deliveries, origin, ids).map([&](const Receipt& receipt) {
      sum = {sum.replayed + std::ssize(ids), sum.accepted + receipt.accepted,
             sum.duplicates + receipt.duplicates, sum.rejected + std::ssize(receipt.rejected)};
      deliveries.clear();
      ids.clear();
      bytes = 0;
    });
  };

  for (auto& [id, own, held_device] : wanted(store, site->key(), options)) {
    const std::string packed = store.original_of(site->key(), id);
    if (packed.empty()) continue;
    Original original = Original::unpack(packed);
    Delivery delivery{.payload = std::move(original.payload),
                      .envelope = {std::move(original.topic), std::move(original.query)},
                      .identity = std::move(original.identity),
                      .received = original.received,
                      .only_entries = std::move(original.entries),
                      .held_device = std::move(held_device)};
    own.actor = original.sender;
    // So that a replay that is repeated counts nothing twice.
    if (delivery.identity.empty()) delivery.identity = own.trace_id;
    own.profile = options.profile.empty() ? original.profile : options.profile;
    if (own.source != origin.source || own.profile != origin.profile || own.actor != origin.actor ||
        ids.size() == kAtOnce || bytes >= kBytesAtOnce) {
      if (const Result<void> taken = flush(); !taken) return refuse(taken.error());
    }
    origin = std::move(own);
    bytes += packed.size();
    deliveries.push_back(std::move(delivery));
    ids.push_back(id);
  }
  if (const Result<void> taken = flush(); !taken) return refuse(taken.error());
  review_unknown_payloads(intake.stores(), site->key());
  if (options.id && sum.replayed == 0)
    return refuse("not_found",
                  fmt::format("there is no rejected message {} that can be replayed", *options.id));
  return sum;
}

}  // namespace headcount
