#pragma once

#include "counting/hindsight.hpp"
#include "counting/replay.hpp"

namespace headcount {

/// Makes a Hindsight by replaying the sensors alone, ahead of the replay that will use it.
class HindsightMaker final : public Observer {
 public:
  /// `sensors` is the half of a snapshot at `from`. A day that settles after `now` is not over.
  HindsightMaker(SharedRulebook rulebook, Instant from, std::string sensors, Instant now);
  HindsightMaker(const HindsightMaker&) = delete;
  HindsightMaker& operator=(const HindsightMaker&) = delete;

  /// The caller feeds it the sensor events.
  Replay& replay() { return replay_; }
  /// How far the replay must run to complete the revisions of the time that it has passed.
  Instant needed_until() const;

  /// `at_the_end` says that no event or settling lies beyond the replay's time.
  SharedHindsight finish(bool at_the_end) &&;

  void stepped(ZoneIndex zone, const Trail& trail) override;

 private:
  /// Revises the steps before the last one.
  void revise(ZoneIndex zone, std::span<const Trail::Step> steps);
  void revise_up_to_hand_count(ZoneIndex zone);
  void add_outage(ZoneIndex zone, const Trail::Outage& outage);

  Replay replay_;
  Instant now_;
  std::vector<Trail> days_;  ///< By zone, its present day so far.
  std::shared_ptr<Hindsight> made_ = std::make_shared<Hindsight>();
};

}  // namespace headcount
