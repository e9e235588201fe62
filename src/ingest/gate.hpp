#pragma once

#include <absl/container/flat_hash_set.h>

#include <vector>

#include "ingest/device_tally.hpp"
#include "ingest/duplicates.hpp"
#include "ingest/submission.hpp"

namespace headcount {

/// Decides which events go into one site's next record, and holds them until it is written. For one thread.
class Gate {
 public:
  /// What an admit found.
  enum class Room : std::uint8_t {
    yes,
    no,
    unsure,  ///< It depends on what is held: write that, and ask again.
  };

  Gate(std::shared_ptr<Site> site, Journal& journal);

  Site& site() const { return *site_; }
  DeviceTally& devices() { return devices_; }

  /// The newest record whose events it knows, which its next must follow.
  const Standpoint& head() const { return head_; }
  bool is_at(const Standpoint& head, std::int64_t spell) const {
    return head.position == head_.position && head.mark == head_.mark && spell == spell_;
  }
  /// Takes in what other nodes have appended. `spell` is the turn's. It must hold nothing.
  void follow(const Standpoint& head, std::int64_t spell);
  /// `rulebook` is given if the record changed it.
  void appended(const Record& record, SharedRulebook rulebook);

  /// The site's time: the server's, but never earlier than any that it has used.
  Instant clock(Instant now) { return clock_ = std::max(clock_, now); }
  /// The one exception. No event may be later than `time`.
  void turn_back(Instant time) {
    clock_ = time;
    zones_until_ = kDawn;
  }

  /// For an admit. With Room::no, `full` is the zone that has no room.
  Room room_for(const Event& entry, Instant now, std::string& full) const;

  /// Whether `room_for` or `take` would, which must then show every record.
  bool asks_live_state(const Submission& submission, Instant now);

  /// Stamps and checks each event, holds those that are new, and fills in the receipt. `full` names a zone
  /// that an admit found no room in. If it throws, it holds none of them.
  void take(Submission& submission, Instant now, const std::string& full = {});

  bool holds_any() const { return !held_.empty(); }
  /// Hands over what it holds, for the record.
  std::vector<Event> release();
  std::vector<AuditEntry> release_audit() { return std::exchange(held_audit_, {}); }
  /// The released events were not written after all.
  void forget(std::span<const Event> events);

  void trim(Instant now) { duplicates_.trim(now); }

 private:
  Result<void> check(const Event& event, const Rulebook& rulebook) const;
  bool has_zones_listed() const;
  void list_zones(const Site::State& state);
  /// Counts the event's zone and session against their limits.
  Result<void> make_room(const Event& event);
  void fetch_sessions(std::span<const Event> events, const Site::State& state);
  Result<void> note_session(const Event& event);

  std::shared_ptr<Site> site_;
  Journal& journal_;
  Standpoint head_;
  std::int64_t spell_ = 0;
  Duplicates duplicates_;
  DeviceTally devices_;
  Instant clock_;
  std::vector<Event> held_;
  std::vector<AuditEntry> held_audit_;
  std::int64_t held_admits_ = 0;
  std::size_t last_released_ = 0;  ///< The next record is likely as large, and growing moves every event.

  /// The open sessions of each person who has a held event with one.
  absl::flat_hash_map<std::string, absl::flat_hash_set<std::string>> sessions_;

  /// The zones that count against the limit: those that are listed, and those named in this period.
  absl::flat_hash_set<std::string> zones_;
  absl::flat_hash_set<std::string> old_zones_;  ///< Named only by events from before listed_from_.
  Instant listed_from_;
  Duration longest_ttl_{};
  Instant zones_until_ = kDawn;
  std::shared_ptr<const SiteSettings> zones_under_;
};

}  // namespace headcount
