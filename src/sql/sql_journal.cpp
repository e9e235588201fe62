#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "counting/bytes.hpp"
#include "counting/overloaded.hpp"
#include "journal/blocks.hpp"
#include "sql/audit_rows.hpp"
#include "sql/erasure_rows.hpp"
#include "sql/rulebook_rows.hpp"
#include "sql/stores.hpp"

namespace headcount::sql {
namespace {

using namespace std::chrono_literals;

#define SELECT_HEADS \
  "SELECT site, site_id, position, clock, events, rules, mark, kept_from, erased FROM sites "

/// For more sites than this, one query for all is quicker than one each.
constexpr std::size_t kFewSites = 2;

std::int64_t number_of(Minute minute) { return minute.time_since_epoch().count(); }
Minute minute_at(const Rows& row, int column) { return Minute{std::chrono::minutes{row.integer(column)}}; }

void add_heads(const Query& row, std::vector<Standpoint>& heads) {
  while (row->next()) {
    heads.push_back({row->integer(0), row->text(1), nullptr, row->integer(2), row->instant(3),
                     row->integer(4), row->integer(5), static_cast<Mark>(row->integer(6)), row->instant(7),
                     row->integer(8)});
  }
}

/// Runs `page` with a limit, and `visit` with each of its rows, until that returns false or the rows end.
/// `page` must go on after the last row visited. Limits start small, since many readers stop early.
void each_row(std::int64_t limit, const auto& page, const auto& visit) {
  constexpr std::int64_t kLongestPage = 256;
  for (;; limit = std::min(4 * limit, kLongestPage)) {
    std::int64_t rows = 0;
    for (const Query row = page(limit); row->next(); ++rows) {
      if (!visit(*row)) return;
    }
    if (rows < limit) return;
  }
}

void write_events(Connection& db, const Record& record, const std::vector<Event>& events) {
  for (const Block& block : pack_blocks(events)) {
    db.run("INSERT INTO blocks (site, position, minute, kinds, events, bytes) VALUES (?, ?, ?, ?, ?, ?)",
           record.site, record.position, number_of(block.minute), block.kinds, block.events,
           Blob{block.bytes});
  }
}

void write_truncation(Connection& db, SiteKey site, Instant before) {
  db.guard(Guarded::history, site);
  db.demand("history has changed before the retention limit",
            "SELECT 1 FROM slices WHERE site = ?1 AND ends = ?2 AND NOT EXISTS "
            "(SELECT 1 FROM slices WHERE site = ?1 AND dirty = 1 AND ends <= ?2)",
            site, before);
  db.run("UPDATE sites SET kept_from = ? WHERE site = ?", before, site);
  db.run("DELETE FROM checkpoints WHERE site = ?", site);
}

void write_record(Connection& db, const Record& record) {
  const auto* events = std::get_if<std::vector<Event>>(&record.what);
  db.demand("another record has taken the position",
            "UPDATE sites SET position = ?2, clock = ?3, events = events + ?4, mark = ?5 "
            "WHERE site = ?1 AND position = ?2 - 1",
            record.site, record.position, record.clock, events ? std::ssize(*events) : 0,
            static_cast<std::int64_t>(record.mark));
  if (record.changes_rules()) db.run("UPDATE sites SET rules = position WHERE site = ?", record.site);
  if (record.recount_from)
    db.run("INSERT INTO recounts VALUES (?, ?, ?)", record.site, record.position, *record.recount_from);
  std::visit(Overloaded{
                 [](Tick) {},
                 [&](const std::vector<Event>& batch) { write_events(db, record, batch); },
                 [&](const SettingsChange& change) { write_settings(db, record.site, change); },
                 [&](const RosterChange& change) { write_roster(db, record.site, change); },
                 [&](Truncation truncation) { write_truncation(db, record.site, truncation.before); },
                 [&](const Erasure& erasure) { write_erasure(db, record.site, erasure); },
             },
             record.what);
  for (const AuditEntry& entry : record.audit) write_audit(db, entry);
}

#define SELECT_BLOCKS "SELECT bytes, block, position, minute FROM blocks WHERE site = ? "

/// As unpack_block, for a row of SELECT_BLOCKS.
bool read_block(const Rows& row, const std::function<bool(const Event&)>& visit) {
  try {
    return unpack_block(row.view(0), visit);
  } catch (const DamagedData& error) {
    throw DamagedData(fmt::format("block {} of the journal: {}", row.integer(1), error.what()));
  }
}

/// The last row of SELECT_BLOCKS that was read.
struct Bookmark {
  std::int64_t block, position, minute;

  void set(const Rows& row) { *this = {row.integer(1), row.integer(2), row.integer(3)}; }
};

/// Keeps the table of each card's first swipe, and of the day after its last. Most swipes change nothing in
/// it, and are spared the query.
class FirstSwipes {
 public:
  void write(Connection& db, const Record& record) {
    const auto* events = std::get_if<std::vector<Event>>(&record.what);
    if (!events) return;
    constexpr std::size_t kMostRemembered = 1'000'000;
    if (covered_.size() > kMostRemembered) forget();
    for (const Event& event : *events) {
      const auto* pass = std::get_if<Pass>(&event.what);
      if (!pass || !pass->by_card) continue;
      Window& known =
          covered_.try_emplace({record.site, record.erased, pass->id}, Window{kNever, kDawn}).first->second;
      if (known.contains(event.timestamp)) continue;
      const Instant next_day = std::chrono::ceil<std::chrono::days>(event.timestamp + kMoment);
      known = {std::min(known.from, event.timestamp), std::max(known.to, next_day)};
      db.run(
          "INSERT INTO cards VALUES (?1, ?2, ?3, ?4) ON CONFLICT (site, card_id) DO UPDATE SET "
          "first_swipe = CASE WHEN cards.first_swipe < ?3 THEN cards.first_swipe ELSE ?3 END, "
          "unused_from = CASE WHEN cards.unused_from > ?4 THEN cards.unused_from ELSE ?4 END",
          record.site, pass->id, event.timestamp, next_day);
    }
  }

  /// For when what it wrote may have been rolled back.
  void forget() { covered_.clear(); }

 private:
  /// Also by the site's last erasure, which may have taken rows away on another node.
  absl::flat_hash_map<std::tuple<SiteKey, Position, std::string>, Window> covered_;
};

class SqlJournal final : public Journal {
 public:
  explicit SqlJournal(Database& database) : database_(database) {}

  std::vector<Standpoint> sites() override {
    const Database::Lent db = database_.read();
    std::vector<Standpoint> sites;
    add_heads(db->query(SELECT_HEADS "ORDER BY site"), sites);
    for (Standpoint& site : sites) site.rulebook = read_rulebook(*db, site.key);
    return sites;
  }

  std::optional<Standpoint> site(SiteKey key) override {
    const Database::Lent db = database_.read();
    std::vector<Standpoint> found;
    add_heads(db->query(SELECT_HEADS "WHERE site = ?", key), found);
    if (found.empty()) return std::nullopt;
    found.front().rulebook = read_rulebook(*db, key);
    return found.front();
  }

  std::vector<Standpoint> heads(std::span<const std::string> ids) override {
    const Database::Lent db = database_.read();
    db->wait_at_most(2s);
    std::vector<Standpoint> heads;
    if (ids.empty() || ids.size() > kFewSites) {
      add_heads(db->query(SELECT_HEADS), heads);
    } else {
      for (const std::string& id : ids) add_heads(db->query(SELECT_HEADS "WHERE site_id = ?", id), heads);
    }
    return heads;
  }

  Turn take_turn(std::span<const SiteKey> sites) override {
    Turn turn;
    turn.hold = database_.take_turn(sites, [&](Connection& db) {
      turn.heads.clear();
      if (sites.size() > kFewSites) return add_heads(db.query(SELECT_HEADS), turn.heads);
      for (const SiteKey site : sites) add_heads(db.query(SELECT_HEADS "WHERE site = ?", site), turn.heads);
    });
    turn.spell = database_.connections_made();
    return turn;
  }

  Standpoint create_site(const std::string& id, const SiteSettings& settings, Instant clock) override {
    Standpoint site{.id = id, .rulebook = std::make_shared<const Rulebook>(settings), .clock = clock};
    database_.write(Database::Commit::synced, [&](Connection& db) {
      db.guard(Guarded::site_ids, 0);
      if (db.number("SELECT 1 FROM sites WHERE site_id = ?", id)) throw SiteTaken("the site exists already");
      site.position = db.number("SELECT position FROM deleted_sites WHERE site_id = ?", id).value_or(0) + 1;
      site.rules = site.position;
      site.key = db.number(
                       "INSERT INTO sites (site_id, position, rules, clock) VALUES (?1, ?2, ?2, ?3) "
                       "RETURNING site",
                       id, site.position, clock)
                     .value();
      db.run("INSERT INTO history_cursors VALUES (?, 0)", site.key);
      write_settings(db, site.key, {kDawn, settings});
    });
    database_.note_head(site.key, site.position);
    return site;
  }

  void delete_site(SiteKey site) override {
    database_.write(Database::Commit::synced, [&](Connection& db) {
      db.wait_at_most(1h);
      db.guard(Guarded::site_ids, 0);
      db.guard(Guarded::history, site);
      db.run(
          "INSERT INTO deleted_sites SELECT site_id, position FROM sites WHERE site = ? "
          "ON CONFLICT (site_id) DO UPDATE SET position = excluded.position",
          site);
      db.run("DELETE FROM sites WHERE site = ?", site);
    });
  }

  void append(std::span<const Record> records) override {
    const std::lock_guard lock(append_mutex_);
    if (const std::int64_t spell = database_.connections_made(); std::exchange(spell_, spell) != spell)
      first_swipes_.forget();
    try {
      database_.write(Database::Commit::synced, [&](Connection& db) {
        for (const Record& record : records) {
          write_record(db, record);
          first_swipes_.write(db, record);
        }
      });
    } catch (...) {
      first_swipes_.forget();
      throw;
    }
    if (!records.empty()) database_.note_head(records.back().site, records.back().position);
  }

  void read_tail(const Standpoint& site, Position after,
                 const std::function<void(Position, std::span<const Event>)>& visit) override {
    if (after >= site.position) return;
    const Database::Lent db = database_.read();
    std::vector<Event> events;
    Bookmark last{0, after, INT64_MAX};
    each_row(
        64,
        [&](std::int64_t limit) {
          return db->query(SELECT_BLOCKS
                           "AND (position, minute, block) > (?, ?, ?) AND position <= ? "
                           "ORDER BY position, minute, block LIMIT ?",
                           site.key, last.position, last.minute, last.block, site.position, limit);
        },
        [&](const Rows& row) {
          if (!events.empty() && row.integer(2) != last.position) {
            visit(last.position, events);
            events.clear();
          }
          last.set(row);
          return read_block(row, [&](const Event& event) {
            events.push_back(event);
            return true;
          });
        });
    if (!events.empty()) visit(last.position, events);
  }

  // Here and below, "+ 0" keeps the planner from the index that the column leads.
  Changes changes(const Standpoint& site, Position after) override {
    if (after >= site.position) return {};
    const Database::Lent db = database_.read();
    Changes changes;
    for (const Query row = db->query("SELECT DISTINCT minute + 0 FROM blocks "
                                     "WHERE site = ? AND position > ? AND position <= ? ORDER BY 1",
                                     site.key, after, site.position);
         row->next();) {
      changes.minutes.push_back(minute_at(*row, 0));
    }
    const auto from =
        db->number("SELECT min(recount_from) FROM recounts WHERE site = ? AND position > ? AND position <= ?",
                   site.key, after, site.position);
    if (from) changes.recount_from = Instant{Duration{*from}};
    return changes;
  }

  void scan(const Standpoint& site, const Scan& scan,
            const std::function<bool(const Event&)>& visit) override {
    const Window window{std::max(scan.window.from, site.kept_from), scan.window.to};
    if (window.empty()) return;
    const Database::Lent db = database_.read();
    db->demand(
        "events were erased or deleted meanwhile; ask again",
        "SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM sites WHERE site = ? AND (erased > ? OR kept_from > ?))",
        site.key, site.erased, window.from);
    const std::boyer_moore_horspool_searcher mention(scan.mentioning.begin(), scan.mentioning.end());
    const unsigned kind = bit_of(scan.among);
    const std::function<bool(const Event&)> visit_matching = [&](const Event& event) {
      return !window.contains(event.timestamp) || !(kinds_of(event) & kind) || visit(event);
    };
    Bookmark last{0, 0, number_of(minute_of(window.from))};
    each_row(
        16,
        [&](std::int64_t limit) {
          return db->query(SELECT_BLOCKS
                           "AND (minute, position, block) > (?, ?, ?) AND minute <= ? AND position + 0 <= ? "
                           "AND (kinds & ?) <> 0 ORDER BY minute, position, block LIMIT ?",
                           site.key, last.minute, last.position, last.block,
                           number_of(minute_of(window.to - kMoment)), site.position, kind, limit);
        },
        [&](const Rows& row) {
          last.set(row);
          // A block spells out each id that its events have.
          const std::string_view bytes = row.view(0);
          return std::search(bytes.begin(), bytes.end(), mention) == bytes.end() ||
                 read_block(row, visit_matching);
        });
  }

  void count_minutes(const Standpoint& site, Window window,
                     const std::function<bool(Minute, std::int64_t)>& visit) override {
    window.from = std::max(window.from, site.kept_from);
    if (window.empty()) return;
    const Database::Lent db = database_.read();
    std::int64_t next = number_of(minute_of(window.from));
    each_row(
        4,
        [&](std::int64_t limit) {
          return db->query(
              "SELECT minute, CAST(sum(events) AS BIGINT) FROM blocks WHERE site = ? "
              "AND minute BETWEEN ? AND ? AND position + 0 <= ? GROUP BY minute ORDER BY minute LIMIT ?",
              site.key, next, number_of(minute_of(window.to - kMoment)), site.position, limit);
        },
        [&](const Rows& row) {
          next = row.integer(0) + 1;
          return visit(minute_at(row, 0), row.integer(1));
        });
  }

  std::optional<Instant> first_swipe(SiteKey site, std::span<const std::string> cards) override {
    const Database::Lent db = database_.read();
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

  std::vector<RosterEdit> roster_edits() override { return read_roster_edits(*database_.read()); }

 private:
  Database& database_;
  std::mutex append_mutex_;
  FirstSwipes first_swipes_;
  std::int64_t spell_ = 0;
};

}  // namespace

std::unique_ptr<Journal> journal_in(Database& database) { return std::make_unique<SqlJournal>(database); }

}  // namespace headcount::sql
