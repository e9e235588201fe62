#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <optional>

#include "cache/by_key.hpp"
#include "redkit/time.hpp"

namespace redkit {

/// The loads that run in this process, for other readers to share, and the cap on their number. Thread-safe.
///
/// A flight is known by its key and its token in Redis. A reader joins only one whose token it has just seen
/// there, which shows that no invalidation has come since the load began. Without Redis the token is empty.
class Flights {
 public:
  explicit Flights(int most_loaders) : free_turns_(most_loaders) {}

  /// Runs `load`, unless such a flight is under way; then waits for that. Throws Timeout.
  CachedValue fly(std::string_view key, std::string_view token, Moment deadline,
                  const std::function<CachedValue()>& load);
  /// Nothing if there is no such flight.
  std::optional<CachedValue> join(std::string_view key, std::string_view token, Moment deadline);

  /// No later reader joins the present flights.
  void close(std::string_view key);
  void close_all();

  /// Runs `load` once fewer than the most are running. Throws Timeout.
  CachedValue in_turn(Moment deadline, const std::function<CachedValue()>& load);

 private:
  struct Flight {
    std::string token;
    std::promise<CachedValue> promise;
    std::shared_future<CachedValue> result = promise.get_future();
  };

  std::shared_ptr<Flight> find(std::string_view key, std::string_view token) const;

  std::mutex mutex_;
  ByKey<std::shared_ptr<Flight>> flights_;
  std::condition_variable turn_freed_;
  int free_turns_;
};

}  // namespace redkit
