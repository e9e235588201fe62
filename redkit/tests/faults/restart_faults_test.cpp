#include <set>

#include "redkit/redkit.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using Answer = BloomFilter::Answer;

class RestartFaults : public Faulty {
 protected:
  RestartFaults() : Faulty(20s) {}

  void crash_and_restart() {
    server.kill();
    server.restart();
  }
};

TEST_F(RestartFaults, ABloomFilterFromASnapshotIsNotReadyUntilItIsRebuilt) {
  const BloomFilter filter(direct, "ids");
  const auto source = [](const BloomFilter::Add& add) { add("old"); };
  ASSERT_TRUE(filter.rebuild(source));
  server.ask("SAVE");
  filter.add("new");
  crash_and_restart();
  EXPECT_EQ(filter.check("new"), Answer::not_ready);
  EXPECT_FALSE(filter.fill());
  ASSERT_TRUE(filter.rebuild(source));
  EXPECT_EQ(filter.check("old"), Answer::maybe);
  EXPECT_EQ(filter.check("new"), Answer::absent);
}

TEST_F(RestartFaults, ARebuildThatARestartInterruptsFails) {
  const BloomFilter filter(direct, "ids");
  EXPECT_FALSE(filter.rebuild([&](const BloomFilter::Add&) {
    server.ask("SAVE");
    filter.add("new");
    crash_and_restart();
  }));
  EXPECT_EQ(filter.check("new"), Answer::not_ready);
}

TEST_F(RestartFaults, ABloomFilterWhoseHeaderNamesNoRunStillAnswersUntilTheNextRestart) {
  const BloomFilter filter(direct, "ids");
  ASSERT_TRUE(filter.rebuild([](const BloomFilter::Add& add) { add("old"); }));
  server.ask("SETRANGE", "bloom:{ids}", 58, "      ");
  EXPECT_EQ(filter.check("old"), Answer::maybe);
  EXPECT_EQ(filter.check("new"), Answer::absent);
  server.ask("SAVE");
  crash_and_restart();
  EXPECT_EQ(filter.check("new"), Answer::not_ready);
}

TEST_F(RestartFaults, AHolderHearsOfItsLossBeforeARivalWhoWaitedBegins) {
  const Attempt first = Lock(direct, "door").try_acquire();
  auto rival = in_background([&] {
    const Attempt second = Lock(Client(server.url()), "door", {.poll = 5ms}).acquire(20s);
    return second && !first->held();
  });
  ASSERT_EVENTUALLY(server.ask("HEXISTS", "lock:door", "awaited").integer() == 1);
  crash_and_restart();
  EXPECT_TRUE(rival.get());
  EXPECT_TRUE(first->lost().stop_requested());
}

TEST_F(RestartFaults, AHolderHearsOfItsLossBeforeANewProcessBegins) {
  server.ask("SET", "any", 1);
  server.ask("SAVE");
  const Attempt first = Semaphore(direct, "door", 1).try_acquire();
  server.kill();
  // By now the holder's tries are as far apart as they get.
  std::this_thread::sleep_for(600ms);
  server.restart();
  const Attempt second = Semaphore(Client(server.url()), "door", 1).try_acquire();
  ASSERT_TRUE(second);
  EXPECT_FALSE(first->held());
}

TEST_F(RestartFaults, AHoldThatTheSnapshotHasGoesOn) {
  Attempt hold = Lock(direct, "door").try_acquire();
  server.ask("SAVE");
  crash_and_restart();
  EXPECT_FALSE(Lock(direct, "door").acquire(600ms).has_value());
  EXPECT_TRUE(hold->release());
}

TEST_F(RestartFaults, AScanStartsOverOnAServerThatHasRestarted) {
  for (const std::string& key : numbered("k", 3000)) direct.call_async(Command("SET", key, 1));
  direct.call("SAVE");
  std::set<std::string> found;
  for (const std::string& key : direct.scan()) {
    if (found.insert(key).second && found.size() == 1200) crash_and_restart();
  }
  EXPECT_EQ(found.size(), 3000U);
}

class StallFaults : public Faulty {};

TEST_F(StallFaults, AnOrderThatNeverRanIsNotRefusedAfterAStall) {
  const IdempotencyGuard guard(direct, "orders");
  const std::vector<std::function<void()>> first_steps{
      [&] { static_cast<void>(Lock(redis, "door").try_acquire()); },
      [&] { static_cast<void>(Semaphore(redis, "door", 1).try_acquire()); },
      [&] { static_cast<void>(RateLimiter(redis, "api", {.limit = 5, .burst = 5}).acquire("k")); },
      [&] { Counter(redis, "stock").get(); }};
  int order = 0;
  for (const std::function<void()>& step : first_steps) {
    const std::string key = std::to_string(++order);
    const auto operation = [&] {
      step();
      return "sold";
    };
    redis.with_timeout(20s).call(Command("PING").idempotent());
    proxy.blackhole();
    EXPECT_THROW(static_cast<void>(guard.run(key, operation)), Unavailable);
    proxy.restore();
    EXPECT_EQ(guard.run(key, [] { return "sold"; }).status, IdempotencyGuard::Status::ran);
  }
}

TEST_F(StallFaults, ALimiterOnAFullServerIsUnavailable) {
  server.ask("CONFIG", "SET", "maxmemory", 1);
  for (int algorithm = 0; algorithm < 5; ++algorithm) {
    for (const int limit : {5, 5000}) {
      const RateLimiter limiter(
          direct, "api",
          {.algorithm = static_cast<RateLimiterOptions::Algorithm>(algorithm), .limit = limit});
      EXPECT_THROW(static_cast<void>(limiter.acquire("k")), Unavailable);
    }
  }
}

}  // namespace
}  // namespace redkit::test
