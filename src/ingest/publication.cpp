#include "ingest/publication.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "formats/ids.hpp"
#include "sites/live_store.hpp"
#include "sites/recount.hpp"

namespace headcount {
namespace {

void log_commit(const Site& site, const Record& record) {
  const std::span<const Event> events = record.events();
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

void keep_rejections(const RejectionStore& store, const Submission& submission) {
  const std::vector<Rejection>& rejected = submission.receipt.rejected;
  if (rejected.empty() || !submission.lists_rejections) return;
  const std::string site = in_quotes(submission.site->id());
  log::warn(fmt::format("site={} rejected events={} trace_id={} first: {}", site, rejected.size(),
                        printable(rejected.front().trace_id), rejected.front().problem.message));
  std::vector<Rejection> kept;
  std::ranges::copy_if(rejected, std::back_inserter(kept),
                       [](const Rejection& each) { return !each.payload.empty(); });
  try {
    store.add(submission.site->key(), kept);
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

bool Publication::step() {
  if (batch_.record) {
    if (!update_live_state()) return false;
    log_commit(site_, *batch_.record);
  }
  for (Submission& submission : batch_.submissions) {
    keep_rejections(stores_.rejections, submission);
    answer(submission);
  }
  batch_.submissions.clear();
  return true;
}

bool Publication::update_live_state() {
  std::optional<Fault> fault;
  try {
    if (!update_) {
      const Site::SharedState state = site_.state();
      live_ = state->live;
      fault = state->fault;
      if (head_.rulebook != state->head.rulebook) live_->use(head_);
      backlog_ = backlog_of(stores_.journal, head_);
      if (!fault)
        update_ = live_->start_update({head_.position - 1, head_.position, head_.clock},
                                      batch_.record->events(), backlog_);
    }
    if (update_) {
      const std::optional<bool> applied = update_();
      if (!applied) return false;
      if (!*applied || live_->diverges_from(head_)) {
        stores_.live.catch_up(stores_, site_, head_, false);
        return true;
      }
    }
  } catch (const std::runtime_error& error) {
    fault = Fault::of(error);
  }
  update_ = nullptr;
  move_site_on(stores_, site_, head_, fault);
  return true;
}

}  // namespace headcount
