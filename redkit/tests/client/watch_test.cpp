#include "redkit/list_queue.hpp"
#include "redkit/stream_queue.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

RUN_ON_EACH_DEPLOYMENT(Watches);
class WatchFaults : public Faulty {};

std::vector<Command> increment(const Client& redis) {
  return {
      Command("SET", Key("n"), redis.call<std::optional<int>>("GET", Key("n")).value_or(0) + 1).idempotent()};
}

TEST_P(Watches, RivalsWhoReadAndWriteLoseNoUpdate) {
  in_parallel(8, [&](int) {
    const Client own = another_client();
    for (int round = 0; round < 25; ++round) own.watch({Key("n")}, [&] { return increment(own); });
  });
  EXPECT_EQ(redis.call<int>("GET", Key("n")), 200);
}

TEST_P(Watches, OneClientsCallersDoNotSpoilEachOthersTries) {
  std::atomic<int> tries = 0;
  in_parallel(50, [&](int) {
    redis.watch({Key("n")}, [&] {
      ++tries;
      return increment(redis);
    });
  });
  EXPECT_EQ(tries, 50);
}

TEST_F(WatchFaults, AReadThatGetsNoReplyLeavesNoDoubt) {
  proxy.on_request("GET", Proxy::Fault::drop_reply);
  EXPECT_THROW(redis.watch({Key("n")}, [&] { return increment(redis); }), Unavailable);
}

TEST_P(Watches, AKeyThatKeepsChangingEndsInATimeoutWithNothingRun) {
  const auto spoil = [&] {
    redis.call("INCR", Key("{a}watched"));
    return std::vector{Command("SET", Key("{a}result"), 1)};
  };
  EXPECT_THROW(redis.watch({Key("{a}watched")}, spoil, 200ms), Timeout);
  EXPECT_EQ(keys(), Words{"{a}watched"});
}

TEST_P(Watches, AWatchThatWasGivenUpDoesNotSpoilTheNext) {
  EXPECT_TRUE(redis.watch({Key("{n}other")}, [] { return std::vector<Command>(); }).empty());
  int tries = 0;
  redis.watch({Key("n")}, [&] {
    redis.call("INCRBY", Key("{n}other"), ++tries);
    return increment(redis);
  });
  EXPECT_EQ(tries, 1);
}

TEST_P(Watches, AJobIsPushedInTheSameStepAsTheCallersWritesOrNotAtAll) {
  const ListQueue list(redis, "{shop}mail");
  const StreamQueue stream(redis, "{shop}orders");
  int tries = 0;
  redis.watch({Key("{shop}stock")}, [&] {
    if (++tries == 1) redis.call("SET", Key("{shop}stock"), 5);
    const std::string name = std::to_string(tries);
    return std::vector{Command("DECR", Key("{shop}stock")), list.push_command(name),
                       stream.push_command(name, 20ms)};
  });
  EXPECT_EQ(redis.call<int>("GET", Key("{shop}stock")), 4);
  for (const Queue* queue : std::array<const Queue*, 2>{&list, &stream}) {
    EXPECT_EQ(queue->take(10, 10s).at(0).payload, "2");
    EXPECT_TRUE(queue->take(10, 50ms).empty());
  }
}

TEST_F(WatchFaults, AConnectionThatIsLostDuringTheWatchMakesItStartAgain) {
  int tries = 0;
  redis.with_timeout(20s).watch({Key("n")}, [&] {
    std::vector<Command> commands = increment(direct);
    if (++tries == 1) {
      server.ask("CLIENT", "KILL", "TYPE", "normal");
      server.ask("SET", "n", 10);
      std::this_thread::sleep_for(100ms);
    }
    return commands;
  });
  EXPECT_EQ(server.ask("GET", "n").integer(), 11);
}

TEST_F(WatchFaults, ATransactionWhoseReplyIsLostIsNeverRunAgain) {
  proxy.on_request("EXEC", Proxy::Fault::drop_reply);
  EXPECT_THROW(redis.watch({Key("n")}, [&] { return increment(direct); }), OutcomeUnknown);
  EXPECT_EQ(server.ask("GET", "n").integer(), 1);
}

}  // namespace
}  // namespace redkit::test
