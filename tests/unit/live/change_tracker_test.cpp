#include "live/change_tracker.hpp"

#include <gtest/gtest.h>

#include "server/dice.hpp"

namespace headcount {
namespace {

using Facts = std::set<std::pair<std::string, std::string>>;  ///< A zone, and a person or "" for `occupied`.

/// Applies the changes as a consumer of the feed does, and fails on one that changes nothing.
struct Consumer : ChangeTracker::Listener {
  void changed(const PresenceChange& change) override {
    const std::pair place(change.zone_id, change.person_id);
    EXPECT_TRUE(change.begins() ? places.insert(place).second : places.erase(place) == 1);
    log.push_back(change);
  }

  Facts places;
  std::vector<PresenceChange> log;
};

Facts places_by_replay(const SharedRulebook& rulebook, std::span<const Event> events, Instant now) {
  Replay replay(rulebook);
  for (const Event& event : events) replay.add(event);
  replay.run_until(now + kMoment);
  Facts places;
  for (const std::string& zone : kZones) {
    if (replay.occupancy(zone).count > 0) places.emplace(zone, "");
    for (const Presence& person : replay.people({.zone_id = zone}).people)
      places.emplace(zone, person.person_id);
  }
  return places;
}

TEST(ChangeTracker, WhatItTellsAddsUpToTheReplayWhateverTheOrderOfArrival) {
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    const auto rulebook = std::make_shared<const Rulebook>(dice.settings(false));
    const Instant now = kStart + dice.time();
    std::vector<Event> events = dice.history();
    std::erase_if(events, [&](const Event& event) { return event.from_sensor() || event.timestamp > now; });
    dice.shuffle(events);
    const std::vector<Event> all = events;
    std::size_t arrived = 0;
    const Backlog backlog = [&](Window window, const std::string&, const auto& visit) {
      for (const Event& event : std::span(all).first(arrived)) {
        if (window.contains(event.timestamp)) visit(event);
      }
    };

    Consumer consumer;
    ChangeTracker tracker(consumer);
    tracker.switch_to(std::make_unique<SiteState>(rulebook, Snapshot{}, kStart - 1h), std::nullopt);
    while (arrived < events.size()) {
      const std::span batch = std::span(events).subspan(
          arrived, std::min<std::size_t>(1 + dice.below(20), events.size() - arrived));
      arrived += batch.size();
      tracker.apply(batch, now, backlog);
    }
    tracker.advance_to(now);
    ASSERT_EQ(consumer.places, places_by_replay(rulebook, all, now)) << "seed " << seed;
  }
}

TEST(ChangeTracker, ADeadlineIsAnExpiryAtItsOwnTimeBetweenTheEventsAroundIt) {
  Consumer consumer;
  ChangeTracker tracker(consumer);
  tracker.switch_to(
      std::make_unique<SiteState>(std::make_shared<const Rulebook>(SiteSettings{}), Snapshot{}, kStart),
      std::nullopt);
  std::vector events{in("b", "r", 3min), until(2min, in("a", "r", 1min))};
  tracker.apply(events, kStart + 1h, nullptr);
  using enum PresenceChange::Kind;
  const std::vector<PresenceChange> expected{
      {occupied, kStart + 1min, "r"}, {joined, kStart + 1min, "r", "a"}, {expired, kStart + 2min, "r", "a"},
      {vacated, kStart + 2min, "r"},  {occupied, kStart + 3min, "r"},    {joined, kStart + 3min, "r", "b"}};
  EXPECT_EQ(consumer.log, expected);
}

TEST(SiteState, ForgetsFinishedRoomsAndKeepsThoseInUse) {
  const auto rulebook = std::make_shared<const Rulebook>(
      settings_from(R"({"zones": {"all": {}, "m-*": {"parent_id": "all"}}})"));
  auto state = std::make_unique<SiteState>(rulebook, Snapshot{}, kStart);
  state->advance(kStart, std::vector{in("stays", "m-long", 0s)});
  std::size_t most = 0;
  for (int room = 0; room < 50'000; ++room) {
    const std::string id = "m-" + std::to_string(room);
    const Duration time = room * 100ms;
    state->advance(kStart + time + 1ms, std::vector{roll_call(id, time, {id}), out(id, id, time + 1ms)});
    SiteState::drop_finished_zones(state);
    most = std::max<std::size_t>(most, state->zones().end());
  }
  EXPECT_LT(most, 4'000);
  EXPECT_EQ(state->counts().count(state->zones().find("all").value()), 1);
  EXPECT_EQ(state->counts().count(state->zones().find("m-long").value()), 1);
}

}  // namespace
}  // namespace headcount
