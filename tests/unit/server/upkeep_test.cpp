// History, reconciliation and the jobs that run them.

#include <gtest/gtest.h>

#include "history/moments.hpp"
#include "jobs/reconcile.hpp"
#include "jobs/site_upkeep.hpp"
#include "rig/process.hpp"
#include "server/node.hpp"

namespace headcount {
namespace {

using redkit::test::eventually;

/// Gives live state events that the journal never had.
void damage(Node& node, const std::vector<Event>& events) {
  node.writer().run(node.site(), [&](SiteWriter&) {
    const Position position = node.live().position();
    node.live().apply({position, position, node.now()}, events, nullptr);
  });
}

struct RunningJobs {
  explicit RunningJobs(Node& node) : upkeep(node.sites(), node.writer()) { upkeep.schedule_on(scheduler); }

  SiteUpkeep upkeep;
  Scheduler scheduler;
};

std::vector<Event> ten_days_of_visits() {
  std::vector<Event> events;
  for (Duration day{}; day < 240h; day += 24h) {
    for (int person = 0; person < 20; ++person) {
      events.push_back(in(std::to_string(person), "r", day + 8h + person * 10min));
      events.push_back(out(std::to_string(person), "r", day + 16h + person * 10min));
    }
  }
  return events;
}

TEST(Reconciliation, ReportsExactlyTheDamageAndRepairsItWhileEventsKeepArriving) {
  Node node({}, kStart + 10h);
  node.send(
      {in("lost", "lab", 1h), in("moved", "lab", 1h), in("sound", "lab", 1h), crossings("shop", 5h, 10)});
  damage(node,
         {out("lost", "lab", 2h), in("moved", "gym", 2h), in("ghost", "gym", 2h), crossings("shop", 6h, 4)});

  std::atomic<std::int64_t> arrived = 0;
  std::jthread traffic([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); ++arrived)
      node.send({in(std::to_string(arrived), "street", 9h), with_seq(arrived, crossings("gate", 9h, 1))});
  });
  ASSERT_TRUE(eventually([&] { return arrived > 20; }));
  const Reconciliation run = reconcile(node.writer(), node.site(), {});
  for (int again = 0; again < 20; ++again) EXPECT_EQ(reconcile(node.writer(), node.site(), {}).difference, 0);
  traffic = {};

  EXPECT_EQ(run.difference, 3 + 4);
  EXPECT_EQ(run.people, (std::vector<std::string>{"ghost", "lost", "moved"}));
  std::map<std::string, std::int64_t> too_many;
  for (const Reconciliation::Zone& zone : run.zones) too_many[zone.zone_id] = zone.live - zone.recount;
  EXPECT_EQ(too_many, (CountsById{{"", 4}, {"gym", 2}, {"lab", -2}, {"shop", 4}}));
  EXPECT_EQ(
      node.counts(),
      (CountsById{{"", 13 + 2 * arrived}, {"lab", 3}, {"shop", 10}, {"street", arrived}, {"gate", arrived}}));
  EXPECT_EQ(node.stores().reconciliations.list(node.site().key(), {}).back(), run);
}

TEST(Reconciliation, RunsAtTheSitesOwnNightAndARepairOutlivesACrash) {
  Node node(settings_from(R"({"timezone": "Asia/Shanghai"})"), kStart + 18h);  // 02:00 there.
  node.send({in("a", "r", 17h)});
  damage(node, {in("ghost", "r", 17h)});
  const auto runs = [&] { return node.stores().reconciliations.list(node.site().key(), {}); };
  {
    const RunningJobs jobs(node);
    ASSERT_TRUE(eventually([&] { return node.past().stored_until() > kMinTime; }));
    EXPECT_TRUE(runs().empty());
    node.let_time_pass(kStart + 19h);
    ASSERT_TRUE(eventually([&] { return !runs().empty(); }));
    const auto saved = [&] {
      return restore_in_memory(node.site().state()->head, node.stores().checkpoints.load(node.site().key()))
          ->count("r");
    };
    EXPECT_TRUE(eventually([&] { return saved() == 1; }));
  }
  ASSERT_EQ(runs().size(), 1);
  EXPECT_TRUE(runs().front().scheduled);
  EXPECT_EQ(runs().front().difference, 1);
}

TEST(Reconciliation, ARepairVoidsTheCheckpointOfTheFaultyState) {
  Node node({}, kStart + 1h);
  damage(node, {in("ghost", "r", 0s)});
  node.save_checkpoint();
  EXPECT_EQ(reconcile(node.writer(), node.site(), {}).difference, 1);
  node.restart();
  EXPECT_EQ(node.counts(), CountsById{});
}

TEST(Reconciliation, ARunThatFellDueDuringDowntimeIsMadeUpFor) {
  Node node({}, kStart + 1h);
  node.send({in("a", "r", 0s)});
  node.restart_at(kStart + 8h);
  const RunningJobs jobs(node);
  EXPECT_TRUE(eventually([&] { return !node.stores().reconciliations.list(node.site().key(), {}).empty(); }));
}

TEST(History, QueriesOverWholeHoursDaysAndPeriodsReadNoEvents) {
  Node node(settings_from(R"({"periods": ["04:30"]})"), kStart + 300h, {.events = 15});
  node.send(ten_days_of_visits());
  node.roll_up();
  node.journal().events_read = 0;
  using enum Step::Unit;
  for (const Step::Unit unit : {hour, day, period, week, all}) {
    std::int64_t entries = 0;
    for (const Bucket& bucket : node.stats({"r"}, {kStart, kStart + 240h}, {unit}).buckets)
      entries += bucket.figures.entries;
    EXPECT_EQ(entries, 200);
  }
  EXPECT_EQ(node.journal().events_read, 0);
}

TEST(History, ALateEventRecountsOnlyUntilAClosingStateComesOutUnchanged) {
  Node node({}, kStart + 300h);
  node.send(ten_days_of_visits());
  node.roll_up();
  node.send({in("late", "r", 24h + 23h)});  // It runs out the next afternoon.
  EXPECT_FALSE([&] {
    HistoryReader past = node.past();
    return is_archived(past, {kStart + 24h, kStart + 48h});
  }());
  node.journal().events_read = 0;
  node.roll_up();
  EXPECT_EQ(node.journal().events_read, 40 + 1 + 40);

  HistoryReader past = node.past();
  EXPECT_TRUE(is_archived(past, {kStart + 24h, kStart + 48h}));
  EXPECT_EQ(node.stats({"r"}, {kStart + 48h, kStart + 72h}, {}).buckets.front().figures.expired, 1);
}

TEST(History, PeriodsAreArchivedAcrossDowntimeAndAClockChange) {
  const Duration spring = 26 * 24h + 23h;  // Midnight in Berlin, before its 23-hour day.
  Node node(settings_from(R"({"timezone": "Europe/Berlin"})"), kStart + spring + 1h);
  node.send({until(spring + 60h, in("a", "r", spring))});
  node.restart_at(kStart + spring + 100h);
  const RunningJobs jobs(node);
  const Window short_day{kStart + spring, kStart + spring + 23h};
  ASSERT_TRUE(eventually([&] {
    HistoryReader past = node.past();
    return is_archived(past, short_day) && is_archived(past, {short_day.to + 24h, short_day.to + 48h});
  }));
  const std::vector<Bucket> periods = node.stats({}, {short_day.from, kNever}, {}).buckets;
  EXPECT_EQ(periods.at(0).window, short_day);
  EXPECT_EQ(periods.at(0).average(), 1);
  EXPECT_EQ(periods.at(2).figures.expired, 1);
}

TEST(History, WhatIsDamagedIsNeverBelievedAndIsStoredAgain) {
  for (const char* damage : {"UPDATE closings SET people = CAST(replace(people, 'guest', 'ghost') AS BLOB)",
                             "UPDATE closings SET sensors = x''", "UPDATE rollups SET figures = x'00'"}) {
    Node node({}, kStart + 100h);
    node.send({until(200h, in("guest", "r", 1h))});
    node.roll_up();
    node.database().write(sql::Database::Commit::lazy, [&](sql::Connection& db) { db.script(damage); });
    node.restart();
    EXPECT_EQ(node.live().people({}).people.at(0).person_id, "guest") << damage;
    const Window day{kStart + 24h, kStart + 48h};
    EXPECT_TRUE(eventually([&] {
      try {
        node.roll_up();
        return node.stats({"r"}, day, {}).buckets.at(0).average() == 1;
      } catch (const HistoryDropped&) {
        return false;
      }
    })) << damage;
  }
}

TEST(History, APastMomentListsTheSameZonesBeforeAndAfterARollup) {
  Node node({}, kStart + 300h);
  node.send({in("a", "long ago", 0s), in("a", "yesterday", 220h), out("a", "yesterday", 221h),
             in("a", "later", 260h)});
  for (int round = 0; round < 2; ++round, node.roll_up()) {
    HistoryReader past = node.past();
    EXPECT_EQ(occupancy_at(past, "", kStart + 250h).zones, (std::vector<ZoneCount>{{"yesterday"}}));
  }
}

TEST(History, AnEventFromLongAgoCostsNoSliceForEachEmptyDaySince) {
  Node node({}, kStart);
  node.send({in("a", "r", -50 * 365 * 24h)});
  node.roll_up();
  EXPECT_LE(node.past().history().slices({}).size(), 4);
}

TEST(History, SaysPendingWhileTooMuchIsNotRolledUp) {
  Node node({}, kStart + 48h);
  std::vector<Event> events;
  for (Duration time{}; time < 60'000s; time += 1s) events.push_back(crossings("r", time, 1));
  for (int seq = 0; seq < 9; ++seq) {
    for (Event& event : events) event.seq = seq;
    node.send(events);
  }
  const Window day{kStart, kStart + 24h};
  EXPECT_TRUE(node.stats({"r"}, day, {}).pending);
  node.roll_up();
  const Stats stats = node.stats({"r"}, day, {});
  EXPECT_FALSE(stats.pending);
  EXPECT_EQ(stats.buckets.front().figures.sensor_in, 540'000);
}

}  // namespace
}  // namespace headcount
