#pragma once

#include <atomic>
#include <memory>
#include <shared_mutex>

#include "live/site_state.hpp"

namespace headcount {

/// A LiveState that has at least its summary in memory, and answers for zones from that.
class Summarised : public LiveState {
 public:
  Position position() const final { return position_; }

  Occupancy occupancy(std::string_view zone_id, Instant now) const final {
    const std::shared_lock lock(mutex_);
    Occupancy occupancy = state_->occupancy(zone_id, now);
    occupancy.version = position_;
    return occupancy;
  }

  std::int64_t count(std::string_view zone_id) const final { return read(&SiteState::count, zone_id); }
  std::optional<Instant> sensors_stale_from() const final { return read(&SiteState::sensors_stale_from); }
  std::string sensors() const final { return read(&SiteState::sensors); }
  ZoneActivity activity() const final { return read(&SiteState::activity); }
  std::map<std::string, std::int64_t> sensor_counts() const final { return read(&SiteState::sensor_counts); }

 protected:
  Summarised(std::unique_ptr<SiteState> state, Position position)
      : state_(std::move(state)), position_(position) {}

  template <class Method, class... Arguments>
  std::invoke_result_t<Method, const SiteState&, Arguments...> read(Method method,
                                                                    Arguments... arguments) const {
    const std::shared_lock lock(mutex_);
    return std::invoke(method, std::as_const(*state_), arguments...);
  }

  mutable std::shared_mutex mutex_;
  std::unique_ptr<SiteState> state_;
  std::atomic<Position> position_;  ///< Changes only under the lock.
};

}  // namespace headcount
