#include "storage/rulebook_rows.hpp"

#include <absl/container/flat_hash_set.h>

#include "counting/bytes.hpp"
#include "formats/roster_json.hpp"
#include "formats/settings_json.hpp"
#include "storage/erasure_rows.hpp"

namespace headcount::sql {
namespace {

template <class T>
T stored(Result<T> read) {
  if (!read) throw DamagedData("stored settings or roster cannot be read: " + read.error().message);
  return *std::move(read);
}

Roster read_roster(Connection& db, SiteKey site) {
  std::vector<Member> members;
  const auto add = [&](std::string_view text) {
    members.push_back(stored(read_member(stored(parse_json(text)), {}, "member")));
  };
  absl::flat_hash_set<std::string> edited;
  for (const Query row = db.query("SELECT person_id, was FROM roster_edits WHERE site = ? ORDER BY id", site);
       row->next();) {
    if (edited.insert(row->text(0)).second && !row->null(1)) add(row->view(1));
  }
  for (const Query row = db.query("SELECT person_id, member FROM roster WHERE site = ?", site);
       row->next();) {
    if (edited.empty() || !edited.contains(row->text(0))) add(row->view(1));
  }
  return stored(Roster::of(std::move(members)));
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
                                              .with_erasures(read_erasures(db, site))
                                              .with_time_zones(std::move(time_zones)));
}

void write_settings(Connection& db, SiteKey site, const SettingsChange& change) {
  db.run("DELETE FROM epochs WHERE site = ? AND starts >= ?", site, change.from);
  db.run("UPDATE sites SET old_defaults = 0 WHERE site = ? AND old_defaults = 1", site);
  db.run("INSERT INTO epochs VALUES (?, ?, ?)", site, change.from, to_text(to_json(change.settings)));
  for (std::int64_t number = 0; const std::string& name : change.time_zones)
    db.run("INSERT INTO time_zones VALUES (?, ?, ?) ON CONFLICT DO NOTHING", site, ++number, name);
}

bool has_old_defaults(Connection& db, SiteKey site) {
  return db.number("SELECT old_defaults FROM sites WHERE site = ?", site) == 1;
}

void write_roster(Connection& db, SiteKey site, const RosterChange& change, Instant now) {
  for (const FormerId& former : change.former_ids) {
    db.run(
        "INSERT INTO former_ids VALUES (?1, ?2, ?3, ?4) ON CONFLICT (site, person_hash, id_hash) DO UPDATE "
        "SET time = ?4",
        site, former.person_hash, former.id_hash, now);
  }
  if (!change.adopts.empty()) {
    for (const std::int64_t edit : change.adopts) db.run("DELETE FROM roster_edits WHERE id = ?", edit);
    return;
  }
  // After the row, whose lock makes an edit that is under way show.
  const auto overrule_edits = [&](const std::string& person_id) {
    db.run("DELETE FROM roster_edits WHERE site = ? AND person_id = ?", site, person_id);
  };
  for (const std::string& person_id : change.removed) {
    db.run("DELETE FROM roster WHERE site = ? AND person_id = ?", site, person_id);
    overrule_edits(person_id);
  }
  for (const Member& member : change.put) {
    db.run(
        "INSERT INTO roster VALUES (?, ?, ?) ON CONFLICT (site, person_id) DO UPDATE SET member = "
        "excluded.member",
        site, member.person_id, to_text(to_json(member, {})));
    overrule_edits(member.person_id);
  }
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
