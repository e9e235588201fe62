#include "redkit/counter.hpp"
#include "redkit/distinct.hpp"
#include "redkit/presence.hpp"
#include "redkit/write_behind.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

RUN_ON_EACH_DEPLOYMENT(Counters);

TEST_P(Counters, ACounterHoldsAllOf64Bits) {
  const Counter counter(redis, all_bytes());
  EXPECT_EQ(counter.get(), 0);
  EXPECT_TRUE(counter.compare_and_set(0, INT64_MAX - 1));
  EXPECT_FALSE(counter.compare_and_set(INT64_MAX - 2, 0));
  EXPECT_EQ(counter.add(), INT64_MAX);
  EXPECT_THROW(counter.add(), ServerError);
  counter.set(-5);
  EXPECT_EQ(counter.add(-1), -6);
}

TEST_P(Counters, AWindowedCounterHasAKeyForEachPeriodAndNoneIsImmortal) {
  const Time now = redis.now();
  const WindowedCounter hours(redis, "hits", {.length = 1h, .keep = 2h, .origin = now - 10min});
  EXPECT_EQ(hours.add(INT64_MAX - 9), INT64_MAX - 9);
  EXPECT_EQ(hours.add_at(now - 11min, 2), 2);
  EXPECT_EQ(hours.add_at(now - 69min, 3), 5);
  EXPECT_EQ(hours.add_at(now - 4h, 7), 0);
  EXPECT_EQ(hours.get(), INT64_MAX - 9);
  EXPECT_EQ(hours.get_at(now - 30min), 5);
  EXPECT_EQ(hours.sum(now - 5h, now - 11min), 5);
  EXPECT_EQ(hours.sum(now - 5h, now), INT64_MAX - 4);
  ASSERT_EQ(keys().size(), 2);
  for (const std::string& key : keys()) EXPECT_GT(redis.call("TTL", Key(key)).integer(), 3600);
  EXPECT_BAD_OPTION("to", hours.sum(Time{}, now));
}

TEST_P(Counters, AShardedCounterSumsItsShards) {
  const ShardedCounter counter(redis, "{hits}", 8);
  in_parallel(4, [&](int) {
    for (int round = 0; round < 100; ++round) counter.add(2);
  });
  EXPECT_EQ(counter.get(), 800);
  EXPECT_EQ(keys().size(), 8);
  EXPECT_BAD_OPTION("shards", ShardedCounter(redis, "c", 0));
}

RUN_ON_EACH_DEPLOYMENT(WriteBehind);

struct Database {
  void operator()(const WriteBehindCounters::Batch& batch) {
    if (batch.number <= recorded) return;
    recorded = batch.number;
    for (const auto& [counter, amount] : batch.amounts) sums[counter] += amount;
  }

  std::int64_t recorded = 0;
  WriteBehindCounters::Amounts sums;
};

TEST_P(WriteBehind, FlushersThatRaceAndDieNeitherLoseNorDouble) {
  for (const char* where : {"before", "after", "after", "before"})
    EXPECT_NE(Process(peer("flush", {where})).wait(), 0);
  EXPECT_EQ(sum_of_peers(3, "flush"), 300);
  EXPECT_EQ(redis.call("HGET", Key("database"), "views").integer(), 304);
}

TEST_P(WriteBehind, TheDatabaseAndWhatIsUnflushedAlwaysMakeTheTotal) {
  const WriteBehindCounters counters(redis, "{views");
  Database database;
  const auto total = [&] { return database.sums["a"] + counters.unflushed("a", database.recorded); };
  counters.add("a", 4);
  WriteBehindCounters::Amounts many{{"a", 1}};
  for (const std::string& counter : numbered(all_bytes(), 2500)) many[counter] = -1;
  counters.add_all(many);
  counters.add_all({});
  const auto fail_after_commit = [&](const WriteBehindCounters::Batch& batch) {
    counters.add("a", 2);
    EXPECT_EQ(total(), 7);
    database(batch);
    throw std::runtime_error("the commit's reply was lost");
  };
  EXPECT_THROW(counters.flush(fail_after_commit), std::runtime_error);
  EXPECT_EQ(total(), 7);
  EXPECT_EQ(counters.flush(std::ref(database)), 2);
  EXPECT_EQ(counters.flush(std::ref(database)), 0);
  EXPECT_EQ(std::pair(database.sums["a"], database.sums.size()), std::pair(7L, 2501UL));
}

TEST_P(WriteBehind, BatchesStillCountAfterRedisHasLostItsKeysAndTheLastIsFlushedAtTheStop) {
  const WriteBehindCounters counters(redis, "views");
  Database database;
  counters.add("a");
  counters.flush(std::ref(database));
  for (const std::string& key : keys()) redis.call("DEL", Key(key));
  {
    const std::jthread flusher(
        [&](const std::stop_token& stop) { counters.flush_every(1h, std::ref(database), stop); });
    counters.add("a");
  }
  EXPECT_EQ(database.sums["a"], 2);
}

TEST_P(WriteBehind, NoBatchGoesToTheDatabaseBeforeTheReplicasHaveIt) {
  const WriteBehindCounters counters(redis, "views", {.replicas = 2});
  Database database;
  counters.add("a");
  EXPECT_THROW(counters.flush(std::ref(database)), NotReplicated);
  EXPECT_EQ(database.recorded, 0);
}

RUN_ON_EACH_DEPLOYMENT(Distinct);
using Kind = DistinctOptions::Kind;

TEST_P(Distinct, EachKindCountsBucketsAndTheirUnion) {
  for (const Kind kind : {Kind::set, Kind::bitmap, Kind::hyperloglog}) {
    const DistinctCounter visitors(redis, "}visitors", {.kind = kind, .ttl = 1h});
    visitors.add("{mon}", numbered("", 20'000));
    visitors.add("tue", numbered("", 20'000, 10'000));
    visitors.add("tue", "10000");
    // Three standard errors.
    const double error = kind == Kind::hyperloglog ? 3 * 0.0081 : 0;
    EXPECT_NEAR(visitors.count("tue"), 20'000, 20'000 * error);
    EXPECT_NEAR(visitors.count_union(Words{"{mon}", "tue", "none"}), 30'000, 30'000 * error);
    if (kind != Kind::hyperloglog) {
      EXPECT_TRUE(visitors.contains("tue", "10000") && !visitors.contains("tue", "9999"));
    }
    visitors.clear("tue");
    EXPECT_EQ(visitors.count("tue"), 0);
  }
  ASSERT_EQ(keys().size(), 3);
  for (const std::string& key : keys()) EXPECT_GT(redis.call("TTL", Key(key)).integer(), 3000);
}

TEST_P(Distinct, ABitmapRefusesIdsThatItWouldConfuseOrThatAreHuge) {
  const DistinctCounter visitors(redis, "v", {.kind = Kind::bitmap, .max_id = 1000});
  for (const char* id : {"007", "-1", "1001", "4294967296", "ann", "", "1 "})
    EXPECT_BAD_OPTION("id", visitors.add("b", Words{"1", id}));
  EXPECT_EQ(visitors.count("b"), 0);
}

TEST_P(Distinct, ASketchIsArchivedAndMergedBack) {
  const DistinctCounter visitors(redis, "v", {.kind = Kind::hyperloglog});
  visitors.add("old", Words{"a", all_bytes()});
  visitors.add("new", Words{"a", "c"});
  visitors.merge_sketch("new", visitors.sketch("old"));
  visitors.merge_sketch("new", visitors.sketch("none"));
  EXPECT_THROW(visitors.merge_sketch("new", "no sketch"), ServerError);
  EXPECT_EQ(visitors.count("new"), 3);
  EXPECT_EQ(keys().size(), 2);
  EXPECT_BAD_OPTION("kind", visitors.contains("new", "a"));
}

RUN_ON_EACH_DEPLOYMENT(Presences);

TEST_P(Presences, RepeatsChangeNothing) {
  const Presence room(redis, "room", {.limit = 2});
  EXPECT_TRUE(room.enter(all_bytes()).is_new);
  EXPECT_EQ(room.enter("bob").count, 2);
  const Presence::Entry again = room.enter("bob");
  EXPECT_EQ(std::tie(again.admitted, again.is_new, again.count), std::tuple(true, false, 2));
  EXPECT_FALSE(room.enter("eve").admitted);
  EXPECT_FALSE(room.heartbeat("eve"));
  room.leave("bob");
  room.leave("bob");
  EXPECT_FALSE(room.heartbeat("bob"));
  EXPECT_EQ(room.count(), 1);
  EXPECT_EQ(room.members().at(0).id, all_bytes());
  EXPECT_BAD_OPTION("limit", Presence(redis, "room", {.limit = -1}));
}

TEST_P(Presences, WhoeverFallsSilentLeavesTheCountTheListAndTheLimit) {
  const Presence lasting(redis, "room", {.ttl = 1h, .limit = 2});
  const Presence brief(redis, "room", {.ttl = 1500ms});
  brief.enter("steady");
  EXPECT_TRUE(lasting.heartbeat("steady"));
  for (const std::string& id : numbered("p", 1200)) brief.enter(id);
  EXPECT_FALSE(lasting.enter("late").admitted);
  ASSERT_EVENTUALLY(lasting.count() == 1);
  EXPECT_FALSE(lasting.contains("p1199") || lasting.heartbeat("p1199"));
  EXPECT_EQ(lasting.members().size(), 1);
  for (int round = 0; round < 3; ++round) EXPECT_EQ(lasting.enter("late").count, 2);
  EXPECT_EQ(redis.call("ZCARD", Key("presence:room")).integer(), 2);
  EXPECT_GT(redis.call("TTL", Key("presence:room")).integer(), 3000);
}

TEST_P(Presences, TheLimitHoldsAcrossProcesses) {
  EXPECT_EQ(sum_of_peers(3, "enter"), 50);
  EXPECT_EQ(Presence(redis, "shared").members().size(), 50);
}

}  // namespace
}  // namespace redkit::test
