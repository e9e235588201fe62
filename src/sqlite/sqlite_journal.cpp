#include <fmt/core.h>

#include <algorithm>

#include "counting/overloaded.hpp"
#include "formats/roster_json.hpp"
#include "formats/settings_json.hpp"
#include "journal/blocks.hpp"
#include "sqlite/stores.hpp"

namespace headcount::sqlite {
namespace {

std::int64_t number_of(Minute minute) { return minute.time_since_epoch().count(); }
Minute minute_at(const Query& row, int column) { return Minute{std::chrono::minutes{row.integer(column)}}; }

template <class T>
T stored(Result<T> read) {
  if (!read) throw DamagedData("stored settings or roster cannot be read: " + read.error().message);
  return *std::move(read);
}

Rulebook read_rulebook(Connection& db, SiteKey site) {
  std::optional<Rulebook> rulebook;
  for (Query row = db.query("SELECT starts, settings FROM epochs WHERE site = ? ORDER BY starts", site);
       row.next();) {
    SiteSettings settings = stored(read_settings(stored(parse_json(row.view(1))), "UTC"));
    rulebook = rulebook ? rulebook->with_settings(std::move(settings), row.instant(0))
                        : Rulebook(std::move(settings));
  }
  if (!rulebook) throw DamagedData("a stored site has no settings");
  std::vector<Member> members;
  for (Query row = db.query("SELECT member FROM roster WHERE site = ?", site); row.next();) {
    members.push_back(stored(read_member(stored(parse_json(row.view(0))), {}, "member")));
  }
  return rulebook->with_roster(stored(Roster::of(std::move(members))));
}

void write_settings(Connection& db, SiteKey site, const SettingsChange& change) {
  db.run("DELETE FROM epochs WHERE site = ? AND starts >= ?", site, change.from);
  db.run("INSERT INTO epochs VALUES (?, ?, ?)", site, change.from, to_text(to_json(change.settings)));
}

void write_roster(Connection& db, SiteKey site, const RosterChange& change) {
  for (const std::string& person_id : change.removed) {
    db.run("DELETE FROM roster WHERE site = ? AND person_id = ?", site, person_id);
  }
  for (const Member& member : change.put) {
    db.run("REPLACE INTO roster VALUES (?, ?, ?)", site, member.person_id, to_text(to_json(member, {})));
  }
}

void write_events(Connection& db, const Record& record, const std::vector<Event>& events) {
  for (const Block& block : pack_blocks(events)) {
    db.run("INSERT INTO blocks (site, position, minute, kinds, events, bytes) VALUES (?, ?, ?, ?, ?, ?)",
           record.site, record.position, number_of(block.minute), block.kinds, block.events,
           Blob{block.bytes});
  }
}

void write_record(Connection& db, const Record& record) {
  const auto* events = std::get_if<std::vector<Event>>(&record.what);
  if (db.run("UPDATE sites SET position = ?2, clock = ?3, events = events + ?4 WHERE site = ?1 AND position "
             "= ?2 - 1",
             record.site, record.position, record.clock, events ? std::ssize(*events) : 0) != 1) {
    throw StoreError(fmt::format("position {} is not the next of its site", record.position));
  }
  if (record.recount_from)
    db.run("INSERT INTO recounts VALUES (?, ?, ?)", record.site, record.position, *record.recount_from);
  std::visit(Overloaded{
                 [](Tick) {},
                 [&](const std::vector<Event>& batch) { write_events(db, record, batch); },
                 [&](const SettingsChange& change) { write_settings(db, record.site, change); },
                 [&](const RosterChange& change) { write_roster(db, record.site, change); },
             },
             record.what);
}

/// As unpack_block, for a row that starts with a block's bytes and its key.
bool read_block(const Query& row, const std::function<bool(const Event&)>& visit) {
  try {
    return unpack_block(row.view(0), visit);
  } catch (const DamagedData& error) {
    throw DamagedData(fmt::format("block {} of the journal: {}", row.integer(1), error.what()));
  }
}

/// Keeps the table of each card's first swipe. Most swipes change nothing in it, and are spared the query.
class FirstSwipes {
 public:
  void write(Connection& db, const Record& record) {
    const auto* events = std::get_if<std::vector<Event>>(&record.what);
    if (!events) return;
    constexpr std::size_t kMostRemembered = 1'000'000;
    if (no_later_than_.size() > kMostRemembered) forget();
    for (const Event& event : *events) {
      const auto* pass = std::get_if<Pass>(&event.what);
      if (!pass || !pass->by_card) continue;
      Instant& known = no_later_than_.try_emplace({record.site, pass->id}, kNever).first->second;
      if (known <= event.timestamp) continue;
      known = event.timestamp;
      db.run(
          "INSERT INTO cards VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET first_swipe = ?3 WHERE "
          "first_swipe > ?3",
          record.site, pass->id, event.timestamp);
    }
  }

  /// For when what it wrote was rolled back.
  void forget() { no_later_than_.clear(); }

 private:
  absl::flat_hash_map<std::pair<SiteKey, std::string>, Instant> no_later_than_;
};

class SqliteJournal final : public Journal {
 public:
  explicit SqliteJournal(Database& database) : database_(database) {}

  std::vector<Standpoint> sites() override {
    const Database::Reader db = database_.read();
    std::vector<Standpoint> sites;
    for (Query row = db->query("SELECT site, site_id, position, clock, events FROM sites ORDER BY site");
         row.next();) {
      sites.push_back({row.integer(0), row.text(1),
                       std::make_shared<const Rulebook>(read_rulebook(*db, row.integer(0))), row.integer(2),
                       row.instant(3), row.integer(4)});
    }
    return sites;
  }

  Standpoint create_site(const std::string& id, const SiteSettings& settings, Instant clock) override {
    Standpoint site{.id = id, .rulebook = std::make_shared<const Rulebook>(settings), .clock = clock};
    database_.write(Database::Commit::synced, [&](Connection& db) {
      site.position = db.number("SELECT position FROM deleted_sites WHERE site_id = ?", id).value_or(0) + 1;
      db.run("INSERT INTO sites (site_id, position, clock) VALUES (?, ?, ?)", id, site.position, clock);
      site.key = db.last_row();
      write_settings(db, site.key, {kDawn, settings});
    });
    return site;
  }

  void delete_site(SiteKey site) override {
    database_.write(Database::Commit::synced, [&](Connection& db) {
      db.run("REPLACE INTO deleted_sites SELECT site_id, position FROM sites WHERE site = ?", site);
      db.run("DELETE FROM sites WHERE site = ?", site);
    });
  }

  void append(std::span<const Record> records) override {
    const std::lock_guard lock(append_mutex_);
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
  }

  void read_tail(const Standpoint& site, Position after,
                 const std::function<void(Position, std::span<const Event>)>& visit) override {
    const Database::Reader db = database_.read();
    std::vector<Event> events;
    Position position = after;
    Query row = db->query(
        "SELECT bytes, block, position FROM blocks WHERE site = ? AND position > ? AND position <= ? ORDER "
        "BY "
        "position",
        site.key, after, site.position);
    while (row.next()) {
      if (!events.empty() && row.integer(2) != position) {
        visit(position, events);
        events.clear();
      }
      position = row.integer(2);
      read_block(row, [&](const Event& event) {
        events.push_back(event);
        return true;
      });
    }
    if (!events.empty()) visit(position, events);
  }

  Changes changes(const Standpoint& site, Position after) override {
    const Database::Reader db = database_.read();
    Changes changes;
    for (Query row = db->query("SELECT DISTINCT minute FROM blocks INDEXED BY blocks_by_position "
                               "WHERE site = ? AND position > ? AND position <= ? ORDER BY minute",
                               site.key, after, site.position);
         row.next();) {
      changes.minutes.push_back(minute_at(row, 0));
    }
    const auto from =
        db->number("SELECT min(recount_from) FROM recounts WHERE site = ? AND position > ? AND position <= ?",
                   site.key, after, site.position);
    if (from) changes.recount_from = Instant{Duration{*from}};
    return changes;
  }

  void scan(const Standpoint& site, const Scan& scan,
            const std::function<bool(const Event&)>& visit) override {
    if (scan.window.empty()) return;
    const Database::Reader db = database_.read();
    const std::boyer_moore_horspool_searcher mention(scan.mentioning.begin(), scan.mentioning.end());
    const unsigned kind = bit_of(scan.among);
    const std::function<bool(const Event&)> visit_matching = [&](const Event& event) {
      return !scan.window.contains(event.timestamp) || !(kinds_of(event) & kind) || visit(event);
    };
    for (Query row = db->query("SELECT bytes, block FROM blocks INDEXED BY blocks_by_time WHERE site = ? AND "
                               "minute BETWEEN ? AND ? "
                               "AND position <= ? AND kinds & ? ORDER BY minute, position, block",
                               site.key, number_of(minute_of(scan.window.from)),
                               number_of(minute_of(scan.window.to - kMoment)), site.position, kind);
         row.next();) {
      // A block spells out each id that its events have.
      const std::string_view bytes = row.view(0);
      if (std::search(bytes.begin(), bytes.end(), mention) == bytes.end()) continue;
      if (!read_block(row, visit_matching)) return;
    }
  }

  void count_minutes(const Standpoint& site, Window window,
                     const std::function<bool(Minute, std::int64_t)>& visit) override {
    if (window.empty()) return;
    const Database::Reader db = database_.read();
    Query row = db->query(
        "SELECT minute, sum(events) FROM blocks INDEXED BY blocks_by_time WHERE site = ? "
        "AND minute BETWEEN ? AND ? AND position <= ? GROUP BY minute ORDER BY minute",
        site.key, number_of(minute_of(window.from)), number_of(minute_of(window.to - kMoment)),
        site.position);
    while (row.next() && visit(minute_at(row, 0), row.integer(1))) {
    }
  }

  std::optional<Instant> first_swipe(SiteKey site, std::span<const std::string> cards) override {
    const Database::Reader db = database_.read();
    std::optional<Instant> first;
    for (const std::string& card : cards) {
      Query row = db->query("SELECT first_swipe FROM cards WHERE site = ? AND card_id = ?", site, card);
      if (row.next()) first = std::min(first.value_or(kNever), row.instant(0));
    }
    return first;
  }

 private:
  Database& database_;
  std::mutex append_mutex_;
  FirstSwipes first_swipes_;
};

}  // namespace

std::unique_ptr<Journal> journal_in(Database& database) { return std::make_unique<SqliteJournal>(database); }

}  // namespace headcount::sqlite
