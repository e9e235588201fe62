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
  Invalidator(Entries& entries, LocalTier& tier, Flights& flights, Duration second_delete)
      : entries_(entries), tier_(tier), flights_(flights), second_delete_(second_delete) {}
  /// Makes one last try at all that is outstanding.
  ~Invalidator();

  bool invalidate(std::span<const std::string> keys);
  bool invalidate_all();
  /// Only from this process.
  void forget(std::span<const std::string> keys);

  /// Whether Redis may still hold a value for the key that has been invalidated here.
  bool owes(std::string_view key) const;
  std::size_t debts() const;

 private:
  void owe(std::span<const std::string> keys, bool all);
  bool erase_all(bool with_guard);
  void pay();
  void repeat(Moment due_by);

  Entries& entries_;
  LocalTier& tier_;
  Flights& flights_;
  const Duration second_delete_;

  mutable std::mutex mutex_;
  /// Each debt has a serial number, so that a payment under way does not settle a later one.
  std::uint64_t serial_ = 0;
  ByKey<std::uint64_t> owed_;
  std::uint64_t all_owed_ = 0;
  std::atomic<bool> in_debt_ = false;
  std::deque<std::pair<Moment, std::string>> repeats_;
  std::atomic<int> repeats_of_all_ = 0;
  bool closing_ = false;
  std::optional<TaskThread> thread_{std::in_place};
};

}  // namespace redkit
