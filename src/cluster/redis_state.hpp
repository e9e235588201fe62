#pragma once

// The rules run in the node, not in Redis. An update reads the people whom it concerns, works out what
// becomes of them, and has a script store that if the state still has the token at which it was read.
//
// Each node keeps a copy of the summary, and brings it up to date from the steps in Redis. An update takes
// that copy out to work on, and readers see its counts only once Redis has accepted it.

#include <future>

#include "base/thread.hpp"
#include "cluster/bucket_cache.hpp"
#include "cluster/live_keys.hpp"
#include "live/memory_state.hpp"

namespace headcount::redis {

/// A live state that outlives this process, and that other processes may change.
class RedisState final : public LiveState, public std::enable_shared_from_this<RedisState> {
 public:
  /// The state is at position 0 until it is refreshed or replaced. No other database may use the client's
  /// prefix.
  RedisState(redkit::Client client, const SiteHead& site);

  /// Starts to fetch what other processes have changed; `get` on the result finishes the fetch. If
  /// `thorough`, it also checks that no key is missing. It does nothing during an update in this process,
  /// which fetches changes itself.
  std::future<void> refresh(bool thorough);

  Update start_update(Advance advance, std::span<const Event> events, const Backlog& backlog) override;
  bool changes_by(Instant now) override;
  void use(const SiteHead& site) override;
  std::shared_ptr<LiveState> replace(const SiteHead& site, std::shared_ptr<MemoryState> fresh) override;
  PeoplePage people(const PeopleQuery& query) override;
  void each_person(std::span<const std::string> ids, const MovesVisitor& visit) override;
  Sensors sensors() override;
  void set_sensors(const Sensors& sensors) override;

 private:
  /// Which of Redis's states the summary in memory is.
  struct Version {
    std::string token;      ///< Empty if the summary matches no state in Redis.
    std::size_t place = 0;  ///< The position among the steps.
    std::size_t step_bytes = 0, summary_bytes = 0;
    std::uint64_t number = 0;  ///< Grows each time that the version is set.
  };
  /// Changes the summary. Returns the step, or an empty step to store the whole summary, or nothing for no
  /// change.
  using Work = std::function<std::optional<std::string>(SiteState&)>;
  class Exclusive;
  class Change;

  Version version();
  PeopleTable table();
  SharedRulebook rulebook();
  /// Runs `call`, and turns what it throws into the StoreError that says what is wrong with the state.
  void guarded(const std::function<void()>& call);
  /// A generation in which damage was found stays lost, though all its keys may be there.
  [[noreturn]] void lose(const std::string& cause);
  bool change(Advance advance, Work work);
  void refresh_now();
  /// Takes in a reply of read.lua.
  void take_summary(const Version& asked_at, const redkit::Reply& reply)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void set_version(Version version) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void arrive(std::unique_ptr<SiteState> summary, Version version, const PeopleTable& table)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  const LiveKeys keys_;
  std::atomic<std::uint64_t> lost_generation_ = 0;
  std::atomic<Position> rolled_back_from_ = 0;  ///< Set until a refresh has reported the rollback.

  Mutex mutex_;  ///< Never held during a call to Redis.
  std::condition_variable released_;
  bool exclusive_ ABSL_GUARDED_BY(mutex_) = false;
  std::unique_ptr<SiteState> summary_ ABSL_GUARDED_BY(mutex_);  ///< Null if version_ has no token.
  Version version_ ABSL_GUARDED_BY(mutex_);
  std::unique_ptr<BucketCache> cache_ ABSL_GUARDED_BY(mutex_);  ///< Null, or good for version_.
  Steady::time_point last_large_commit_ ABSL_GUARDED_BY(mutex_);
  PeopleTable table_ ABSL_GUARDED_BY(mutex_);
  SharedRulebook rulebook_ ABSL_GUARDED_BY(mutex_);
  Position rules_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace headcount::redis
