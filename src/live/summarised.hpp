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

  std::uint64_t revision() const final { return revision_; }

  Occupancy occupancy(std::string_view zone_id, Instant now) const final {
    const std::shared_lock lock(mutex_);
    Occupancy occupancy = state_->occupancy(zone_id, now);
    occupancy.version = position_;
    return occupancy;
  }

  std::int64_t count(std::string_view zone_id) const final { return read(&SiteState::count, zone_id); }
  std::optional<Instant> sensors_stale_from() const final { return read(&SiteState::sensors_stale_from); }
  std::string sensors() const final {
    return read([&](const SiteState& state) {
      ByteWriter out;
      out.integer(position_);
      out.text(state.sensors());
      return out.take();
    });
  }

  void set_sensors(std::string_view sensors) final {
    ByteReader in(sensors);
    const Position position = in.integer();
    const std::string_view bytes = in.text();
    if (!edit(position, [&](SiteState& state) { state.set_sensors(bytes); }))
      throw StoreError("the live state has moved on since its sensors were recounted");
  }

  void set_activity(const ZoneActivity& activity) final {
    edit(position_, [&](SiteState& state) { state.set_activity(activity); });
  }
  ZoneActivity activity() const final { return read(&SiteState::activity); }
  std::map<std::string, std::int64_t> sensor_counts() const final { return read(&SiteState::sensor_counts); }

 protected:
  Summarised(std::unique_ptr<SiteState> state, Position position)
      : state_(std::move(state)), position_(position) {}

  /// Changes the summary, unless the state is not at `position`.
  virtual bool edit(Position position, const std::function<void(SiteState&)>& work) = 0;

  template <class Method, class... Arguments>
  std::invoke_result_t<Method, const SiteState&, Arguments...> read(Method method,
                                                                    Arguments... arguments) const {
    const std::shared_lock lock(mutex_);
    return std::invoke(method, std::as_const(*state_), arguments...);
  }

  mutable std::shared_mutex mutex_;
  std::unique_ptr<SiteState> state_;
  std::atomic<Position> position_;  ///< Changes only under the lock.
  std::atomic<std::uint64_t> revision_ = 0;
};

}  // namespace headcount
