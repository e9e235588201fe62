// Who must be accounted for at an alarm.

#include <fmt/format.h>

#include "api/muster_edits.hpp"
#include "api/routes.hpp"
#include "api/who.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "history/moments.hpp"
#include "history/muster.hpp"

namespace headcount {
namespace {

constexpr std::size_t kMostPeople = 100'000;
/// In the order of Muster::Person::Status.
constexpr std::array<std::string_view, 3> kMusterStatuses{"inside", "expired", "added"};

json::object heading_of(const Muster& muster, const TimeZone& zone) {
  return {{"id", muster.id > 0 ? json::value(muster.id) : json::value()},
          {"zone_id", text_or_null(muster.zone_id)},
          {"started_at", format_time(muster.started, zone)},
          {"ended_at", time_or_null(muster.ended, zone)},
          {"unidentified", muster.unidentified}};
}

http::Response show(const Call& call, const Muster& muster) {
  const SharedRulebook rulebook = call.site()->state()->head.rulebook;
  json::object document = heading_of(muster, rulebook->timezone());
  json::array& rows = document["people"].emplace_array();
  for (const Muster::Person& person : muster.people) {
    const Member* member = rulebook->roster().find(person.person_id);
    json::object row = person_row(person.person_id, rulebook->roster());
    const auto groups = member ? member->groups_at(call.services.stores.now()) : std::vector<std::string>();
    row["groups"] = json::array(groups.begin(), groups.end());
    row["zone_id"] = text_or_null(person.zone_id);
    row["last_seen"] = time_or_null(person.last_seen, rulebook->timezone());
    row["status"] = kMusterStatuses.at(static_cast<std::size_t>(person.status));
    row["safe"] = person.safe;
    row["marked_at"] = time_or_null(person.marked, rulebook->timezone());
    rows.emplace_back(std::move(row));
  }
  return call.listing(document, "people",
                      {"person_id", "name", "groups", "zone_id", "last_seen", "status", "safe", "marked_at"});
}

/// The list as it is now, or was `at` that time.
Muster list_for_muster(const Call& call, std::optional<Instant> at) {
  Muster muster{.zone_id = call.id("zone_id"), .started = at.value_or(call.services.stores.now())};
  if (at && *at < call.site()->state()->head.kept_from) return muster;
  const PeoplePage inside = who_is_inside(call, {.zone_id = muster.zone_id, .limit = kMostPeople}, at).page;
  if (inside.more)
    throw Refusal("too_large", fmt::format("a muster lists at most {} people; choose a zone", kMostPeople));
  for (const auto& [person_id, zone_id, last_seen] : inside.people)
    muster.people.push_back({person_id, zone_id, last_seen});
  HistoryReader past = call.past();
  const Occupancy counts =
      at ? occupancy_at(past, muster.zone_id, *at) : call.site()->occupancy(muster.zone_id, muster.started);
  muster.unidentified = std::max<std::int64_t>(0, counts.count - counts.identified);
  for (Muster::Person& person : recently_expired(past, muster.zone_id, at.value_or(past.site().clock))) {
    if (!std::ranges::binary_search(inside.people, person.person_id, {}, &Presence::person_id))
      muster.people.push_back(std::move(person));
  }
  std::ranges::sort(muster.people, {}, &Muster::Person::person_id);
  return muster;
}

/// Reads what a warden did from a request's body. A time in the future counts as now.
class MusterReader {
 public:
  explicit MusterReader(const Call& call)
      : rulebook_(call.site()->state()->head.rulebook), now_(call.services.stores.now()) {}

  Result<Instant> time(const json::value& value, const std::string& path) const {
    return read_time(value, rulebook_->timezone(), path).map([&](Instant read) {
      return std::min(read, now_);
    });
  }

  /// With a `person_id` from the path, the mark cannot name anyone.
  Result<MusterChanges::Entry> mark(const json::value& object, const std::string& where,
                                    const std::string& person_id = "") const {
    MusterChanges::Entry entry{.mark = {.person_id = person_id, .time = now_}};
    std::optional<bool> safe;
    const Result<void> read = read_fields(
        object, where, [&](auto key, const json::value& value, const std::string& path) -> Result<void> {
          if (key == "safe") return store(safe, read_flag(value, path));
          if (key == "removed") return store(entry.mark.removed, read_flag(value, path));
          if (key == "timestamp") return store(entry.mark.time, time(value, path));
          if (!entry.mark.person_id.empty() || (key != "person_id" && key != "name"))
            return unknown_field(path, person_id.empty()
                                           ? "either person_id or name, safe, removed and timestamp"
                                           : "safe, removed and timestamp");
          entry.typed = key == "name";
          return store(entry.mark.person_id, read_id(value, path));
        });
    if (!read) return refuse(read.error());
    if (entry.mark.person_id.empty()) return refuse("missing_field", "a mark needs a person_id or a name");
    if (!safe) return refuse("missing_field", "a mark needs safe: true or false");
    entry.mark.safe = *safe;
    return entry;
  }

  /// `known` lists the request's fields, for refusing another.
  Result<void> change(MusterChanges& changes, std::string_view key, const json::value& value,
                      const std::string& path, std::string_view known) const {
    if (key == "ended_at") return store(changes.ended, time(value, path));
    if (key == "reopened_at") return store(changes.reopened, time(value, path));
    if (key != "marks") return unknown_field(path, known);
    return read_items(value, path, [&](const json::value& item) {
      const std::string where = fmt::format("{}[{}]", path, changes.marks.size());
      return store(changes.marks.emplace_back(), mark(item, where));
    });
  }

 private:
  SharedRulebook rulebook_;
  Instant now_;
};

Refusal no_muster(std::int64_t id) { return {"not_found", fmt::format("there is no muster {}", id)}; }

std::int64_t id_of(const Call& call) {
  return parse_whole(call.arguments[1], "a muster's id", 0, INT64_MAX - 1);
}

http::Response show_stored(const Call& call, std::int64_t id) {
  const std::optional<Muster> muster = call.services.stores.musters.find(call.site()->key(), id);
  if (!muster) throw no_muster(id);
  return show(call, *muster);
}

/// An empty list for a mistyped zone would read as "all clear".
Muster list_of_known_zone(const Call& call) {
  Muster muster = list_for_muster(call, std::nullopt);
  const Site::SharedState state = call.site()->state();
  const auto& declared = state->head.rulebook->settings().zones;
  if (muster.zone_id.empty() || !muster.people.empty() || declared.empty() ||
      state->head.rulebook->settings().zone(muster.zone_id) || state->lags())
    return muster;
  const std::vector<ZoneCount> in_use = state->live->occupancy("", muster.started).zones;
  if (std::ranges::count(in_use, muster.zone_id, &ZoneCount::zone_id) > 0) return muster;
  throw Refusal("not_found", fmt::format("the site declares no zone {}, and nobody has been in one lately; "
                                         "check its spelling, or leave it out for the whole site",
                                         in_quotes(muster.zone_id)));
}

Answer preview(Call& call) { return show(call, list_of_known_zone(call)); }

Answer start(Call& call) {
  const SiteHead site = call.site()->state()->head;
  const MusterReader reader(call);
  MusterStart begun;
  MusterChanges changes;
  std::optional<Instant> at;
  if (!call.request.body.empty()) {
    need(read_fields(call.body(), "",
                     [&](auto key, const json::value& value, const std::string& path) -> Result<void> {
                       if (key == "started_at") return store(at, reader.time(value, path));
                       if (key == "after") return store(begun.after, reader.time(value, path));
                       return reader.change(changes, key, value, path,
                                            "started_at, after, marks, ended_at and reopened_at");
                     }));
  }
  begun.list = at ? list_for_muster(call, at) : list_of_known_zone(call);
  begun.offline = at.has_value();
  std::int64_t id = 0;
  call.services.stores.musters.edit(site.key, site.rewritten, [&](MusterTransaction& musters) {
    id = start_muster(musters, *site.rulebook, begun, changes);
  });
  return show_stored(call, id);
}

void store_muster_changes(const Call& call, const MusterChanges& changes) {
  const SiteHead site = call.site()->state()->head;
  const std::int64_t id = id_of(call);
  bool found = false;
  call.services.stores.musters.edit(site.key, site.rewritten, [&](MusterTransaction& musters) {
    found = change_muster(musters, *site.rulebook, id, changes);
  });
  if (!found) throw no_muster(id);
}

Answer get(Call& call) { return show_stored(call, id_of(call)); }

Answer patch_muster(Call& call) {
  const MusterReader reader(call);
  MusterChanges changes;
  need(read_fields(call.body(), "", [&](auto key, const json::value& value, const std::string& path) {
    return reader.change(changes, key, value, path, "marks, ended_at and reopened_at");
  }));
  store_muster_changes(call, changes);
  return get(call);
}

Answer finish(Call& call) {
  store_muster_changes(call, {.ended = call.services.stores.now()});
  return get(call);
}

Answer mark(Call& call) {
  store_muster_changes(call, {.marks = {need(MusterReader(call).mark(call.body(), "", call.arguments[2]))}});
  return http::json_response(person_row(call.arguments[2], call.site()->state()->head.rulebook->roster()));
}

Answer list(Call& call) {
  const SiteHead site = call.site()->state()->head;
  return list_entries(
      call, "musters", [&](Page page) { return call.services.stores.musters.of_site(site.key, page); },
      [&](const Muster& muster) { return heading_of(muster, site.rulebook->timezone()); },
      {"id", "zone_id", "started_at", "ended_at", "unidentified"});
}

}  // namespace

Routes muster_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET", "/v1/sites/{site}/muster", teachers, {"zone_id", "format"}, on_worker, preview},
          {"GET", "/v1/sites/{site}/musters", teachers, {"limit", "cursor", "format"}, on_worker, list},
          {"POST", "/v1/sites/{site}/musters", teachers, {"zone_id"}, on_worker, despite_erasures<start>},
          {"GET", "/v1/sites/{site}/musters/{id}", teachers, {"format"}, on_worker, get},
          {"PATCH", "/v1/sites/{site}/musters/{id}", teachers, {}, on_worker, despite_erasures<patch_muster>},
          {"POST", "/v1/sites/{site}/musters/{id}/end", teachers, {}, on_worker, despite_erasures<finish>},
          {"PUT",
           "/v1/sites/{site}/musters/{id}/people/{person_id}",
           teachers,
           {},
           on_worker,
           despite_erasures<mark>}};
}

}  // namespace headcount
