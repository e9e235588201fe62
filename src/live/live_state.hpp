#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/mutex.hpp"
#include "counting/snapshot.hpp"
#include "live/zone_counts.hpp"
#include "storage/journal.hpp"

namespace headcount {

class MemoryState;
class SiteState;

/// Visits the journal's passes and roll calls in a window. If `person_id` is not empty, it may leave out the
/// events that cannot concern that person.
using Backlog = std::function<void(Window window, const std::string& person_id,
                                   const std::function<void(const Event&)>& visit)>;

/// Who is where at one site, and its counts, as of a position in its journal. The people are in this
/// process's memory (MemoryState) or in Redis (RedisState). Safe to use from any thread.
///
/// The counts that readers see are a copy, which is brought up to date after each whole record. So the
/// methods that are not virtual never wait for I/O or for a search of the people, and a network thread may
/// call them. The virtual ones may wait, and may throw StoreError.
class LiveState {
 public:
  struct Advance {
    Position from = 0;
    Position to = 0;  ///< Equal to `from` if the advance has no record.
    Instant clock;    ///< Deadlines and resets up to this time apply. The clock never goes back.
  };
  /// The sensors' part of a state.
  struct Sensors {
    Position position = 0;
    std::string bytes;
  };
  /// Does the next step of an `apply`, and returns its result after the last. A step ends where it has sent a
  /// request to Redis, so that a caller with many sites can have all their requests under way at once.
  using Update = std::function<std::optional<bool>()>;

  virtual ~LiveState() = default;

  Position position() const { return position_; }
  /// Grows with each change that readers can see, even one that leaves the position as it is.
  std::uint64_t revision() const { return revision_; }
  /// Whether the state is at the head's position, but got there by different records.
  bool diverges_from(const SiteHead& head) const;
  /// No stay or sensor count expires before this time.
  Instant quiet_until() const { return quiet_until_; }
  /// `zone_id` is empty for the site.
  Occupancy occupancy(std::string_view zone_id, Instant now) const;
  std::int64_t count(std::string_view zone_id) const;
  /// A new generation copies the activity from the old one, since a recount does not look back far enough.
  ZoneActivity activity() const;
  /// Returns the time of the earliest sensor event that came too late to be applied, if any. The occupancy is
  /// marked stale until set_sensors brings a recount.
  std::optional<Instant> sensors_stale_from() const;
  /// Returns how many zones an occupancy of the whole site has to look at.
  std::size_t zones() const;
  /// Estimates the cost of a checkpoint, as a number of events.
  std::size_t size() const { return size_; }

  /// If the state is at advance.from, takes in the events, in any order but each once, and is then at
  /// advance.to. Otherwise it does nothing and returns false. The state remembers only recent events, and
  /// asks `backlog` whether an older `in` still holds. If that throws, the same call may be made again.
  bool apply(Advance advance, std::span<const Event> events, const Backlog& backlog);
  /// Starts an `apply` that runs in steps. The state, the events and the backlog must outlive the result.
  virtual Update start_update(Advance advance, std::span<const Event> events, const Backlog& backlog) = 0;
  /// Whether advancing the clock to `now` would change anything. The next advance must not be before `now`.
  virtual bool changes_by(Instant now) = 0;
  /// Switches to the site's rulebook, under which the events so far must count the same.
  virtual void use(const SiteHead& site) = 0;
  /// Replaces this state with a new generation, which must be at the site's position. Returns the state that
  /// the site is to use from now on.
  virtual std::shared_ptr<LiveState> replace(const SiteHead& site, std::shared_ptr<MemoryState> fresh) = 0;

  /// In Redis, each person is shown as of some record during the call.
  virtual PeoplePage people(const PeopleQuery& query) = 0;
  /// `each_person` visits the moves of the people in `ids`. If `ids` is empty it visits everyone, and nothing
  /// may change the state meanwhile.
  using MovesVisitor = std::function<void(std::string_view id, std::span<const Move>, const Zones&)>;
  virtual void each_person(std::span<const std::string> ids, const MovesVisitor& visit) = 0;

  virtual Sensors sensors() = 0;
  /// Throws StoreError unless the state is at the sensors' position.
  virtual void set_sensors(const Sensors& sensors) = 0;
  /// Returns the sensor counts that are above 0, by zone id.
  std::map<std::string, std::int64_t> sensor_counts() const;
  /// Returns what each estimated sensor count rests on, by zone id.
  std::map<std::string, std::shared_ptr<const Basis>> bases() const;

 protected:
  /// What a state in Redis knows beside its summary.
  struct Elsewhere {
    std::optional<LogChecksum> checksum;
    Instant due;  ///< No stay expires before this time.
    std::size_t people;
  };

  explicit LiveState(const SharedRulebook& rulebook) : rulebook_(rulebook), shown_(rulebook) {}

  /// Publishes the state to readers. No other thread may use `state` meanwhile.
  void show(SiteState& state, Position position, const Elsewhere& elsewhere = {std::nullopt, kNever, 0});
  void show_rulebook(const SharedRulebook& rulebook);

 private:
  mutable SharedMutex shown_mutex_;
  SharedRulebook rulebook_ ABSL_GUARDED_BY(shown_mutex_);
  ZoneCounts shown_ ABSL_GUARDED_BY(shown_mutex_);
  std::optional<LogChecksum> checksum_ ABSL_GUARDED_BY(shown_mutex_);
  // These atomics change only under shown_mutex_.
  std::atomic<Position> position_ = 0;
  std::atomic<std::uint64_t> revision_ = 0;
  std::atomic<Instant> quiet_until_ = kNever, sensors_stale_from_ = kNever;
  std::atomic<std::size_t> size_ = 0;
};

/// How far back live state remembers events that no longer hold. An `in` from before that has run out,
/// unless it brought a deadline of its own. A site with rooms remembers only a minute, so that finished rooms
/// take no memory, and asks the journal about any `in` that is later than that.
inline Duration live_memory(const SiteSettings& settings) {
  if (!settings.zone_rules.empty()) return std::chrono::minutes{1};
  return std::max<Duration>(settings.longest_ttl(), std::chrono::hours{1});
}

}  // namespace headcount
