#pragma once

// What the presence sockets of one site see: each zone's count and members. A socket asks for what has
// changed since it last asked, so nothing queues up for a slow one.

#include <absl/container/btree_set.h>
#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <deque>
#include <functional>

#include "base/thread.hpp"
#include "counting/presence_change.hpp"

namespace headcount {

struct Participant;

/// It has no I/O and no lock.
class Rooms {
 public:
  static constexpr std::size_t kMostMembersShown = 1000;
  /// A site that tells this many watchers of a change within a second is *busy* for the next second too.
  static constexpr std::size_t kBusyWatchers = 10'000;
  static constexpr std::chrono::milliseconds kDeparturesWait{500};

  /// One socket's view of one zone.
  struct View {
    std::string zone_id;
    std::uint64_t version = 0;
    std::optional<std::int64_t> count;  ///< Unset until the first news.
    bool has_members = false;
  };
  /// Returns a member's data as JSON, or nothing.
  using DataOf = std::function<std::string_view(const std::string& zone_id, const std::string& person_id)>;
  using Watcher = Participant*;

  void note(const PresenceChange& change);
  void note_count(const std::string& zone_id, std::int64_t count);
  /// Has the member sent again, with their present data.
  void note_member(const std::string& zone_id, const std::string& person_id);

  void watch(const std::string& zone_id, Watcher watcher) { rooms_[zone_id].watchers.insert(watcher); }
  void stop_watching(const std::string& zone_id, Watcher watcher);
  std::vector<Watcher> watchers_of(const std::string& zone_id) const;
  absl::flat_hash_set<Watcher> all_watchers() const;
  /// Returns the watchers of the zones that have changed since the last call. While the site is busy, a zone
  /// that people have only left waits a little for an arrival, so that the two share a message.
  std::vector<Watcher> take_concerned(Steady::time_point now);

  /// Appends a JSON object with what the view lacks, and brings the view up to date. Returns false, and
  /// appends nothing, if it lacks nothing.
  bool write_news(std::string& out, View& view, bool with_members, const DataOf& data_of) const;

 private:
  struct Room {
    std::int64_t count = 0;
    absl::btree_set<std::string> members;
    absl::flat_hash_set<Watcher> watchers;
    /// Who joined or left, oldest first, while anyone watched. The last is the change that made `version`.
    std::vector<std::string> recent;
    std::uint64_t version = 0;
  };
  using Table = absl::flat_hash_map<std::string, Room>;

  void note_member(Table::iterator room, const std::string& person_id, bool left = false);
  void drop_if_unused(Table::iterator room);

  Table rooms_;
  absl::flat_hash_set<std::string> changed_;
  absl::flat_hash_set<std::string> left_;  ///< The zones that have had a departure since take_concerned.
  /// When each zone whose departures wait is due. The queue also has entries that an arrival has outdated.
  absl::flat_hash_map<std::string, Steady::time_point> waiting_;
  std::deque<std::pair<Steady::time_point, std::string>> due_;
  Steady::time_point second_began_, busy_until_;
  std::size_t told_in_second_ = 0;
};

}  // namespace headcount
