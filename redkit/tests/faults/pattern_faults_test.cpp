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
  auto from_list = in_background([&] { return ListQueue(hasty, "list").take(1, 2s); });
  EXPECT_TRUE(StreamQueue(hasty, "stream").take(1, 2s).empty());
  EXPECT_TRUE(from_list.get().empty());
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
  for (int algorithm = 0; algorithm < 4; ++algorithm) {
    const RateLimiter limiter(client, "api",
                              {.algorithm = static_cast<Algorithm>(algorithm), .limit = 9, .timeout = 20s});
    EXPECT_EQ(trips([&] { EXPECT_TRUE(limiter.acquire("k")); }), 1);
  }
  EXPECT_EQ(trips([&] { EXPECT_TRUE(Lock(client, "door").acquire(1s)); }), 2);
  const Cache<int> cache(client, "rows", {.local = CacheOptions::Local::all},
                         [](std::string_view) { return 1; });
  ASSERT_EVENTUALLY(cache.lookup("k").source == CacheBase::Source::local);
  EXPECT_EQ(trips([&] { cache.get("k"); }), 0);
}

}  // namespace
}  // namespace redkit::test
