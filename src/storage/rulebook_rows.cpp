#include "storage/rulebook_rows.hpp"

#include <absl/container/flat_hash_set.h>

#include "counting/bytes.hpp"
#include "formats/class_json.hpp"
#include "formats/roster_json.hpp"
#include "formats/settings_json.hpp"
#include "storage/erasure_rows.hpp"
#include "storage/staged_writes.hpp"

namespace headcount::sql {
namespace {

template <class T>
T stored(Result<T> read) {
  if (!read) throw DamagedData("stored settings or roster cannot be read: " + read.error().message);
  return *std::move(read);
}

Member stored_member(std::string_view text) {
  return stored(read_member(stored(parse_json(text)), {}, "member")).as_record();
}

Roster read_roster(Connection& db, SiteKey site) {
  std::vector<Member> members;
  absl::flat_hash_set<std::string> done;
  for (const Query row =
           db.query("SELECT person_id, member, left_at FROM roster_history WHERE site = ?", site);
       row->next();) {
    done.insert(row->text(0));
    members.emplace_back(stored_member(row->view(1))).left = row->instant(2);
  }
  for (const Query row = db.query("SELECT person_id, was FROM roster_edits WHERE site = ? ORDER BY id", site);
       row->next();) {
    if (done.insert(row->text(0)).second && !row->null(1)) members.push_back(stored_member(row->view(1)));
  }
  for (const Query row = db.query("SELECT person_id, member FROM roster WHERE site = ?", site);
       row->next();) {
    if (done.empty() || !done.contains(row->text(0))) members.push_back(stored_member(row->view(1)));
  }
  return stored(Roster::of(std::move(members)));
}

FormerClasses read_former_classes(Connection& db, SiteKey site) {
  FormerClasses former;
  for (const Query row = db.query(
           "SELECT class_id, until, settings FROM former_classes WHERE site = ? ORDER BY until", site);
       row->next();) {
    FormerClass& version = former[row->text(0)].emplace_back(row->date(1));
    if (!row->view(2).empty()) version.was = stored(read_class(stored(parse_json(row->view(2))), "class"));
  }
  return former;
}

/// Whether the member's row of `roster` would leave something out.
bool has_history(const Member& member) {
  return member.is_leaver() || std::ranges::any_of(member.cards, &Card::removed) ||
         std::ranges::any_of(member.memberships, [](const Membership& one) { return one.held != Window{}; });
}

void write_history(Connection& db, SiteKey site, const Member& member) {
  json::object fields = to_json(member, {}, kMinTime);
  fields.erase("groups");
  db.run(kPutMemberHistory, site, member.person_id, member.left, to_text(fields));
}

void write_row(Connection& db, SiteKey site, Member member, Instant now) {
  std::erase_if(member.cards, [](const Card& card) { return card.removed; });
  json::object fields = to_json(member, {}, now);
  fields.erase("memberships");
  db.run(kPutMember, site, member.person_id, to_text(fields));
}

}  // namespace

SharedRulebook read_rulebook(Connection& db, SiteKey site) {
  std::optional<Rulebook> rulebook;
  for (const Query row = db.query("SELECT starts, settings FROM epochs WHERE site = ? ORDER BY starts", site);
       row->next();) {
    SiteSettings settings = stored(read_settings(stored(parse_json(row->view(1))), "UTC"));
    rulebook = rulebook ? rulebook->with_settings(std::move(settings), row->instant(0))
                        : Rulebook(std::move(settings));
  }
  if (!rulebook) throw DamagedData("a stored site has no settings");
  std::vector<std::string> time_zones;
  for (const Query row = db.query("SELECT name FROM time_zones WHERE site = ? ORDER BY number", site);
       row->next();)
    time_zones.push_back(row->text(0));
  return std::make_shared<const Rulebook>(rulebook->with_roster(read_roster(db, site))
                                              .with_former_classes(read_former_classes(db, site))
                                              .with_erasures(read_erasures(db, site))
                                              .with_time_zones(std::move(time_zones)));
}

void write_settings(Connection& db, SiteKey site, const SettingsChange& change) {
  db.run("DELETE FROM epochs WHERE site = ? AND starts >= ?", site, change.from);
  db.run("UPDATE sites SET old_defaults = 0 WHERE site = ? AND old_defaults = 1", site);
  db.run("INSERT INTO epochs VALUES (?, ?, ?)", site, change.from, to_text(to_json(change.settings)));
  for (std::int64_t number = 0; const std::string& name : change.time_zones)
    db.run("INSERT INTO time_zones VALUES (?, ?, ?) ON CONFLICT DO NOTHING", site, ++number, name);
  for (const auto& [id, versions] : change.former_classes) {
    db.run("DELETE FROM former_classes WHERE site = ? AND class_id = ?", site, id);
    for (const auto& [until, was] : versions)
      db.run("INSERT INTO former_classes VALUES (?, ?, ?, ?)", site, id, until,
             was ? to_text(to_json(*was)) : "");
  }
}

bool has_old_defaults(Connection& db, SiteKey site) {
  return db.number("SELECT old_defaults FROM sites WHERE site = ?", site) == 1;
}

void write_roster(Connection& db, SiteKey site, const RosterChange& change, Instant now) {
  for (const FormerId& former : change.former_ids)
    db.run(kPutFormerId, site, former.person_hash, former.id_hash, now);
  for (const std::int64_t edit : change.adopts) db.run("DELETE FROM roster_edits WHERE id = ?", edit);
  const bool typed_in_sql = !change.adopts.empty();
  const auto write = [&](std::string_view person_id, const Member* member) {
    if (member && (typed_in_sql || has_history(*member))) {
      write_history(db, site, *member);
    } else {
      db.run(kDeleteMemberHistory, site, person_id);
    }
    const bool gone = !member || member->is_leaver();
    if (gone) db.run(kDeletePhone, site, person_id);
    if (typed_in_sql) return;
    gone ? db.run(kDeleteMember, site, person_id) : write_row(db, site, *member, now);
    // After the row, whose lock makes an edit that is under way show.
    db.run(kDeleteMemberEdits, site, person_id);
  };
  // In the table's order, so that neighbouring statements write the same pages.
  using Row = std::pair<std::string_view, const Member*>;
  std::vector<Row> rows;
  rows.reserve(change.removed.size() + change.put.size());
  for (const std::string& person_id : change.removed) rows.emplace_back(person_id, nullptr);
  for (const Member& member : change.put) rows.emplace_back(member.person_id, &member);
  std::ranges::stable_sort(rows, {}, &Row::first);
  for (const auto& [person_id, member] : rows) write(person_id, member);
}

std::vector<RosterEdit> read_roster_edits(Connection& db) {
  std::vector<RosterEdit> edits;
  for (const Query row = db.query("SELECT id, site, person_id, becomes FROM roster_edits ORDER BY id");
       row->next();) {
    edits.push_back({row->integer(0), row->integer(1), row->text(2), row->text(3)});
  }
  return edits;
}

}  // namespace headcount::sql
