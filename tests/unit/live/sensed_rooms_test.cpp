// Rooms whose people are counted by sensor events come and go like any others.

#include <gmock/gmock.h>

#include "live/site_state.hpp"
#include "support/events.hpp"

namespace headcount {
namespace {

class SensedRooms : public testing::Test {
 protected:
  static Event count(const std::string& zone, Duration time, std::int64_t people) {
    Event event = event_in(zone, time, Count{people});
    event.device_id = "game-server";
    return event;
  }

  /// Whether a snapshot from just after `time` holds anything of a sensor.
  bool remembered_after(Duration time, const std::vector<Event>& events) const {
    Replay replay(rulebook);
    for (const Event& event : events) replay.add(event);
    replay.run_until(kStart + time + kMoment);
    return replay.snapshot().sensors != Replay(rulebook).snapshot().sensors;
  }

  /// A match of five minutes starts in each of so many minutes.
  void play_matches(int minutes) {
    for (int minute = 0; minute < minutes + 5; ++minute) {
      std::vector<Event> events;
      if (minute < minutes) events.push_back(count("match-" + std::to_string(minute), minute * 1min, 4));
      if (minute >= 5) events.push_back(count("match-" + std::to_string(minute - 5), minute * 1min, 0));
      live->advance(kStart + minute * 1min, events);
    }
    live = std::make_unique<SiteState>(rulebook, live->summary());
  }

  std::int64_t in_matches() const { return live->counts().count(live->zones().find("matches").value()); }

  const SharedRulebook rulebook = std::make_shared<const Rulebook>(
      settings_from(R"({"zones": {"matches": {}, "match-*": {"parent_id": "matches", "max_stay": "1h"}}})"));
  std::unique_ptr<SiteState> live = std::make_unique<SiteState>(rulebook, Snapshot{}, kStart);
};

TEST_F(SensedRooms, AFinishedOneLeavesNothingBehind) {
  EXPECT_FALSE(remembered_after(9h, {count("match-1", 8h, 4), count("match-1", 9h, 0)}));
  EXPECT_FALSE(remembered_after(9h, {crossings("match-1", 8h, 100), crossings("match-1", 9h, 0, 100)}));
  EXPECT_FALSE(remembered_after(12h, {count("match-1", 8h, 100)}));
  EXPECT_FALSE(remembered_after(12h, {crossings("match-1", 8h, 4)}));
}

TEST_F(SensedRooms, OneWhoseCountersMakeMistakesGoesOnLearning) {
  EXPECT_TRUE(remembered_after(99h, {crossings("match-1", 8h, 50), crossings("match-1", 9h, 0, 55)}));
  EXPECT_TRUE(remembered_after(99h, {crossings("match-1", 8h, 55), crossings("match-1", 9h, 0, 50)}));
}

TEST_F(SensedRooms, AMatchGoesOnThroughTheHourOfSettling) {
  live->advance(kStart + 4h + 1min, std::vector{crossings("match-1", 4h - 2min, 6)});
  EXPECT_EQ(in_matches(), 6);
  EXPECT_FALSE(
      remembered_after(5h, {crossings("match-1", 4h - 2min, 6), crossings("match-1", 4h + 3min, 0, 6)}));
}

TEST_F(SensedRooms, LiveStateKeepsOnlyThoseOfTheLastMinutes) {
  play_matches(600);
  EXPECT_LT(live->zones().end(), 20);
  EXPECT_EQ(in_matches(), 0);

  live->advance(live->clock(), std::vector{count("match-late", 600min, 3)});
  EXPECT_EQ(in_matches(), 3);
  EXPECT_FALSE(live->sensors_stale_from());
}

TEST_F(SensedRooms, AReadingFromTheTimeOfAForgottenOneAsksForARecount) {
  play_matches(60);
  live->advance(live->clock(), std::vector{count("match-30", 32min, 3)});
  EXPECT_EQ(in_matches(), 0);
  EXPECT_EQ(live->sensors_stale_from(), kStart + 32min);
}

}  // namespace
}  // namespace headcount
