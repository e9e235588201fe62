#include "history/truncation.hpp"

#include <algorithm>

#include "history/stats.hpp"
#include "storage/rollup_rows.hpp"

namespace headcount {
namespace {

constexpr std::chrono::days kOverAMonth{32};

std::vector<Slice> busy_slices(HistoryReader& past, Window window) {
  std::vector<Slice> slices = window.empty() ? std::vector<Slice>() : past.history().slices(window);
  std::erase_if(slices, [](const Slice& slice) { return slice.idle(); });
  return slices;
}

/// Those that overlap `going`, are over by `until`, and can still be joined from their slices.
std::vector<Window> windows_to_archive(HistoryReader& past, Window going, Instant until) {
  const Window around{std::max(kMinTime, going.from - kOverAMonth), going.to + kOverAMonth};
  const std::vector<Slice> slices = busy_slices(past, around);
  std::vector<Window> windows;
  for (const Step::Unit unit : {Step::Unit::hour, Step::Unit::day, Step::Unit::week, Step::Unit::month}) {
    const std::vector<Window> buckets = past.rulebook().buckets(around, {unit}, SIZE_MAX).value();
    for (const Window bucket : buckets) {
      if (!bucket.overlaps(going) || bucket.to > until) continue;
      const auto first =
          std::ranges::upper_bound(slices, bucket.from, {}, [](const Slice& s) { return s.window.to; });
      const bool joined = slices.end() - first > 1 && (first + 1)->window.from < bucket.to;
      if (joined && first->window.from >= past.site().kept_from) windows.push_back(bucket);
    }
  }
  return windows;
}

}  // namespace

std::optional<Instant> prepare_truncation(Journal& journal, const HistoryStore& store, const SiteHead& site,
                                          Instant limit, const SlicePolicy& policy) {
  const Rulebook& rulebook = *site.rulebook;
  if (limit <= site.kept_from) return std::nullopt;
  HistoryReader past(journal, store, site.key, [&](Position) { return site; });
  const Position cursor = past.history().cursor();
  const std::optional<Slice> unarchived = past.history().first_unarchived();
  Instant archived_until = std::min(past.settled_until(), unarchived ? unarchived->window.from : kNever);
  // Hindsight still needs the events of a day that has not settled.
  for (const Slice& slice : past.history().provisional()) {
    if (slice.window.to > site.kept_from) archived_until = std::min(archived_until, slice.window.from);
  }

  // Idle time is left alone, so that a limit which deleted nothing can be taken back.
  std::vector<Slice> busy =
      busy_slices(past, {site.kept_from, std::min(limit, rulebook.period_at(archived_until).from)});
  if (busy.empty()) return std::nullopt;
  const Instant first = busy.front().window.from;
  std::erase_if(busy, [&](const Slice& slice) { return slice.window.from > first + kOverAMonth; });
  const Instant before = rulebook.period_at(busy.back().window.from).to;

  for (const Window window : windows_to_archive(past, {first, before}, archived_until)) {
    if (past.history().archive(window)) continue;
    const Sheets figures = gather_sheets(past, {&window, 1}, std::nullopt, policy);
    if (!store.put_archive(site.key, cursor, window, pack_sheet(figures.sheets.front()))) return std::nullopt;
  }
  const Instant idle_from = past.opening_time(before);
  if (idle_from == before) return before;
  // It lies in an idle slice. The next round of history stores the rest of that again.
  Rollup(journal, store, site, policy).store_slice(past, {idle_from, before}, true);
  return std::nullopt;
}

}  // namespace headcount
