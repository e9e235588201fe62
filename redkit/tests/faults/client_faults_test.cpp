#include "redkit/counter.hpp"
#include "redkit/leaderboard.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using enum Proxy::Fault;
using ClientFaults = Faulty;

TEST_F(ClientFaults, AnIncrementWhoseReplyIsDroppedCountsOnceAndIsUnknown) {
  proxy.on_request("INCRBY", drop_reply);
  EXPECT_THROW(Counter(redis.with_timeout(20s), "n").add(), OutcomeUnknown);
  EXPECT_EQ(Counter(redis.with_timeout(20s), "n").get(), 1);
}

TEST_F(ClientFaults, WhatIsMarkedIdempotentIsSentAgain) {
  proxy.on_request("INCR", drop_reply);
  EXPECT_EQ(redis.call(Command("INCR", Key("n")).idempotent(), 20s).integer(), 2);
}

TEST_F(ClientFaults, ALateReplyGoesToNobodyElse) {
  const Client patient(proxy.url(), {.connect_timeout = 20s});
  patient.call("PING");
  proxy.on_request("late", hold_reply);
  EXPECT_THROW(patient.call(Command("ECHO", "late"), 100ms), OutcomeUnknown);
  auto next = patient.call_async(Command("ECHO", "next"), 20s);
  proxy.restore();
  EXPECT_EQ(next.get().string(), "next");
}

TEST_F(ClientFaults, ASilentConnectionIsReplaced) {
  proxy.on_request("stuck", hold_request);
  EXPECT_THROW(redis.call("ECHO", "stuck"), OutcomeUnknown);
  EXPECT_EQ(redis.call(Command("ECHO", "next").idempotent(), 20s).string(), "next");
}

TEST_F(ClientFaults, ASlowCommandWithTimeLeftKeepsItsConnection) {
  EXPECT_EQ(redis.call(Command("DEBUG", "SLEEP", 1.2), 20s).string(), "OK");
}

TEST_F(ClientFaults, AConnectionThatClosedWhileIdleCostsNoCall) {
  for (int round = 1; round <= 20; ++round) {
    ASSERT_EQ(direct.call("INCR", Key("n")).integer(), round);
    server.ask("CLIENT", "KILL", "TYPE", "normal");
  }
}

TEST_F(ClientFaults, ABlockedReadOutlastsTheTimeoutAndEndsEmpty) {
  const Client hasty = redis.with_timeout(200ms);
  auto pop = hasty.call_async(Command("BLPOP", Key("list"), 2));
  EXPECT_TRUE(hasty.call("XREAD", "BLOCK", 2000, "STREAMS", Key("stream"), "$").is_nil());
  EXPECT_TRUE(pop.get().is_nil());
}

TEST_F(ClientFaults, ABusyServerIsWaitedFor) {
  server.ask("CONFIG", "SET", "busy-reply-threshold", 10);
  const Client other(server.url());
  direct.call("PING");
  auto endless = other.call_async(Command(Script("while true do end")), 30s);
  ASSERT_EVENTUALLY(holds(direct.pipeline(std::vector{Command("PING")}, 100ms)[0].failure(), "BUSY"));
  auto counted = direct.call_async(Command("INCR", Key("n")), 30s);
  server.ask("SCRIPT", "KILL");
  EXPECT_EQ(counted.get().integer(), 1);
  EXPECT_THROW(endless.get(), ServerError);
}

TEST_F(ClientFaults, PastMaxPendingCallsAreRefusedAtOnce) {
  const Client bounded(proxy.url(), {.timeout = 20s, .connect_timeout = 20s, .max_pending = 2});
  proxy.on_request("first", hold_reply);
  auto first = bounded.call_async(Command("ECHO", "first"));
  auto second = bounded.call_async(Command("ECHO", "second"));
  EXPECT_THROW(bounded.call("INCR", Key("n")), Unavailable);
  ASSERT_EVENTUALLY(proxy.struck());
  proxy.restore();
  EXPECT_EQ(first.get().string() + second.get().string(), "firstsecond");
  EXPECT_EQ(bounded.call("INCR", Key("n")).integer(), 1);
}

TEST_F(ClientFaults, ASubscriptionComesBackAndTellsOfTheGap) {
  std::atomic<int> messages = 0;
  std::atomic<int> gaps = 0;
  const auto hear = [&](const Message&) {
    ++messages;
    throw std::runtime_error("careless");
  };
  const Subscription news = redis.with_timeout(20s).subscribe("news", {hear, [&] { ++gaps; }});
  for (const bool silently : {false, true}) {
    const int gaps_before = gaps;
    const int messages_before = messages;
    const std::string connections = server.info("total_connections_received");
    silently ? proxy.blackhole() : proxy.cut();
    ASSERT_EVENTUALLY(!silently || server.info("total_connections_received") != connections);
    proxy.restore();
    ASSERT_EVENTUALLY(gaps > gaps_before);
    direct.publish("news", "again");
    EXPECT_EVENTUALLY(messages == messages_before + 1);
  }
  EXPECT_EVENTUALLY(holds(warnings().at(0), "careless"));
}

TEST(Failover, FlushedScriptsAndAPromotedReplicaCauseNoErrorAndOneEffect) {
  const SentinelGroup group;
  const Client redis(group.url(), {.timeout = 30s});
  const Script add("return redis.call('INCR', KEYS[1])");
  int added = 0;
  const auto add_some = [&] {
    const int replicas = added < 20 ? 1 : 0;
    for (int round = 0; round < 5; ++round)
      ASSERT_EQ(redis.call(Command(add, Key("n")).replicated(replicas, 20s)).integer(), ++added);
  };
  for (int flushes = 0; flushes < 4; ++flushes) {
    add_some();
    group.primary.ask("SCRIPT", "FLUSH");
  }
  group.fail_over();
  ASSERT_EVENTUALLY(redis.primaries() == std::vector{group.replica.address()});
  add_some();
  group.replica.ask("SCRIPT", "FLUSH");
  add_some();
  EXPECT_EQ(group.replica.ask("GET", "n").integer(), 30);
}

TEST(Failover, ScriptsThatAreFlushedUnderLoadEachRunOnce) {
  const Server server;
  const Leaderboard board(Client(server.url(), {.timeout = 30s}), "b");
  std::jthread flusher([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) server.ask("SCRIPT", "FLUSH");
  });
  in_parallel(4, [&](int) {
    for (int round = 0; round < 200; ++round) board.add("ann", 1);
  });
  EXPECT_EQ(board.standing("ann")->score, 800);
}

TEST(Failover, WritesFollowTheNewPrimaryWhenTheOldOneThaws) {
  const SentinelGroup group(1s);
  const Client busy(group.url(), {.timeout = 30s});
  // Only the Sentinel's announcement can tell this one.
  const Client idle(group.url(), {.timeout = 30s, .heartbeat = 1h});
  idle.call("PING");
  busy.call("PING");
  std::atomic<int> heard = 0;
  const Subscription news = busy.subscribe("news", {[&](const Message&) { ++heard; }});

  group.primary.freeze();
  busy.call(Command("SET", Key("during"), 1).idempotent());
  ASSERT_EVENTUALLY(group.replica.ask("CLIENT", "LIST").string().find("name=redkit") != std::string::npos &&
                    group.announced_port() == group.replica.port());
  std::this_thread::sleep_for(500ms);
  group.primary.thaw();
  idle.call("SET", Key("idle"), 1);
  busy.call("SET", Key("busy"), 1);
  EXPECT_EQ(group.replica.ask("EXISTS", "during", "idle", "busy").integer(), 3);
  EXPECT_EVENTUALLY(group.replica.ask("PUBLISH", "news", "").integer() > 0 && heard > 0);
}

TEST(Failover, AServerThatTurnsReadOnlyIsLeftForTheOneThatItsNameNowMeans) {
  const Pair pair;
  const Client redis(pair.replica.url());
  EXPECT_THROW(redis.call(Command("INCR", Key("n")), 300ms), Unavailable);
  auto counted = redis.call_async(Command("INCR", Key("n")), 30s);
  pair.replica.ask("REPLICAOF", "NO", "ONE");
  EXPECT_EQ(counted.get().integer(), 1);
}

TEST(Failover, ASwallowedClusterPrimaryEndsInTheDeadlineAndThenInItsReplica) {
  Cluster cluster(true);
  const Server& primary = cluster.nodes[0];
  const Server& replica = cluster.nodes[3];
  const std::string key = cluster.key_on(primary, "k");
  const std::string elsewhere = cluster.key_on(cluster.nodes[1], "k");
  Proxy proxy(primary);
  const auto remap = [&](const Address& address) {
    return address == primary.address() ? proxy.address() : address;
  };
  // The proxy is its only seed, and it never asks unprompted.
  const Client redis(proxy.url(), {.connect_timeout = 500ms, .heartbeat = 1h, .remap = remap});
  redis.call(Command("SET", Key(key), 1).replicated(1, 20s));

  proxy.blackhole();
  replica.ask("CLUSTER", "FAILOVER");
  ASSERT_EVENTUALLY(&cluster.owner_of(cluster.slot_of(key)) == &replica);
  EXPECT_THROW(redis.call(Command("INCR", Key(key)), 300ms), ConnectionError);
  EXPECT_EQ(redis.call("INCR", Key(elsewhere)).integer(), 1);
  EXPECT_EVENTUALLY(redis.call(Command("GET", Key(key)), 300ms).integer() == 1);
  EXPECT_EQ(redis.call("INCR", Key(key)).integer(), 2);
}

TEST(Resharding, CommandsScriptsAndTransactionsFollowASlotToANewNode) {
  Cluster cluster;
  const Client redis(cluster.url(), {.timeout = 30s});
  const int slot = cluster.slot_of("{s}");
  const Server& from = cluster.owner_of(slot);
  const Server& to = cluster.add_node();
  const Script add("return redis.call('INCR', KEYS[1])");
  const Script both("return redis.call('INCR', KEYS[1]) + redis.call('INCR', KEYS[2])");
  redis.call(add, Key("{s}old"));

  cluster.begin_move(slot, from, to);
  EXPECT_EQ(redis.call("INCR", Key("{s}old")).integer(), 2);
  EXPECT_EQ(redis.call(add, Key("{s}new")).integer(), 1);
  to.ask("SCRIPT", "FLUSH");
  EXPECT_EQ(redis.call(add, Key("{s}new")).integer(), 2);
  EXPECT_EQ(redis.transaction(std::vector{Command("INCR", Key("{s}new")), Command("INCR", Key("{s}new"))})[1]
                .integer(),
            4);
  EXPECT_THROW(redis.call(Command(both, Key("{s}old"), Key("{s}none")), 300ms), ConnectionError);

  auto split = redis.call_async(Command(both, Key("{s}old"), Key("{s}none")));
  cluster.move_keys(slot, from, to);
  cluster.end_move(slot, to);
  EXPECT_EQ(split.get().integer(), 3 + 1);
  EXPECT_EQ(to.ask("GET", "{s}old").integer(), 3);
  EXPECT_EQ(redis.primaries().size(), 4);
}

TEST(Resharding, NoIncrementIsLostOrDoubledWhileItsSlotKeepsMoving) {
  Cluster cluster;
  const Counter counter(Client(cluster.url(), {.timeout = 30s}), "n");
  std::atomic<bool> moving = true;
  std::atomic<int> added = 0;
  auto load = in_background([&] {
    in_parallel(4, [&](int) {
      for (; moving; ++added) counter.add();
    });
  });
  for (int move = 0; move < 6; ++move) {
    const int before = added;
    EXPECT_EVENTUALLY(added > before + 20);
    cluster.move_on(cluster.slot_of("counter:n"));
  }
  moving = false;
  load.get();
  EXPECT_EQ(counter.get(), added);
}

}  // namespace
}  // namespace redkit::test
