#include "history/stats.hpp"

#include <algorithm>
#include <map>

#include "history/room_filter.hpp"
#include "storage/rollup_rows.hpp"

namespace headcount {
namespace {

// The most events that a query replays because history is behind, and because they are too new to slice.
constexpr std::int64_t kMostBehind = 500'000;
constexpr std::int64_t kMostTooNew = 3'000'000;

/// Cuts each window into its parts in each slice, gets each part's figures, and joins them.
class Gatherer {
 public:
  Gatherer(HistoryReader& past, std::span<const Window> windows, const std::optional<Subject>& subject,
           const SlicePolicy& policy, RoomFilter& rooms)
      : past_(past),
        windows_(windows),
        subject_(subject),
        rooms_(rooms),
        parts_of_(windows.size()),
        forgotten_(windows.size()) {
    result_.sheets.resize(windows.size());
    const Window all{windows.front().from, windows.back().to};
    const Instant settled = past.settled_until();
    const std::optional<Slice> last = past.history().last_ending_by(settled);
    const std::int64_t behind = std::max(kMostBehind, policy.most(last ? last->occupied : 0));
    affordable_ = std::max(behind, kMostTooNew);
    const Instant sliceable = std::min(all.to, policy.sliceable_until(past.site().clock));
    result_.pending = past.more_events_than(behind, {settled, sliceable}) ||
                      past.more_events_than(affordable_, {settled, all.to});

    // While pending, figures that are out of date are the best there are.
    const Instant trusted = result_.pending ? past.stored_until() : settled;
    if (all.from < trusted) slices_ = past.history().slices({all.from, std::min(all.to, trusted)});
    if (trusted < all.to) slices_.push_back({.window = {trusted, kNever}, .dirty = true});
    std::erase_if(slices_, [](const Slice& slice) { return slice.idle(); });
    trusted_until_ = trusted;
  }

  Sheets gather() && {
    std::vector<bool> archived(windows_.size());
    for (std::size_t index = 0; index < windows_.size(); ++index)
      past_.read_stored(windows_[index].from, [&] { archived[index] = read_archive(index); });

    std::vector<std::vector<Part>> parts(slices_.size());
    for (std::size_t slice = 0; slice < slices_.size(); ++slice) {
      const Window span = slices_[slice].window;
      for (auto window = std::ranges::upper_bound(windows_, span.from, {}, &Window::to);
           window != windows_.end() && window->from < span.to; ++window) {
        const std::size_t index = window - windows_.begin();
        if (archived[index]) continue;
        for (const Window part :
             divide(slices_[slice], {std::max(span.from, window->from), std::min(span.to, window->to)})) {
          parts[slice].push_back({index, part});
          ++parts_of_[index];
        }
        if (is_truncated(slices_[slice])) forgotten_[index] = true;
      }
    }

    for (std::size_t slice = 0; slice < slices_.size(); ++slice) {
      past_.read_stored(slices_[slice].window.from,
                        [&] { parts[slice] = read_parts(slices_[slice], parts[slice]); });
      replay_parts(slices_[slice], parts[slice]);
      // As soon as they are whole, since each may hold everyone's id.
      while (!joining_.empty() && windows_[joining_.begin()->first].to <= slices_[slice].window.to)
        finish_first();
    }
    while (!joining_.empty()) finish_first();
    return std::move(result_);
  }

 private:
  struct Part {
    std::size_t window;
    Window span;
  };

  /// A window of several parts. Its footfall needs the sums of the zones below too.
  struct Joining {
    Sheet sums;
    std::map<Subject, Detail> details;
  };

  bool wanted(const Subject& subject) const { return rooms_.wants(subject); }
  bool joins(const Part& part) const { return parts_of_[part.window] > 1; }
  bool needs_details(const Part& part) const { return joins(part) && !forgotten_[part.window]; }
  bool door() const { return subject_ && subject_->door; }
  bool is_truncated(const Slice& slice) const { return slice.window.to <= past_.site().kept_from; }

  /// What can no longer be replayed has to be made of stored pieces.
  std::vector<Window> divide(const Slice& slice, Window part) const {
    if (!is_truncated(slice) || part == slice.window) return {part};
    std::vector<Window> hours;
    for (const Piece& piece : slice.pieces) {
      if (part.contains(piece.window)) hours.push_back(piece.window);
    }
    if (hours.empty() || Window{hours.front().from, hours.back().to} != part)
      throw BeyondRetention(past_.site());
    return hours;
  }

  bool read_archive(std::size_t index) {
    const Window window = windows_[index];
    if (door() || window.to > trusted_until_ ||
        !rooms_.is_served_by_archive(*past_.rulebook().epoch_at(window.from).settings))
      return false;
    const auto slice = std::ranges::lower_bound(slices_, window.from, {},
                                                [](const Slice& s) { return s.window.to - kMoment; });
    // Within one slice, its rollups serve as well.
    if (slice == slices_.end() || slice->window.to >= window.to) return false;
    const std::optional<std::string> archive = past_.history().archive(window);
    if (!archive) return false;
    for (const auto& [subject, figures] : unpack_sheet(*archive)) {
      if (wanted(subject)) result_.sheets[index][subject] = figures;
    }
    return true;
  }

  void take(const Part& part, const Subject& subject, const Figures& figures) {
    if (joins(part)) {
      if (!rooms_.sums(subject, figures)) return;
      Figures& sum = joining_[part.window].sums[subject];
      sum.add(figures);
      sum.dwell.visits += figures.dwell.visits;
      sum.dwell.total += figures.dwell.total;
      sum.lacks_details = forgotten_[part.window];
    } else if (wanted(subject)) {
      result_.sheets[part.window][subject] = figures;
    }
  }

  /// Returns the parts that no piece of the slice serves.
  std::vector<Part> read_parts(const Slice& slice, const std::vector<Part>& parts) {
    std::vector<Part> left;
    std::map<std::size_t, Part> by_piece;
    for (const Part& part : parts) {
      const auto piece = std::ranges::find(slice.pieces, part.span, &Piece::window);
      if (piece == slice.pieces.end() || (needs_details(part) && !piece->detailed) ||
          (door() && !slice.has_doors)) {
        left.push_back(part);
      } else {
        by_piece.emplace(piece - slice.pieces.begin(), part);
      }
    }
    if (by_piece.empty()) return left;

    const bool any_joins =
        std::ranges::any_of(by_piece, [&](const auto& entry) { return joins(entry.second); });
    const auto take_row = [&](const RollupRow& row) {
      read_piece_figures(row, [&](std::size_t piece, const Figures& figures) {
        if (const auto found = by_piece.find(piece); found != by_piece.end())
          take(found->second, row.subject, figures);
      });
    };
    // Nothing lies below a door or a room.
    const bool with_others = any_joins && !door() && !rooms_.is_for_one_room();
    past_.history().rollups(slice, with_others ? std::nullopt : subject_, false, take_row,
                            rooms_.reads_rooms());
    if (std::ranges::none_of(by_piece, [&](const auto& entry) { return needs_details(entry.second); }))
      return left;
    past_.history().rollups(
        slice, subject_, true,
        [&](const RollupRow& row) {
          if (!wanted(row.subject)) return;
          read_piece_details(row, [&](std::size_t piece, std::string_view detail) {
            const auto found = by_piece.find(piece);
            if (found != by_piece.end() && needs_details(found->second))
              joining_[found->second.window].details[row.subject].add(detail);
          });
        },
        rooms_.reads_rooms());
    return left;
  }

  void replay_parts(const Slice& slice, const std::vector<Part>& parts) {
    if (parts.empty()) return;
    if (result_.pending && past_.more_events_than(affordable_, {slice.window.from, parts.back().span.to}))
      return;
    std::vector<Instant> stops;
    for (const Part& part : parts) stops.insert(stops.end(), {part.span.from, part.span.to});

    const std::unique_ptr<Replay> owned = past_.revised_replay(slice.window.from, stops.back());
    Replay& replay = *owned;
    std::optional<Tally> tally;
    auto part = parts.begin();
    Instant open_since;
    past_.play(replay, stops, [&] {
      const Instant from = std::exchange(open_since, replay.time());
      if (!tally) {
        tally.emplace(replay, Tally::Doors{0, door() ? subject_->id : ""});
      } else if (replay.time() == part->span.to) {
        close_part(*tally, *part++);
      } else if (replay.time() > from) {
        tally->close();  // A stretch between two parts.
      }
    });
  }

  void close_part(Tally& tally, const Part& part) {
    const Tally::Closed closed =
        tally.close([&](const Subject& subject) { return needs_details(part) && wanted(subject); });
    for (const auto& [subject, figures] : closed.sheet) take(part, subject, figures);
    for (const auto& [subject, detail] : closed.details) joining_[part.window].details[subject].add(detail);
  }

  void finish_first() {
    auto& [index, joining] = *joining_.begin();
    fill_footfall(joining.sums, *past_.rulebook().epoch_at(windows_[index].to - kMoment).settings);
    for (const auto& [subject, detail] : joining.details) detail.fill(joining.sums[subject]);
    absl::erase_if(joining.sums, [&](const auto& entry) { return !wanted(entry.first); });
    result_.sheets[index] = std::move(joining.sums);
    joining_.erase(joining_.begin());
  }

  HistoryReader& past_;
  std::span<const Window> windows_;
  const std::optional<Subject>& subject_;
  RoomFilter& rooms_;
  std::int64_t affordable_;
  Instant trusted_until_;
  /// Those that are not idle. The time after the trusted ones is one more, with no pieces.
  std::vector<Slice> slices_;
  std::vector<int> parts_of_;
  std::vector<bool> forgotten_;  ///< By window: some of its people are.
  std::map<std::size_t, Joining> joining_;
  Sheets result_;
};

}  // namespace

Sheets gather_sheets(HistoryReader& past, std::span<const Window> windows,
                     const std::optional<Subject>& subject, const SlicePolicy& policy,
                     std::string_view rooms_below) {
  if (windows.empty()) return {};
  RoomFilter rooms(past.rulebook(), {windows.front().from, windows.back().to}, subject, rooms_below);
  Sheets sheets = Gatherer(past, windows, subject, policy, rooms).gather();
  if (rooms.needs_another_pass()) sheets = Gatherer(past, windows, subject, policy, rooms).gather();
  sheets.too_many_rooms = rooms.has_too_many_rooms();
  return sheets;
}

void finish_bucket(Bucket& bucket, const Rulebook& rulebook) {
  bucket.figures.estimated |= rulebook.epoch_at(bucket.window.from).settings->distinct == DistinctMode::hll;

  // On a date when the site is closed, counters are right to see nobody.
  if (bucket.figures.lost_traffic > 0 && !rulebook.settings().closed.empty() &&
      open_parts(bucket.window, nullptr, rulebook.settings().closed, rulebook.timezone()).empty()) {
    bucket.figures.lost_traffic = bucket.figures.unknown_area = 0;
    bucket.figures.unknown_use = {};
  }
  if (!bucket.subject.door) bucket.rate_use(rulebook.settings().capacity_of(bucket.subject.id));
}

Result<Stats> stats_of(HistoryReader& past, const Subject& subject, Window window, Step step,
                       const SlicePolicy& policy) {
  window.to = std::min(window.to, past.site().clock + kMoment);
  const auto windows = past.rulebook().buckets(window, step, kMaxBuckets);
  if (!windows) return refuse(windows.error());
  past.reserve(windows->size() * kBytesABucket);
  Sheets sheets = gather_sheets(past, *windows, subject, policy);
  Stats stats{.pending = sheets.pending};
  for (std::size_t index = 0; index < windows->size(); ++index)
    finish_bucket(stats.buckets.emplace_back(subject, (*windows)[index], sheets.sheets[index][subject]),
                  past.rulebook());
  return stats;
}

}  // namespace headcount
