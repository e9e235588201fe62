#pragma once

#include "base/thread.hpp"
#include "live/change_tracker.hpp"
#include "sites/stores.hpp"

namespace headcount {

/// A ChangeTracker that follows one site's journal. For one thread at a time. Each call may throw StoreError
/// or DamagedData, and may then be made again.
class JournalTracker {
 public:
  JournalTracker(const Stores& stores, ChangeTracker::Listener& listener)
      : stores_(stores), changes_(listener) {}

  ChangeTracker& changes() { return changes_; }
  /// The position and clock that it has reached, with the rulebook that it counts by.
  const SiteHead& head() const { return head_; }

  /// Goes on from a state that is as of `head`.
  void start(const SiteHead& head, std::unique_ptr<SiteState> state);
  /// Has the next `follow` that reaches its head replace the state with the site's own.
  void reload_soon() { reload_ = true; }

  enum class Progress : std::uint8_t {
    partial,  ///< The head is far, and another call is needed.
    reached,
    reloaded,  ///< It has reached the head, and has a new state.
  };
  /// Takes in the records up to `head`. Without a `start`, it begins by loading the state at that head.
  Progress follow(const SiteHead& head);

 private:
  void apply_tail(const SiteHead& head);
  void reload(const SiteHead& head);

  const Stores& stores_;
  ChangeTracker changes_;
  SiteHead head_;
  bool reload_ = false;
  Steady::time_point sensors_recounted_;
};

}  // namespace headcount
