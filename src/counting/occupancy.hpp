#pragma once

// The answers to "how many are here" and "who", at one moment.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "counting/counts.hpp"
#include "counting/stays.hpp"
#include "counting/zones.hpp"

namespace headcount {

struct ZoneCount {
  std::string zone_id;
  std::string parent_id;
  std::string name;
  std::int64_t count = 0;
  std::int64_t identified = 0;
  std::optional<std::int64_t> capacity;
  bool silent = false;        ///< A device that the count rests on has gone quiet.
  Heads heads;                ///< The count in all its forms.
  bool entries_only = false;  ///< Its own counters see nobody leave.

  bool operator==(const ZoneCount&) const = default;
};

struct Occupancy {
  Instant timestamp;
  std::int64_t version = 0;
  bool stale = false;  ///< Some accepted event is not in these figures yet.
  std::int64_t count = 0;
  std::int64_t identified = 0;
  std::vector<ZoneCount> zones;  ///< Declared zones as a tree, each before its children; then the rest by id.
  bool silent = false;
  Heads heads;
  bool past = false;  ///< It is of a past moment, so hindsight may have revised it.

  /// Marks it as past. Silence is only ever a warning about the present.
  Occupancy& in_the_past();
};

/// Returns the figures of `zone_id` ("" for the site) and the zones below it. An unknown zone counts as
/// empty. `listed` says which undeclared zones appear in the site's list. A room appears while someone is in
/// it.
Occupancy occupancy_of(std::string_view zone_id, Instant time, const Zones& zones, const Layout& layout,
                       const Counts& counts, const std::function<bool(ZoneIndex)>& listed);

struct PeopleQuery {
  std::string zone_id;    ///< Empty for the site.
  std::string person_id;  ///< Empty for everyone.
  std::string after;      ///< Only ids that sort after this one.
  std::size_t limit = 100;
  std::span<const std::string> among;  ///< If not empty, only these people are looked up.

  /// Returns the people to look up. An empty list means that everyone is searched.
  std::span<const std::string> named() const { return person_id.empty() ? among : std::span(&person_id, 1); }
};

/// Someone who is inside, with their latest `in` that still holds in the zone asked about.
struct Presence {
  std::string person_id;
  std::string zone_id;
  Instant last_seen;

  bool operator==(const Presence&) const = default;
};

struct PeoplePage {
  std::vector<Presence> people;  ///< Sorted by id.
  bool more = false;
};

/// Builds a page from people who are added in any order, perhaps twice. The arguments must outlive the
/// search.
class PeopleSearch {
 public:
  /// `zone` is the index of the query's zone.
  PeopleSearch(const PeopleQuery& query, ZoneIndex zone, const Zones& zones, const Layout& layout)
      : query_(query), zone_(zone), zones_(zones), layout_(layout) {}

  /// Returns false if the id alone rules the person out of the page.
  bool wants(std::string_view id) const {
    return id > query_.after && (first_.size() <= query_.limit || id < first_.rbegin()->first);
  }
  void add(std::string_view id, std::span<const Move> moves);
  PeoplePage page() &&;

 private:
  const PeopleQuery& query_;
  ZoneIndex zone_;
  const Zones& zones_;
  const Layout& layout_;
  /// The smallest ids so far: a page of them, and one more to tell whether another page follows.
  std::map<std::string, std::pair<ZoneIndex, Instant>> first_;
};

/// Searches `people`. `add(search, id, index)` must add that person to the search.
template <class Item>
PeoplePage people_of(const PeopleQuery& query, const Zones& zones, const Layout& layout,
                     const Interner<Item>& people, const auto& add) {
  const std::optional<ZoneIndex> zone = zones.find(query.zone_id);
  if (!zone) return {};
  PeopleSearch search(query, *zone, zones, layout);
  const auto consider = [&](Names::Index person) {
    if (const std::string_view id(people[person]); search.wants(id)) add(search, id, person);
  };
  for (const std::string& id : query.named()) {
    if (const auto person = people.find(id)) consider(*person);
  }
  for (Names::Index person = 0; query.named().empty() && person < people.end(); ++person) consider(person);
  return std::move(search).page();
}

}  // namespace headcount
