#include "redkit/redkit.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using enum Proxy::Fault;
using WhenDown = RateLimiterOptions::WhenDown;
using Algorithm = RateLimiterOptions::Algorithm;

class PatternFaults : public Faulty {
 protected:
  Client patient = redis.with_timeout(20s);
};

TEST_F(PatternFaults, ABlockedConsumerResumesAndMakesItsGroupAfterAnEmptyRestart) {
  const StreamQueue stream(redis, "stream");
  const ListQueue list(redis, "list");
  std::atomic<int> done = 0;
  const auto work = [&](const std::stop_token& stop, const Queue* queue) {
    queue->work([&](const Job&) { ++done; }, stop);
  };
  const std::jthread stream_worker(work, &stream);
  const std::jthread list_worker(work, &list);
  for (const int total : {2, 4}) {
    ASSERT_EVENTUALLY(server.info("blocked_clients") == "2");
    server.restart();
    server.ask("XADD", "stream", "*", "payload", "job");
    server.ask("LPUSH", "list", "job");
    EXPECT_EVENTUALLY(done == total);
  }
}

TEST_F(PatternFaults, ATakeThatWaitsLongerThanTheTimeoutEndsEmpty) {
  const Client hasty = redis.with_timeout(200ms);
  const int connections = std::stoi(server.info("total_connections_received"));
  auto from_list = in_background([&] { return ListQueue(hasty, "list").take(1, 2s); });
  EXPECT_TRUE(StreamQueue(hasty, "stream").take(1, 2s).empty());
  EXPECT_TRUE(from_list.get().empty());
  // One for each, as no wait was cut short.
  EXPECT_LE(std::stoi(server.info("total_connections_received")), connections + 2);
}

TEST_F(PatternFaults, ATakerIsWokenByAPush) {
  const ListQueue list(patient, "list");
  const StreamQueue stream(patient, "stream");
  auto from_list = in_background([&] { return list.take(1, 30s); });
  auto from_stream = in_background([&] { return stream.take(1, 30s); });
  const auto push_and_count_the_blocked = [&] {
    return direct.pipeline(std::vector{Command("LPUSH", Key("list"), "job"),
                                       Command("XADD", Key("stream"), "*", "payload", "job"),
                                       Command("INFO", "clients")});
  };
  ASSERT_EVENTUALLY(server.info("blocked_clients") == "2");
  EXPECT_TRUE(holds(push_and_count_the_blocked().back().string(), "blocked_clients:0"));
  EXPECT_EQ(from_list.get().size() + from_stream.get().size(), 2);
}

TEST_F(PatternFaults, AJobWhoseDeliveryIsLostComesAgain) {
  const ListQueue list(patient, "list", {.lease = 200ms});
  const StreamQueue stream(patient, "stream", {.lease = 200ms});
  list.push("job");
  stream.push("job");
  for (const Queue* queue : std::initializer_list<const Queue*>{&list, &stream}) {
    proxy.on_request("queue:", drop_reply);
    const Job job = queue->take(1, 30s).at(0);
    EXPECT_EQ(std::tie(job.payload, job.deliveries), std::tuple("job", 2));
  }
}

TEST_F(PatternFaults, AFullServerCanStillBeDrainedAndUnlocked) {
  const ListQueue list(patient, "list");
  const WriteBehindCounters counters(patient, "views");
  list.push("job");
  counters.add("a");
  std::optional<Hold> hold = Lock(patient, "door").try_acquire();
  server.ask("CONFIG", "SET", "maxmemory", 1);
  EXPECT_THROW(list.push("more"), ServerError);
  list.acknowledge(list.take(1, 0s).at(0));
  EXPECT_TRUE(list.take(1, 20ms).empty());
  EXPECT_EQ(list.size().taken, 0);
  EXPECT_EQ(counters.unflushed("a", 0), 1);
  EXPECT_EQ(counters.flush([](const WriteBehindCounters::Batch&) {}), 1);
  EXPECT_TRUE(hold->release());
}

TEST_F(PatternFaults, AFlushCountsOnceWhicheverRequestOfItsIsCutOff) {
  std::int64_t recorded = 0;
  std::int64_t sum = 0;
  const auto store = [&](const WriteBehindCounters::Batch& batch) {
    if (batch.number > recorded) sum += batch.amounts.at("a");
    recorded = std::max(recorded, batch.number);
  };
  int added = 0;
  // A new client sends each script's source, by which the proxy knows the step.
  for (const char* step : {"RENAME", "HSCAN", "UNLINK"}) {
    for (const Proxy::Fault fault : {drop_reply, hold_reply, swallow}) {
      const WriteBehindCounters flusher(Client(proxy.url(), impatient(200ms)), "views");
      WriteBehindCounters(direct, "views").add("a");
      ++added;
      proxy.on_request(step, fault);
      ASSERT_EVENTUALLY(proxy.struck() || (flusher.flush(store), proxy.struck()));
      proxy.restore();
      WriteBehindCounters(direct, "views").flush(store);
      EXPECT_EQ(sum, added) << step;
    }
  }
}

TEST_F(PatternFaults, ARestartBetweenThePartsOfALongReadLosesNothing) {
  const WriteBehindCounters counters(patient, "views");
  const Presence room(patient, "room", {.ttl = 1h});
  for (const std::string& id : numbered("", 5000)) {
    WriteBehindCounters(direct, "views").add(id);
    Presence(direct, "room", {.ttl = 1h}).enter(id);
  }
  const auto with_restart = [&](const char* first_part, const std::function<std::size_t()>& read) {
    proxy.on_request(first_part, hold_reply);
    auto size = in_background(read);
    EXPECT_EVENTUALLY(proxy.struck());
    server.ask("SAVE");
    server.restart();
    proxy.restore();
    return size.get();
  };
  EXPECT_EQ(with_restart("HSCAN",
                         [&] {
                           std::size_t stored = 0;
                           counters.flush([&](const WriteBehindCounters::Batch& batch) {
                             stored += batch.amounts.size();
                           });
                           return stored;
                         }),
            5000);
  EXPECT_EQ(with_restart("presence:room", [&] { return room.members().size(); }), 5000);
}

TEST_F(PatternFaults, ARebuildOfWhichRedisLostAPartIsNotPutInUse) {
  const BloomFilter filter(patient, "ids", {.capacity = 1000});
  EXPECT_FALSE(filter.rebuild([&](const BloomFilter::Add& add) {
    server.ask("SAVE");
    for (const std::string& id : numbered("", 1000)) add(id);
    proxy.cut();
    server.restart();
    proxy.restore();
  }));
  EXPECT_EQ(filter.check("1"), BloomFilter::Answer::not_ready);
}

TEST(Failover, ADeadPrimaryAffectsOnlyItsOwnKeysInLimitersAndCaches) {
  Cluster cluster;
  for (const Server& node : cluster.nodes) node.ask("CONFIG", "SET", "cluster-require-full-coverage", "no");
  const std::string dead = '{' + cluster.key_on(cluster.nodes[0], "k") + '}';
  const std::string alive = '{' + cluster.key_on(cluster.nodes[1], "k") + '}';
  const Client redis(cluster.nodes[1].url(), {.on_warning = [](std::string_view) {}});
  const RateLimiter limiter(redis, "api", {.limit = 1, .period = 1h, .when_down = WhenDown::allow});
  const Cache<int> cache(redis, "rows", {.second_delete = 0s}, [](std::string_view) { return 1; });
  EXPECT_TRUE(limiter.acquire(alive));
  cache.get(alive);
  cluster.nodes[0].kill();

  EXPECT_TRUE(limiter.acquire(dead).degraded);
  EXPECT_FALSE(limiter.acquire(alive));
  EXPECT_EQ(cache.lookup(dead).source, CacheBase::Source::loader);
  EXPECT_EQ(cache.lookup(alive).source, CacheBase::Source::redis);
  EXPECT_FALSE(cache.invalidate(Words{dead, alive}));
  EXPECT_EQ(cache.stats().owed_invalidations, 1);
  EXPECT_EQ(cluster.nodes[1].ask("EXISTS", "cache:rows:" + alive).integer(), 0);
}

TEST_F(PatternFaults, ResentRequestsCountOnce) {
  const RateLimiter sliding(
      redis, "api", {.algorithm = Algorithm::sliding_window, .limit = 2, .period = 1h, .timeout = 20s});
  proxy.on_request("limit:api", drop_reply);
  EXPECT_EQ(sliding.acquire("k", 2).allowed, true);
  EXPECT_TRUE(proxy.struck());

  const SlicedLog log(patient, "log");
  proxy.on_request("log:log", drop_reply);
  log.append("once");
  int records = 0;
  log.read(Time::min(), Time::max(), [&](const SlicedLog::Record&) { return ++records > 0; });
  EXPECT_EQ(records, 1);

  proxy.on_request("presence:room", drop_reply);
  const Presence::Entry entry = Presence(patient, "room", {.limit = 1}).enter("ann");
  EXPECT_EQ(std::tie(entry.admitted, entry.count), std::tuple(true, 1));

  const Leaderboard board(patient, "b");
  proxy.on_request("board:", drop_reply);
  EXPECT_THROW(board.add("ann", 1), OutcomeUnknown);
  EXPECT_EQ(board.standing("ann")->score, 1);
}

TEST_F(PatternFaults, ALimiterFollowsItsPolicyWhileRedisIsDown) {
  const auto limiter = [&](WhenDown policy) {
    return RateLimiter(redis, "api", {.limit = 1000, .when_down = policy, .timeout = 200ms});
  };
  const RateLimiter lenient = limiter(WhenDown::allow);
  proxy.cut();
  EXPECT_THROW(static_cast<void>(limiter(WhenDown::fail).acquire("k")), ConnectionError);
  const RateLimiter::Decision denied = limiter(WhenDown::deny).acquire("k");
  EXPECT_TRUE(!denied.allowed && denied.degraded && denied.retry_after > 0s);
  // If each waited for its timeout, these would outlast the test's.
  for (int request = 0; request < 10'000; ++request) {
    const RateLimiter::Decision allowed = lenient.acquire("k");
    ASSERT_TRUE(allowed.allowed && allowed.degraded);
  }
  proxy.restore();
  EXPECT_EVENTUALLY(!lenient.acquire("k").degraded);
}

TEST_F(PatternFaults, CommonOperationsTakeTheFewestRoundTrips) {
  const Client client(proxy.url(), {.timeout = 20s, .connect_timeout = 20s});
  const auto trips = [&](const std::function<void()>& operation) {
    const int before = proxy.round_trips();
    operation();
    return proxy.round_trips() - before;
  };
  const BloomFilter filter(client, "ids");
  filter.rebuild([](const BloomFilter::Add&) {});
  EXPECT_EQ(trips([&] { filter.check("a"); }), 1);
  for (int algorithm = 0; algorithm < 5; ++algorithm) {
    const RateLimiter limiter(client, "api",
                              {.algorithm = static_cast<Algorithm>(algorithm), .limit = 9, .timeout = 20s});
    EXPECT_EQ(trips([&] { EXPECT_TRUE(limiter.acquire("k")); }), 1);
  }
  const auto lock_and_unlock = [&] { EXPECT_TRUE(Lock(client, "door").acquire(1s).has_value()); };
  // A new client asks once whether the server has just restarted.
  EXPECT_LE(trips(lock_and_unlock), 3);
  EXPECT_EQ(trips(lock_and_unlock), 2);
  const Cache<int> cache(client, "rows", {.local = CacheOptions::Local::all},
                         [](std::string_view) { return 1; });
  ASSERT_EVENTUALLY(cache.lookup("k").source == CacheBase::Source::local);
  EXPECT_EQ(trips([&] { cache.get("k"); }), 0);
}

}  // namespace
}  // namespace redkit::test
