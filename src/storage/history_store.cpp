#include "storage/history_store.hpp"

#include "storage/rollup_rows.hpp"
#include "storage/staged_writes.hpp"

namespace headcount {
namespace {

using namespace sql;

#define SELECT_SLICES                                                                          \
  "SELECT starts, ends, dirty, pieces, has_doors, occupied, digest, revised_until, revise_at " \
  "FROM slices WHERE site = ? "

Slice slice_at(const Query& row) {
  return {{row->instant(0), row->instant(1)},
          row->integer(2) != 0,
          unpack_pieces(row->view(3)),
          row->integer(4) != 0,
          row->integer(5),
          row->text(6),
          row->instant(7),
          row->instant(8)};
}

std::optional<Slice> first_slice(const Query& rows) {
  return rows->next() ? std::optional(slice_at(rows)) : std::nullopt;
}

Position cursor_of(Connection& db, SiteKey site) {
  return db.number("SELECT position FROM history_cursors WHERE site = ?", site).value_or(-1);
}

void drop_archives(Connection& db, SiteKey site, Window window) {
  // Their other slices have to be archived anew.
  db.run(
      "UPDATE slices SET unarchived = CASE WHEN length(pieces) > 0 THEN 1 ELSE 0 END WHERE site = ?1 "
      "AND ends <= (SELECT max(ends) FROM archives WHERE site = ?1 AND ends > ?2 AND starts < ?3) "
      "AND ends > (SELECT min(starts) FROM archives WHERE site = ?1 AND ends > ?2 AND starts < ?3)",
      site, window.from, window.to);
  db.run("DELETE FROM archives WHERE site = ? AND ends > ? AND starts < ?", site, window.from, window.to);
}

/// Takes the new slice's window away from the stored slice that starts there.
void make_room(Connection& db, SiteKey site, const Slice& slice, const Slice& old) {
  if (old.window.to > slice.window.to) {
    db.run("DELETE FROM rollups WHERE slice = (SELECT slice FROM slices WHERE site = ? AND ends = ?)", site,
           old.window.to);
    db.run("UPDATE slices SET starts = ?, dirty = 1, pieces = ? WHERE site = ? AND ends = ?", slice.window.to,
           Blob{}, site, old.window.to);
    return;
  }
  db.run("DELETE FROM slices WHERE site = ? AND ends = ?", site, old.window.to);
  if (old.digest == slice.digest) return;
  db.run(
      "UPDATE slices SET dirty = 1 WHERE site = ?1 AND ends = (SELECT min(ends) FROM slices WHERE site = ?1 "
      "AND ends > ?2)",
      site, slice.window.to);
}

/// Runs `work` in a transaction, unless the site's cursor has moved. Returns what `work` does, or false.
bool change_history(Database& database, SiteKey site, Position cursor,
                    const std::function<bool(Connection&)>& work) {
  bool changed = false;
  database.write(Database::Commit::lazy, [&](Connection& db) {
    db.set_timeout(std::chrono::minutes{5});
    db.guard(Guarded::history, site);
    changed = cursor >= 0 && cursor_of(db, site) == cursor && work(db);
  });
  return changed;
}

/// Drops the newest few of the slices that end after `from`. Returns whether any is left.
bool drop_last_slices(Connection& db, SiteKey site, Instant from) {
  // A transaction holds up every site's appends, so it must be short.
  constexpr std::int64_t kMostSlices = 4;
  const Instant kept_from{Duration{db.number("SELECT kept_from FROM sites WHERE site = ?", site).value()}};
  from = std::max(from, kept_from);
  const auto fifth_end =
      db.number("SELECT ends FROM slices WHERE site = ? AND ends > ? ORDER BY ends DESC LIMIT 1 OFFSET ?",
                site, from, kMostSlices);
  if (fifth_end) from = Instant{Duration{*fifth_end}};
  drop_archives(db, site, {from, kNever});
  db.run("DELETE FROM slices WHERE site = ? AND ends > ?", site, from);
  return fifth_end.has_value();
}

}  // namespace

HistoryView::HistoryView(Database::Borrowed db, SiteKey site)
    : db_(std::move(db)), site_(site), cursor_(cursor_of(*db_, site)) {}

std::vector<Slice> HistoryView::slices(Window window) {
  std::vector<Slice> slices;
  const Query row = db_->query(SELECT_SLICES
                               "AND ends > ?2 AND ends <= coalesce((SELECT min(ends) FROM slices WHERE "
                               "site = ?1 AND ends >= ?3), ?3) ORDER BY ends",
                               site_, window.from, window.to);
  while (row->next() && row->instant(0) < window.to) slices.push_back(slice_at(row));
  return slices;
}

std::optional<Slice> HistoryView::last_ending_by(Instant time) {
  return first_slice(db_->query(SELECT_SLICES "AND ends <= ? ORDER BY ends DESC LIMIT 1", site_, time));
}

std::optional<Slice> HistoryView::first_dirty() {
  return first_slice(db_->query(SELECT_SLICES "AND dirty = 1 ORDER BY ends LIMIT 1", site_));
}

std::vector<Slice> HistoryView::provisional() {
  // The number is spelled out so that the partial index applies.
  static_assert(kNever.time_since_epoch().count() == 221845392000000000);
  std::vector<Slice> slices;
  for (const Query row =
           db_->query(SELECT_SLICES "AND revise_at < 221845392000000000 AND dirty = 0 ORDER BY ends", site_);
       row->next();)
    slices.push_back(slice_at(row));
  return slices;
}

std::optional<Slice> HistoryView::first_unarchived() {
  return first_slice(db_->query(SELECT_SLICES "AND unarchived = 1 ORDER BY ends LIMIT 1", site_));
}

Snapshot HistoryView::snapshot(const Slice& slice, bool people) {
  const Query row = db_->query(
      "SELECT sensors, CASE WHEN ? = 1 THEN people END FROM slices JOIN closings USING (slice) "
      "WHERE site = ? AND ends = ?",
      people, site_, slice.window.to);
  if (!row->next()) throw DamagedData("a stored slice has no snapshot");
  return {slice.window.to, row->text(1), row->text(0), slice.occupied, slice.digest};
}

std::optional<std::string> HistoryView::hindsight(const Slice& slice) {
  const Query row =
      db_->query("SELECT bytes FROM slices JOIN hindsights USING (slice) WHERE site = ? AND ends = ?", site_,
                 slice.window.to);
  return row->next() ? std::optional(row->text(0)) : std::nullopt;
}

void HistoryView::rollups(const Slice& slice, const std::optional<Subject>& subject, bool details,
                          const std::function<void(const RollupRow&)>& visit, bool with_rooms) {
#define SELECT_ROLLUPS                                                                                      \
  "SELECT subject, door, figures, CASE WHEN ? = 1 THEN details END FROM slices JOIN rollups USING (slice) " \
  "WHERE site = ? AND ends = ? "
  const auto read = [&](const Query& row) {
    while (row->next())
      visit({{row->text(0), row->integer(1) == RollupRow::kDoor}, row->text(2), row->text(3)});
  };
  const auto read_kind = [&](std::int64_t kind) {
    read(subject ? db_->query(SELECT_ROLLUPS "AND door = ? AND subject = ?", details, site_, slice.window.to,
                              kind, subject->id)
                 : db_->query(SELECT_ROLLUPS "AND door = ?", details, site_, slice.window.to, kind));
  };
  read_kind(subject && subject->door ? RollupRow::kDoor : 0);
  if (with_rooms) read_kind(RollupRow::kRoom);
}

std::optional<std::string> HistoryView::archive(Window period) {
  const Query row = db_->query("SELECT figures FROM archives WHERE site = ? AND ends = ? AND starts = ?",
                               site_, period.to, period.from);
  return row->next() ? std::optional(row->text(0)) : std::nullopt;
}

std::unique_ptr<HistoryView> HistoryStore::view(SiteKey site) const {
  return std::make_unique<HistoryView>(read_site(database_, site), site);
}

bool HistoryStore::advance(SiteKey site, Position cursor, Position next, std::span<const Instant> dirty_ends,
                           std::optional<Instant> void_from) const {
  bool more = true;
  const auto step = [&](Connection& db) {
    // History that only ends earlier is sound at the old cursor too.
    more = void_from && drop_last_slices(db, site, *void_from);
    if (more) return true;
    db.run("UPDATE history_cursors SET position = ? WHERE site = ?", next, site);
    for (const Instant end : dirty_ends) {
      db.run(
          "UPDATE slices SET dirty = 1 WHERE site = ?1 AND ends = ?2 AND ends > (SELECT kept_from FROM sites "
          "WHERE site = ?1)",
          site, end);
    }
    return true;
  };
  while (more) {
    if (!change_history(database_, site, cursor, step)) return false;
  }
  return true;
}

bool HistoryStore::put_slice(SiteKey site, Position cursor, const Slice& slice, const Snapshot& snapshot,
                             std::span<const RollupRow> rows, std::string_view hindsight) const {
  const std::string pieces = pack_pieces(slice.pieces);
  return change_history(database_, site, cursor, [&](Connection& db) {
    const Window window = slice.window;
    if (!db.number("SELECT 1 FROM sites WHERE site = ? AND kept_from <= ? AND rewritten <= ?", site,
                   window.from, cursor))
      return false;
    if (window.from != kMinTime &&
        !db.number("SELECT 1 FROM slices WHERE site = ? AND ends = ?", site, window.from))
      return false;
    const auto old =
        first_slice(db.query(SELECT_SLICES "AND ends > ? ORDER BY ends LIMIT 1", site, window.from));
    if (old && old->window.to < window.to) return false;
    drop_archives(db, site, window);
    if (old) make_room(db, site, slice, *old);
    const std::int64_t key =
        db.number(
              "INSERT INTO slices (site, starts, ends, dirty, unarchived, has_doors, "
              "occupied, digest, pieces, revised_until, revise_at) "
              "VALUES (?, ?, ?, 0, ?, ?, ?, ?, ?, ?, ?) RETURNING slice",
              site, window.from, window.to, !slice.idle(), slice.has_doors, slice.occupied, slice.digest,
              Blob{pieces}, slice.revised_until, slice.revise_at)
            .value();
    db.run("INSERT INTO closings VALUES (?, ?, ?)", key, Blob{snapshot.sensors}, Blob{snapshot.people});
    if (!hindsight.empty()) db.run("INSERT INTO hindsights VALUES (?, ?)", key, Blob{hindsight});
    for (const RollupRow& row : rows) {
      db.run("INSERT INTO rollups VALUES (?, ?, ?, ?, ?)", key, row.kind(), row.subject.id, Blob{row.figures},
             Blob{row.details});
    }
    return true;
  });
}

bool HistoryStore::put_archive(SiteKey site, Position cursor, Window period, std::string_view figures) const {
  return change_history(database_, site, cursor, [&](Connection& db) {
    db.run("DELETE FROM archives WHERE site = ? AND ends = ? AND starts = ?", site, period.to, period.from);
    db.run("INSERT INTO archives VALUES (?, ?, ?, ?)", site, period.from, period.to, Blob{figures});
    db.run("UPDATE slices SET unarchived = 0 WHERE site = ? AND ends > ? AND ends <= ?", site, period.from,
           period.to);
    return true;
  });
}

}  // namespace headcount
