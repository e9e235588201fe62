#pragma once

// History is a cache of the replay. Time from kMinTime on is cut into slices with no gaps; each has its
// snapshot and its figures. Nothing is ever incremented: a late event makes its slice dirty, that
// slice is replayed from the snapshot before it, and so is the next if its own came out changed.
//
// The slices before a site's `kept_from` cannot be replayed, so nothing changes or drops them. They have only
// their figures, and the last of them its snapshot.

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "counting/figures.hpp"
#include "counting/snapshot.hpp"
#include "storage/database.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// A window whose figures are stored.
struct Piece {
  Window window;
  bool detailed = false;  ///< Set if its details are stored too, so that it can be joined with other pieces.

  bool operator==(const Piece&) const = default;
};

/// A slice lies within one period and one local day, unless it is idle.
struct Slice {
  Window window;
  bool dirty = false;
  /// The whole slice, and then each local hour of it.
  std::vector<Piece> pieces;
  bool has_doors = true;  ///< False if there were too many doors to keep figures for.
  // These two fields are copied from the slice's snapshot.
  std::int64_t occupied = 0;
  std::string digest;
  /// Hindsight makes the figures depend on later sensor events, up to the settling of each zone's day. Those
  /// before `revised_until` are in the figures. At `revise_at` a day will settle, and the slice is out of
  /// date.
  Instant revised_until = kMinTime;
  Instant revise_at = kNever;

  bool provisional() const { return revise_at < kNever; }
  /// Nobody was there and nothing happened.
  bool idle() const { return pieces.empty() && !dirty; }

  bool operator==(const Slice&) const = default;
};

/// One subject's figures and details for the pieces of one slice.
struct RollupRow {
  Subject subject;
  std::string figures;
  std::string details;
  /// The zone is a room without sensors. There may be millions, so they are read only when asked for.
  bool room = false;

  static constexpr std::int64_t kDoor = 1, kRoom = 2;
  /// The value of the column `door`.
  std::int64_t kind() const { return room ? kRoom : subject.door ? kDoor : 0; }
};

/// A consistent read of one site's stored history. Not thread-safe.
class HistoryView {
 public:
  HistoryView(sql::Database::Borrowed db, SiteKey site);

  /// Returns the journal position that the slices before the first dirty one reflect. It is negative for a
  /// site that does not exist.
  Position cursor() const { return cursor_; }

  /// Returns the slices that overlap the window, in order.
  std::vector<Slice> slices(Window window);
  std::optional<Slice> last_ending_by(Instant time);
  std::optional<Slice> first_dirty();
  /// Returns the slices that are provisional and not dirty, in order.
  std::vector<Slice> provisional();
  /// Returns the first slice that is neither idle nor covered by an archive.
  std::optional<Slice> first_unarchived();

  /// If `people` is false, Snapshot::people is left empty.
  Snapshot snapshot(const Slice& slice, bool people);
  /// Returns what Hindsight::pack gave for the slice. Those from before schema 2 have none.
  std::optional<std::string> hindsight(const Slice& slice);

  /// Visits the subject's row, if any, or without a subject every zone's row. Details are read only if asked
  /// for.
  void rollups(const Slice& slice, const std::optional<Subject>& subject, bool details,
               const std::function<void(const RollupRow&)>& visit, bool with_rooms = false);

  /// Returns what put_archive stored for exactly this window.
  std::optional<std::string> archive(Window period);

 private:
  sql::Database::Borrowed db_;
  SiteKey site_;
  Position cursor_;
};

/// Stores the sites' history. Safe to use from any thread; every call may throw StoreError. Each change is
/// atomic, and a power cut may lose the last few. Each change takes the cursor that it was computed at, and
/// returns false without changing anything if the cursor has moved.
class HistoryStore {
 public:
  explicit HistoryStore(sql::Database& database) : database_(database) {}

  std::unique_ptr<HistoryView> view(SiteKey site) const;

  /// Moves the cursor, marks the slices with these ends dirty, and drops everything that ends after
  /// `void_from`.
  bool advance(SiteKey site, Position cursor, Position next, std::span<const Instant> dirty_ends,
               std::optional<Instant> void_from) const;

  /// Adds a slice. It must start at kMinTime or at the end of a stored slice, and must not end after the old
  /// slice that starts there. Any remainder of the old slice stays, dirty and with no pieces. If there is no
  /// remainder and the digests differ, the next slice becomes dirty. Overlapping archives are deleted.
  /// Returns false if the slice does not fit, or if events have been rewritten since the cursor.
  bool put_slice(SiteKey site, Position cursor, const Slice& slice, const Snapshot& snapshot,
                 std::span<const RollupRow> rows, std::string_view hindsight = {}) const;

  /// Stores the figures of a period, or of any other window whose periods are archived.
  bool put_archive(SiteKey site, Position cursor, Window period, std::string_view figures) const;

 private:
  sql::Database& database_;
};

}  // namespace headcount
