#include "ingest/publish.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/ids.hpp"
#include "ingest/side_by_side.hpp"
#include "log/log.hpp"
#include "sites/following.hpp"

namespace headcount {
namespace {

void log_commit(const Site& site, const Record& record) {
  const std::span<const Event> events = events_of(record);
  if (events.empty() || !log::shows_info()) return;
  constexpr std::size_t kMostTraces = 256;
  std::string traces;
  std::size_t shown = 0;
  for (const Event& event : events) {
    if (&event != events.data() && event.trace_id == (&event - 1)->trace_id) continue;
    if (++shown > kMostTraces) break;
    traces.append(traces.empty() ? "" : ",").append(event.trace_id.view());
  }
  log::info(fmt::format("site={} stored events={} version={} trace_id={}{}", in_quotes(site.id()),
                        events.size(), record.position, printable(traces),
                        shown > kMostTraces ? ",..." : ""));
}

void keep_rejections(Logbook& logbook, const Submission& submission) {
  const std::vector<Rejection>& rejected = submission.receipt.rejected;
  if (rejected.empty() || !submission.lists_rejections) return;
  const std::string site = in_quotes(submission.site->id());
  log::warn(fmt::format("site={} rejected events={} trace_id={} first: {}", site, rejected.size(),
                        printable(rejected.front().trace_id), rejected.front().problem.message));
  std::vector<Rejection> kept;
  std::ranges::copy_if(rejected, std::back_inserter(kept),
                       [](const Rejection& each) { return !each.payload.empty(); });
  try {
    logbook.add_rejections(submission.site->key(), kept);
  } catch (const StoreError& error) {
    log::warn(fmt::format("site={} cannot list them as rejected: {}", site, error.what()));
  }
}

void answer(Submission& submission) {
  const Site::SharedState state = submission.site->state();
  Receipt& receipt = submission.receipt;
  Site::Outcomes& outcomes = submission.site->outcomes();
  outcomes.accepted += receipt.accepted;
  outcomes.duplicates += receipt.duplicates;
  outcomes.rejected += std::ssize(receipt.rejected);
  receipt.version = state->head.position;
  receipt.stale = state->lags() || state->live->sensors_stale_from();
  if (!submission.count_zone.empty()) receipt.count = state->live->count(submission.count_zone);
  submission.done(std::move(receipt));
}

}  // namespace

void publish(const Stores& stores, std::span<const Appended> records, std::span<Submission> submissions) {
  const auto follow = [&](std::size_t at) {
    follow_record(stores, *records[at].site, records[at].head, events_of(records[at].record), nullptr);
  };
  if (stores.live.shared()) side_by_side(records.size(), follow);
  for (std::size_t at = 0; at < records.size(); ++at) {
    if (!stores.live.shared()) follow(at);
    log_commit(*records[at].site, records[at].record);
  }
  for (Submission& submission : submissions) {
    keep_rejections(stores.logbook, submission);
    answer(submission);
  }
}

}  // namespace headcount
