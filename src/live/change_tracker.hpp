#pragma once

#include <absl/container/flat_hash_map.h>

#include <memory>

#include "counting/presence_change.hpp"
#include "counting/sessions.hpp"
#include "live/site_state.hpp"

namespace headcount {

/// A lease's stay began, got a new `in`, or ended.
struct LeaseChange {
  enum class Kind : std::uint8_t { began, ended, lapsed };

  Kind kind = Kind::began;
  Instant time;  ///< For one that began, no earlier than its `in`.
  Lease lease;
  std::string zone_id, person_id;
};

/// Tells of each change to who is where. It applies events to a SiteState of its own, one instant at a time,
/// and compares the result with what it has told so far. So what it tells always adds up to its state, even
/// when that is replaced by a recount. It has no I/O, and is for one thread.
class ChangeTracker {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;

    virtual void changed(const PresenceChange& change) = 0;
    virtual void counted(const std::string& /*zone_id*/, std::int64_t /*count*/) {}
    virtual void leased(const LeaseChange& /*change*/) {}
  };

  /// The listener must outlive the tracker.
  explicit ChangeTracker(Listener& listener) : listener_(listener) {}

  /// Takes a change as told already, by an earlier tracker.
  void assume(const PresenceChange& change);
  /// Visits a `joined` or an `occupied` for everything that has been told and still holds.
  void each_told(const std::function<void(const PresenceChange&)>& visit) const;
  /// Whether the person has a stay in this zone by this lease.
  bool holds(const std::string& person_id, const std::string& zone_id, Lease lease) const;

  /// Null until the first `switch_to`, which must come before the calls below.
  SiteState* state() { return state_.get(); }
  /// Goes on with another state, and tells of the differences. They get the time `time`. Without one
  /// they get the state's clock, and a lease the time of its `in`.
  void switch_to(std::unique_ptr<SiteState> state, std::optional<Instant> time);
  /// Sorts the events and applies them. The clock follows their times, but goes no further than `now`.
  void apply(std::span<Event> events, Instant now, const Backlog& backlog);
  /// Ends the stays and counts that run out by `time`, each at its own time.
  void advance_to(Instant time);

 private:
  struct LeasedStay {
    Lease lease;
    std::string zone_id;
    Instant since;
  };
  struct Told {
    std::vector<std::string> zones;  ///< The outermost first.
    std::vector<LeasedStay> leases;
  };
  /// Whether a person who is gone has expired, and not left.
  using Expired = std::function<bool(const std::string& person_id)>;

  /// Compares what is in touched_. `time` is as for switch_to.
  void tell(std::optional<Instant> time, const Expired& expired);
  void compare_person(const std::string& id, std::optional<Instant> time, const Expired& expired);
  void compare_leases(const std::string& id, const Told& before, const Told& after,
                      std::optional<Instant> time, const Expired& expired);
  void compare_count(const std::string& zone_id, std::int64_t count, Instant time);

  Listener& listener_;
  std::unique_ptr<SiteState> state_;
  absl::flat_hash_map<std::string, Told> people_;
  absl::flat_hash_map<std::string, std::int64_t> counts_;  ///< Those above 0.
  SiteState::Touched touched_;
  std::vector<PresenceChange> joins_;  ///< They wait until their zones are told as occupied.
};

}  // namespace headcount
