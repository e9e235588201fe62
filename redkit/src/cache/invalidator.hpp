#pragma once

#include <deque>
#include <mutex>
#include <span>

#include "base/task_thread.hpp"
#include "cache/entries.hpp"
#include "cache/flights.hpp"
#include "cache/local_tier.hpp"

namespace redkit {

/// Takes keys out of every tier: now, again after `second_delete`, and until Redis has confirmed it.
/// Thread-safe.
class Invalidator {
 public:
  /// All must outlive it.
  Invalidator(Entries& entries, LocalTier& tier, Flights& flights, const CacheOptions& options)
      : entries_(entries),
        tier_(tier),
        flights_(flights),
        second_delete_(options.second_delete),
        longest_life_(std::max(options.ttl + options.jitter, options.absent_ttl) + options.load_lease) {}
  /// Makes one last try at all that is outstanding.
  ~Invalidator();

  Task<bool> invalidate(std::vector<std::string> keys);
  Task<bool> invalidate_all();
  /// Only from this process.
  void forget(std::span<const std::string> keys);

  /// Whether Redis may still hold a value for the key that has been invalidated here.
  bool owes(std::string_view key) const;
  std::size_t debts() const;
  std::uint64_t last_debt() const;
  /// A value has been put in place of whatever was owed up to that debt.
  void settle(std::string_view key, std::uint64_t last_debt);

 private:
  void owe(std::span<const std::string> keys, bool all);
  Task<bool> erase_all(Entries::Erasing how);
  void pay();
  void repeat(Moment due_by);

  Entries& entries_;
  LocalTier& tier_;
  Flights& flights_;
  const Duration second_delete_, longest_life_;

  mutable std::mutex mutex_;
  /// Each debt has a serial number, so that a payment under way does not settle a later one.
  std::uint64_t serial_ = 0;
  ByKey<std::uint64_t> owed_;
  std::uint64_t all_owed_ = 0;
  Moment all_expired_at_;  ///< By then, the values that `all_owed_` is for have gone by themselves.
  std::atomic<bool> in_debt_ = false;
  std::deque<std::pair<Moment, std::string>> repeats_;
  std::atomic<int> repeats_of_all_ = 0;
  bool closing_ = false;
  std::optional<TaskThread> thread_{std::in_place};
};

}  // namespace redkit
