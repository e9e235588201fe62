#pragma once

#include "counting/replay.hpp"
#include "live/live_state.hpp"
#include "live/site_state.hpp"

namespace headcount {

/// A live state with its people in this process's memory. Every new generation starts as a MemoryState.
class MemoryState final : public LiveState {
 public:
  /// Makes a generation at site.position from `opening`, ready to be filled with the later events.
  MemoryState(const SiteHead& site, const Snapshot& opening);
  /// Restores a checkpoint, whose events must count the same under the site's rulebook. Throws DamagedData.
  MemoryState(const SiteHead& site, std::string_view checkpoint);

  Update start_update(Advance advance, std::span<const Event> events, const Backlog& backlog) override;
  bool changes_by(Instant now) override;
  void use(const SiteHead& site) override;
  std::shared_ptr<LiveState> replace(const SiteHead& /*site*/, std::shared_ptr<MemoryState> fresh) override {
    return fresh;
  }
  PeoplePage people(const PeopleQuery& query) override;
  void each_person(std::span<const std::string> ids, const MovesVisitor& visit) override;
  Sensors sensors() override;
  void set_sensors(const Sensors& sensors) override;

  void set_activity(const ZoneActivity& activity);
  /// Serializes the state. This blocks the site's updates, but not its readers.
  std::string checkpoint();
  /// Gives up the state, for a caller that is its only user.
  std::unique_ptr<SiteState> release() &&;

 private:
  /// Serializes full searches, since overlapping ones could keep updates waiting without end.
  Mutex search_mutex_;
  SharedMutex mutex_;
  std::unique_ptr<SiteState> state_ ABSL_PT_GUARDED_BY(mutex_);
};

inline std::shared_ptr<MemoryState> create_in_memory(const SiteHead& site, const Snapshot& opening) {
  return std::make_shared<MemoryState>(site, opening);
}

inline std::shared_ptr<MemoryState> restore_in_memory(const SiteHead& site, std::string_view checkpoint) {
  return std::make_shared<MemoryState>(site, checkpoint);
}

}  // namespace headcount
