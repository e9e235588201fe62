#pragma once

#include <mutex>
#include <optional>

#include "base/turns.hpp"
#include "cache/by_key.hpp"

namespace redkit {

/// The loads that run in this process, for other readers to share, and the cap on their number. Thread-safe.
///
/// A flight is known by its key and its token in Redis. A reader joins only one whose token it has just seen
/// there, which shows that no invalidation has come since the load began. Without Redis the token is empty.
class Flights {
 public:
  struct Flight;
  using Load = std::function<Task<CachedValue>(Flight&)>;

  Flights(TaskThread& timers, int most_loaders) : timers_(timers), turns_(most_loaders) {}

  /// Runs `load`, unless such a flight is under way; then waits for that. Throws Timeout.
  Task<CachedValue> fly(std::string_view key, std::string_view token, Moment deadline, const Load& load);
  /// Nothing if there is no such flight, or it is cancelled.
  Task<std::optional<CachedValue>> join(std::string_view key, std::string_view token, Moment deadline);

  /// No later reader joins the present flights.
  void close(std::string_view key);
  void close_all();

  /// Runs a flight's loader once fewer than the most are running. Throws Timeout.
  ///
  /// A loader that reads this cache would keep its turn while it waited for another's. So a load from within
  /// a loader needs no turn, and neither does one that a loader waits for.
  Task<CachedValue> in_turn(Flight& flight, Moment deadline,
                            const std::function<Task<CachedValue>()>& loader);

 private:
  std::shared_ptr<Flight> find(std::string_view key, std::string_view token) const;
  void land(std::string_view key, Flight& flight);
  bool is_within_loader(const Context& context) const;

  TaskThread& timers_;
  Turns turns_;
  std::mutex mutex_;
  ByKey<std::shared_ptr<Flight>> flights_;
};

}  // namespace redkit
