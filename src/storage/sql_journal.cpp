#include "storage/sql_journal.hpp"

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "base/log.hpp"
#include "base/mutex.hpp"
#include "counting/bytes.hpp"
#include "counting/overloaded.hpp"
#include "storage/audit.hpp"
#include "storage/block_rows.hpp"
#include "storage/deferred_writes.hpp"
#include "storage/erasure_rows.hpp"
#include "storage/event_indexes.hpp"
#include "storage/head_rows.hpp"
#include "storage/lessons.hpp"
#include "storage/rewrite_rows.hpp"
#include "storage/rulebook_rows.hpp"
#include "storage/source_cursors.hpp"
#include "storage/staged_writes.hpp"

namespace headcount::sql {
namespace {

using namespace std::chrono_literals;

void write_truncation(Connection& db, SiteKey site, Instant before) {
  db.guard(Guarded::history, site);
  db.demand("history has changed before the retention limit",
            "SELECT 1 FROM slices WHERE site = ?1 AND ends = ?2 AND NOT EXISTS "
            "(SELECT 1 FROM slices WHERE site = ?1 AND dirty = 1 AND ends <= ?2)",
            site, before);
  db.run("UPDATE sites SET kept_from = ? WHERE site = ?", before, site);
  db.run("DELETE FROM checkpoints WHERE site = ?", site);
}

Staging staging_of(const Record& record) {
  constexpr std::size_t kFewMembers = 1000;
  if (record.rewrites()) return Staging::rewrite;
  const auto* change = std::get_if<RosterChange>(&record.what);
  return change && change->put.size() + change->removed.size() > kFewMembers ? Staging::roster
                                                                             : Staging::none;
}

/// Writes all of a record but its RecordRow. For an erasure, it returns what write_erasure does.
std::int64_t write_record(DeferredWrites& db, const Record& record, EventIndexes& indexes) {
  const SiteKey site = record.site;
  std::int64_t last_slice = 0;
  db.set_staging(staging_of(record));
  if (record.changes_rules()) db.run("UPDATE sites SET rules = position WHERE site = ?", site);
  if (record.recount_from)
    db.run("INSERT INTO recounts VALUES (?, ?, ?)", site, record.position, *record.recount_from);
  if (record.rewrites()) {
    db.set_timeout(5min);
    db.guard(Guarded::history, site);
    db.run("UPDATE sites SET rewritten = position WHERE site = ?", site);
    db.run("DELETE FROM checkpoints WHERE site = ?", site);
  }

  const auto retime = [&](const Rewrite& rewrite) {
    rewrite_blocks(db, site, rewrite, [&](const Event& event) { indexes.write(db, record, {&event, 1}); });
  };
  std::visit(Overloaded{
                 [](Tick) {},
                 [&](const std::vector<Event>& batch) { indexes.write(db, record, batch); },
                 [&](const SettingsChange& change) {
                   write_settings(db, site, change);
                   if (change.reversal) retime(*change.reversal);
                 },
                 [&](const RosterChange& change) { write_roster(db, site, change, record.clock); },
                 [&](const Truncation& truncation) {
                   write_truncation(db, site, truncation.before);
                   write_lesson_swipes(db, site, truncation.lessons);
                 },
                 [&](const Erasure& erasure) { last_slice = write_erasure(db, site, erasure); },
                 [&](const TombstoneSweep& sweep) { write_sweep(db, site, sweep); },
                 [&](const Voiding& voiding) {
                   rewrite_blocks(db, site, voiding.rewrite, [](const Event&) {});
                   write_voiding(db, site, voiding);
                 },
                 [&](const EventEdit& edit) { retime(edit.rewrite); },
                 [&](const ClockRollback& turn_back) {
                   retime(turn_back.rewrite);
                   write_turn_back(db, site, turn_back, record.clock);
                 },
             },
             record.what);
  for (const AuditEntry& entry : record.audit) write_audit(db, entry);
  for (const SourceCursor& cursor : record.cursors) write_cursor(db, site, cursor);
  return last_slice;
}

std::string new_site_secret() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

class SqlJournal final : public Journal {
 public:
  explicit SqlJournal(Database& database) : database_(database) {}

  std::vector<SiteHead> sites() override {
    const std::vector<SiteHead> listed = read_heads(*database_.read(), SELECT_HEADS "ORDER BY site");
    std::vector<SiteHead> sites;
    for (const SiteHead& head : listed) {
      if (std::optional<SiteHead> whole = site(head.key)) sites.push_back(*std::move(whole));
    }
    return sites;
  }

  std::optional<SiteHead> site(SiteKey key) override {
    const Database::Borrowed db = read_site(database_, key);
    std::vector<SiteHead> found = read_heads(*db, SELECT_HEADS "AND site = ?", key);
    if (found.empty()) return std::nullopt;
    found.front().rulebook = read_rulebook(*db, key);
    return found.front();
  }

  std::vector<SiteHead> heads(std::span<const std::string> ids) override {
    const Database::Borrowed db = database_.read();
    db->set_timeout(2s);
    return ids.size() == 1 ? read_heads(*db, SELECT_HEADS "AND site_id = ?", ids.front())
                           : read_heads(*db, SELECT_HEADS);
  }

  WriteLocks lock(std::span<const SiteKey> sites, bool wait_for_first) override {
    return database_.lock_sites(sites, wait_for_first);
  }

  void unlock(std::span<const SiteKey> sites, std::int64_t connection_epoch) noexcept override {
    database_.unlock_sites(sites, connection_epoch);
  }

  SiteHead create_site(const std::string& id, const SiteSettings& settings, Instant clock) override {
    const std::string secret = new_site_secret();
    SiteHead site{
        .id = id,
        .rulebook = std::make_shared<const Rulebook>(Rulebook(settings).with_erasures(Erasures(secret))),
        .clock = clock};
    database_.write(Database::Commit::synced, [&](Connection& db) {
      db.guard(Guarded::site_ids, 0);
      if (db.number("SELECT 1 FROM sites WHERE site_id = ?", id)) throw SiteTaken("the site exists already");
      site.position = db.number("SELECT position FROM deleted_sites WHERE site_id = ?", id).value_or(0) + 1;
      site.rules = site.position;
      site.key =
          db.number(
                "INSERT INTO sites (site_id, position, rules, clock, secret) VALUES (?1, ?2, ?2, ?3, ?4) "
                "RETURNING site",
                id, site.position, clock, secret)
              .value();
      db.run("INSERT INTO history_cursors VALUES (?, 0)", site.key);
      write_settings(db, site.key, {kMinTime, settings});
    });
    database_.note_head(site.key, site.position);
    return site;
  }

  void delete_site(SiteKey site) override {
    database_.write(Database::Commit::synced, [&](Connection& db) {
      db.set_timeout(5min);
      db.guard(Guarded::site_ids, 0);
      db.guard(Guarded::history, site);
      flush_buffered_blocks(db);
      db.run(
          "INSERT INTO deleted_sites SELECT site_id, position FROM sites WHERE site = ? AND deleted = 0 "
          "ON CONFLICT (site_id) DO UPDATE SET position = excluded.position",
          site);
      // No site's id starts with a space.
      db.run("UPDATE sites SET deleted = 1, site_id = ? WHERE site = ?", fmt::format(" {}", site), site);
      db.run("DELETE FROM history_cursors WHERE site = ?", site);
      db.run("DELETE FROM alerts WHERE site = ?", site);
    });
  }

  void append(std::span<const Record> records) override {
    for (const Record& record : records) {
      if (record.rewrites()) flush_buffered_blocks(database_);
      if (record.rewrites() || record.changes_rules() || record.is_one_of<Truncation>())
        clear_staged_writes(database_, record.site);
    }
    try {
      commit(records);
    } catch (const StoreError&) {
      finish_staged(records);
      throw;
    }
    finish_staged(records);
  }

  void read_tail(const SiteHead& site, Position after,
                 const std::function<void(Position, std::span<const Event>)>& visit) override {
    if (after < site.position) read_records(*read_site(database_, site.key), site, after, visit);
  }

  Changes changes(const SiteHead& site, Position after) override {
    if (after >= site.position) return {};
    const Database::Borrowed db = read_site(database_, site.key);
    Changes changes = minutes_of_records(*db, site, after);
    const auto from =
        db->number("SELECT min(recount_from) FROM recounts WHERE site = ? AND position > ? AND position <= ?",
                   site.key, after, site.position);
    if (from) changes.recount_from = Instant{Duration{*from}};
    return changes;
  }

  void scan(const SiteHead& site, const Scan& scan, const std::function<bool(const Event&)>& visit) override {
    Scan kept = scan;
    kept.window.from = std::max(scan.window.from, site.kept_from);
    if (kept.window.empty()) return;
    const Database::Borrowed db = read_site(database_, site.key);
    db->demand(
        "events were changed or deleted meanwhile; ask again",
        "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM sites WHERE site = ? AND (rewritten > ? OR kept_from > ?))",
        site.key, site.rewritten, kept.window.from);
    scan_blocks(*db, site, kept, visit);
  }

  void count_minutes(const SiteHead& site, Window window,
                     const std::function<bool(Minute, std::int64_t)>& visit) override {
    window.from = std::max(window.from, site.kept_from);
    if (!window.empty()) count_events_by_minute(*read_site(database_, site.key), site, window, visit);
  }

  std::optional<Instant> first_swipe(SiteKey site, std::span<const std::string> cards) override {
    const Database::Borrowed db = database_.read();
    std::optional<Instant> first;
    const auto note = [&](const Rows& row) { first = std::min(first.value_or(kNever), row.instant(0)); };
    // Past a few, the trips to a server cost more than reading them all.
    if (constexpr std::size_t kFewCards = 100; cards.size() > kFewCards) {
      const absl::flat_hash_set<std::string_view> wanted(cards.begin(), cards.end());
      for (const Query row = db->query("SELECT first_swipe, card_id FROM cards WHERE site = ?", site);
           row->next();) {
        if (wanted.contains(row->view(1))) note(*row);
      }
      return first;
    }
    for (const std::string& card : cards) {
      const Query row = db->query("SELECT first_swipe FROM cards WHERE site = ? AND card_id = ?", site, card);
      if (row->next()) note(*row);
    }
    return first;
  }

  std::optional<Instant> latest_time_of(SiteKey site, const std::string& device_id) override {
    const Database::Borrowed db = database_.read();
    const Query row =
        db->query("SELECT latest FROM device_clocks WHERE site = ? AND device_id = ?", site, device_id);
    return row->next() ? std::optional(row->instant(0)) : std::nullopt;
  }

  std::vector<RosterEdit> roster_edits() override { return read_roster_edits(*database_.read()); }

 private:
  using IndexesBySite = std::map<SiteKey, EventIndexes>;

  void commit(std::span<const Record> records) {
    const std::int64_t epoch = database_.connection_epoch();
    std::vector<IndexesBySite::node_type> indexes = take_indexes(records, epoch);
    std::vector<RecordRow> rows;
    rows.reserve(records.size());
    DeferredWrites deferred(database_);
    std::vector<std::int64_t> last_slices(records.size());
    std::vector<std::vector<std::string>> staged(records.size());
    for (std::size_t at = 0; at < records.size(); ++at) {
      const Record& record = records[at];
      rows.push_back({record.site, record.position, record.clock, std::ssize(record.events()),
                      static_cast<std::int64_t>(record.checksum), pack_blocks(record.events())});
      last_slices[at] = write_record(deferred, record, indexes[at].mapped());
      staged[at] = deferred.take_staged();
    }
    deferred.release_snapshot();
    for (std::size_t at = 0; at < records.size(); ++at)
      stage_writes(database_, records[at].site, records[at].position, std::exchange(staged[at], {}));
    database_.write(Database::Commit::synced, [&](Connection& db) {
      database_.append_rows(db, rows);
      deferred.replay(db);
      for (std::size_t at = 0; at < records.size(); ++at) {
        if (const auto* erasure = std::get_if<Erasure>(&records[at].what))
          finish_erasure(db, records[at].site, *erasure, last_slices[at]);
      }
    });
    put_back(std::move(indexes), epoch);
    if (!records.empty()) database_.note_head(records.back().site, records.back().position);
  }

  /// A failure here loses nothing. The site's next reader, its next such record or a start does the rest.
  void finish_staged(std::span<const Record> records) noexcept {
    try {
      for (const Record& record : records) {
        if (staging_of(record) != Staging::none) clear_staged_writes(database_, record.site);
      }
    } catch (const std::runtime_error& error) {
      log::warn(std::string("rewriting stored events or a roster is put off: ") + error.what());
    }
  }

  /// Takes each record's indexes out of the map. They are put back only if the append succeeds.
  std::vector<IndexesBySite::node_type> take_indexes(std::span<const Record> records, std::int64_t epoch) {
    std::vector<IndexesBySite::node_type> taken;
    taken.reserve(records.size());
    const MutexLock lock(mutex_);
    if (std::exchange(connection_epoch_, epoch) != epoch) indexes_.clear();
    for (const Record& record : records)
      taken.push_back(indexes_.extract(indexes_.try_emplace(record.site).first));
    return taken;
  }

  void put_back(std::vector<IndexesBySite::node_type> taken, std::int64_t epoch) {
    const MutexLock lock(mutex_);
    if (epoch != connection_epoch_) return;
    for (IndexesBySite::node_type& indexes : taken) indexes_.insert(std::move(indexes));
  }

  Database& database_;
  Mutex mutex_;
  IndexesBySite indexes_ ABSL_GUARDED_BY(mutex_);
  std::int64_t connection_epoch_ ABSL_GUARDED_BY(mutex_) = 0;
};

}  // namespace

std::unique_ptr<Journal> journal_in(Database& database) { return std::make_unique<SqlJournal>(database); }

}  // namespace headcount::sql
