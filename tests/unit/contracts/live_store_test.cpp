// The contract of LiveStore and LiveState.

#include <gmock/gmock.h>

#include <thread>

#include "contracts/implementations.hpp"
#include "counting/replay.hpp"
#include "support/events.hpp"

namespace headcount {
namespace {

using testing::ElementsAre;

template <class Store>
class LiveContract : public testing::Test {
 protected:
  void apply(const std::vector<Event>& events, Duration clock) {
    journal.insert(journal.end(), events.begin(), events.end());
    const Backlog backlog = [&](Window window, const std::string&, const auto& visit) {
      for (const Event& event : journal) {
        if (!event.from_sensor() && window.contains(event.timestamp)) visit(event);
      }
    };
    ASSERT_TRUE(live->apply({live->position(), live->position() + 1, now = kStart + clock}, events, backlog));
  }

  /// Of a state in memory that has taken the same events.
  std::string checkpoint() {
    const std::shared_ptr<MemoryState> copy = create_in_memory(site, {});
    copy->apply({site.position, live->position(), now}, journal, [](auto&&...) {});
    return copy->checkpoint();
  }

  void start_from(std::shared_ptr<MemoryState> fresh) { live = live->replace(site, std::move(fresh)); }

  CountsById counts() { return counts_in(live->occupancy("", now)); }

  std::vector<std::string> listed(const std::string& zone_id = "") {
    std::vector<std::string> ids;
    for (const ZoneCount& zone : live->occupancy(zone_id, now).zones) ids.push_back(zone.zone_id);
    return ids;
  }

  Store store;
  Instant now = kStart;
  SiteHead site{1, "school", std::make_shared<const Rulebook>(settings_from(R"({"max_stay": "40m", "zones": {
      "hall": {"capacity": 9}, "lab": {"parent_id": "hall"}, "gym": {"parent_id": "hall"}, "yard": {}}})")),
                1, kStart};
  std::shared_ptr<LiveState> live = store.live.blank(site)->replace(site, create_in_memory(site, {}));
  std::vector<Event> journal;
};

TYPED_TEST_SUITE(LiveContract, LiveStores);

TYPED_TEST(LiveContract, ARecordAppliesOnlyAtThePositionBeforeIt) {
  const std::vector events{crossings("yard", 0s, 1)};
  EXPECT_FALSE(this->live->apply({2, 3, kStart}, events, nullptr));
  EXPECT_TRUE(this->live->apply({1, 2, kStart}, events, nullptr));
  EXPECT_FALSE(this->live->apply({1, 2, kStart}, events, nullptr));
  EXPECT_EQ(this->live->count("yard"), 1);
  EXPECT_EQ(this->live->occupancy("", kStart).version, 2);
}

TYPED_TEST(LiveContract, EveryOrderOfArrivalGivesOneState) {
  const std::vector events{in("a", "hall", 1min),        in("a", "lab", 2min),
                           out("a", "lab", 3min),        roll_call("gym", 2min, {"b"}),
                           crossings("gym", 1min, 0, 5), crossings("gym", 2min, 3)};
  std::array order{0, 1, 2, 3, 4, 5};
  do {
    this->start_from(create_in_memory(this->site, {}));
    for (const int index : order) this->apply({events[index]}, 10min);
    ASSERT_EQ(this->counts(), (CountsById{{"", 4}, {"hall", 4}, {"gym", 3}}));
  } while (std::ranges::next_permutation(order).found);
}

TYPED_TEST(LiveContract, DeadlinesGoByTheClockAndAreAnnounced) {
  this->apply({in("a", "lab", 0s), crossings("yard", 1min, 2)}, 1min);
  this->apply({in("a", "lab", 30min)}, 30min);
  EXPECT_LE(this->live->quiet_until(), kStart + 61min);
  EXPECT_FALSE(this->live->changes_by(kStart + 61min - 1us));
  EXPECT_TRUE(this->live->changes_by(kStart + 61min));
  EXPECT_EQ(this->live->count("yard"), 2);
  this->apply({}, 61min);
  EXPECT_EQ(this->counts(), (CountsById{{"", 1}, {"hall", 1}, {"lab", 1}}));
  this->apply({}, 90min);
  EXPECT_EQ(this->counts(), CountsById{});
}

TYPED_TEST(LiveContract, AnEventSlightlyAheadCountsAtOnceButItsResetWaits) {
  this->apply({crossings("yard", 28h - 5min, 10), crossings("yard", 28h + 1min, 1)}, 28h - 2min);
  EXPECT_EQ(this->live->count("yard"), 11);
  this->apply({}, 28h);
  EXPECT_EQ(this->live->count("yard"), 1);
}

TYPED_TEST(LiveContract, AnOldEntryWithItsOwnDeadlineDoesNotUndoAnExitLongForgotten) {
  this->apply({out("left", "hall", 2h), roll_call("gym", 2h, {})}, 2h);
  this->apply({}, 100h);
  EXPECT_EQ(this->live->size(), 0);
  this->apply({until(200h, in("left", "lab", 1h)), until(200h, in("cleared", "gym", 1h)),
               until(200h, in("here", "lab", 1h))},
              100h);
  EXPECT_THAT(this->live->people({}).people, ElementsAre(Presence{"here", "lab", kStart + 1h}));
}

TYPED_TEST(LiveContract, ALateEntryStaysEndedAmongThousandsOfEndedSessions) {
  for (int session = 0; session < 3000; ++session)
    this->apply({out("a", "lab", 1s + session * 1s, std::to_string(session))}, 55min);
  const std::string checkpoint = this->checkpoint();
  EXPECT_LT(checkpoint.size(), 10'000);
  this->start_from(restore_in_memory(this->site, checkpoint));
  this->apply({in("a", "lab", 0s, "7"), in("a", "lab", 0s, "2999"), in("a", "lab", 0s, "open")}, 55min);
  std::vector<std::string> open;
  this->live->each_person(std::vector<std::string>{"nobody", "a"}, [&](auto, auto moves, const auto&) {
    each_open_session(moves, [&](auto session) { open.emplace_back(session); });
  });
  EXPECT_THAT(open, ElementsAre("open"));
}

TYPED_TEST(LiveContract, ASensorEventTooOldToTakeMarksTheStateStaleUntilARecount) {
  std::vector<Event> events;
  for (Duration time = 1min; time < 40min; time += 100ms) events.push_back(crossings("yard", time, 1, 1));
  this->apply(events, 40min);
  events.insert(events.begin(), crossings("yard", 0s, 7));
  this->apply({events.front()}, 40min);
  EXPECT_EQ(this->live->sensors_stale_from(), kStart);
  EXPECT_TRUE(this->live->occupancy("", this->now).stale);

  const std::shared_ptr<LiveState> stale = std::exchange(this->live, create_in_memory(this->site, {}));
  this->apply(events, 40min);
  EXPECT_THROW(stale->set_sensors(this->live->sensors()), StoreError);
  this->apply({}, 40min);
  stale->set_sensors(this->live->sensors());
  EXPECT_EQ(stale->count("yard"), 7);
  EXPECT_FALSE(stale->occupancy("", this->now).stale);
}

TYPED_TEST(LiveContract, PeopleComeInPagesEachOnceWithTheirLatestEntryThere) {
  this->apply({in("c", "yard", 1min), in("a", "lab", 1min, "x"), in("a", "yard", 2min, "y"),
               in("b", "hall", 1min), in("b", "gym", 3min)},
              5min);
  const PeoplePage first = this->live->people({.limit = 2});
  EXPECT_THAT(first.people,
              ElementsAre(Presence{"a", "yard", kStart + 2min}, Presence{"b", "gym", kStart + 3min}));
  EXPECT_TRUE(first.more);
  EXPECT_FALSE(this->live->people({.after = "b", .limit = 1}).more);
  EXPECT_THAT(this->live->people({.zone_id = "hall", .person_id = "a"}).people,
              ElementsAre(Presence{"a", "lab", kStart + 1min}));
}

TYPED_TEST(LiveContract, AnUndeclaredZoneDropsOutOfTheListAfterAWholePeriodEmpty) {
  this->apply({in("a", "annex", 23h + 30min)}, 23h + 30min);
  this->apply({}, 24h + 30min);
  this->apply({}, 72h - 1us);
  EXPECT_THAT(this->listed(), ElementsAre("hall", "gym", "lab", "yard", "annex"));
  this->apply({}, 72h);
  EXPECT_THAT(this->listed(), ElementsAre("hall", "gym", "lab", "yard"));
  this->apply({until(50h, in("b", "attic", 0s)), in("c", "cellar", 0s)}, 72h);
  EXPECT_THAT(this->listed(), ElementsAre("hall", "gym", "lab", "yard", "attic"));
  EXPECT_THAT(this->listed("hall"), ElementsAre("hall", "gym", "lab"));
}

TYPED_TEST(LiveContract, ACheckpointKeepsWhatLateEventsNeed) {
  this->apply(
      {out("a", "lab", 5min), in("b", "lab", 5min), roll_call("gym", 5min, {}), total("yard", 5min, 100)},
      5min);
  const std::string checkpoint = this->checkpoint();
  EXPECT_THROW(restore_in_memory(this->site, checkpoint.substr(1)), DamagedData);
  this->start_from(restore_in_memory(this->site, checkpoint));
  EXPECT_EQ(this->live->position(), 2);
  this->journal.clear();
  this->apply({in("a", "lab", 1min), in("c", "gym", 1min), total("yard", 1min, 96)}, 6min);
  EXPECT_EQ(this->counts(), (CountsById{{"", 5}, {"hall", 1}, {"lab", 1}, {"yard", 4}}));
}

TYPED_TEST(LiveContract, AGenerationGoesOnFromAClosingState) {
  Replay replay(this->site.rulebook);
  for (const Event& event : {in("a", "hall", 0s), in("a", "lab", 1min), crossings("yard", 1min, 3)})
    replay.add(event);
  replay.run_until(kStart + 5min);
  this->site.clock = replay.time();
  this->start_from(create_in_memory(this->site, replay.snapshot()));
  this->apply({out("a", "lab", 6min), crossings("yard", 6min, 0, 1)}, 6min);
  EXPECT_EQ(this->counts(), (CountsById{{"", 3}, {"hall", 1}, {"yard", 2}}));
}

TYPED_TEST(LiveContract, AReaderNeverSeesHalfARecord) {
  std::jthread reader([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) ASSERT_EQ(this->live->occupancy("", kStart).count % 2, 0);
  });
  for (int pair = 0; pair < 2000; ++pair)
    this->apply({in("a" + std::to_string(pair), "lab", 0s), in("b" + std::to_string(pair), "yard", 0s)}, 0s);
  EXPECT_EQ(this->live->count(""), 4000);
}

}  // namespace
}  // namespace headcount
