#include "redkit/election.hpp"
#include "redkit/idempotency.hpp"
#include "redkit/lock.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using enum Proxy::Fault;

class LockFaults : public Faulty {
 protected:
  bool is_held() const { return Lock(direct, "door").holder().has_value(); }
  /// With a lease so long that only a release frees it.
  Lock lasting(const Client& client) const { return {client, "door", {.lease = 1h, .poll = 1h}}; }
};

TEST_F(LockFaults, AnAcquireAnsweredAfterItsTimeoutLeavesNothingHeld) {
  proxy.on_request("lock:door", hold_reply);
  EXPECT_THROW(static_cast<void>(lasting(redis).try_acquire()), Unavailable);
  proxy.restore();
  EXPECT_EVENTUALLY(!is_held());
}

TEST_F(LockFaults, AnAcquireThatIsSentAgainIsFreedByOneRelease) {
  for (const Proxy::Fault fault : {hold_reply, drop_reply}) {
    proxy.on_request("lock:door", fault);
    std::optional<Hold> hold = Lock(redis, "door", {.lease = 1h}).acquire(30s);
    ASSERT_TRUE(hold && proxy.struck());
    proxy.restore();
    hold.reset();
    EXPECT_EVENTUALLY(!is_held());
  }
}

TEST_F(LockFaults, AnAcquireThatArrivesAfterItWasGivenUpTakesNothing) {
  proxy.on_request("lock:door", hold_request);
  // To wait for a replica, it goes by a connection of its own, so it can be overtaken.
  const Lock lock(redis, "door", {.lease = 1h, .replicas = 1, .replica_timeout = 10ms});
  EXPECT_THROW(static_cast<void>(lock.try_acquire()), Unavailable);
  ASSERT_EVENTUALLY(server.ask("HEXISTS", "lock:door", "void").integer() == 1);
  EXPECT_TRUE(lasting(direct).try_acquire()->release());
  const std::string evals = server.info("cmdstat_eval");
  proxy.restore();
  ASSERT_EVENTUALLY(server.info("cmdstat_eval") != evals);
  EXPECT_FALSE(is_held());
}

TEST_F(LockFaults, AnAcquireCancelledAsItsReplyArrivesLeavesNothingHeld) {
  std::stop_source stop;
  proxy.on_request("lock:door", hold_reply);
  auto acquired = in_background(
      [&] { return lasting(redis.with_timeout(30s)).acquire(1h, stop.get_token()).has_value(); });
  ASSERT_EVENTUALLY(proxy.struck());
  ASSERT_TRUE(is_held());
  stop.request_stop();
  EXPECT_FALSE(acquired.get());
  proxy.restore();
  EXPECT_EVENTUALLY(!is_held());
}

TEST_F(LockFaults, AfterAFailedUnlockTheKeyIsGoneWithinOneLease) {
  std::optional<Hold> hold = Lock(redis, "door", {.lease = 1s}).acquire(20s);
  proxy.cut();
  EXPECT_THROW(hold->release(), ConnectionError);
  EXPECT_FALSE(hold->held());
  EXPECT_LE(server.ask("PTTL", "lock:door").integer(), 1000);
  proxy.restore();
  EXPECT_EVENTUALLY(server.ask("EXISTS", "lock:door").integer() == 0);
}

TEST_F(LockFaults, AfterALongCutANewHoldIsRenewedForThreeLeases) {
  const Lock lock(redis, "door", {.lease = 1200ms});
  const std::optional<Hold> old = lock.acquire(20s);
  proxy.cut();
  ASSERT_EVENTUALLY(server.ask("EXISTS", "lock:door").integer() == 0);
  EXPECT_TRUE(old->lost().stop_requested());
  proxy.restore();

  const std::optional<Hold> hold = lock.acquire(20s);
  EXPECT_GT(hold->fence(), old->fence());
  EXPECT_FALSE(Lock(direct, "door").acquire(3 * 1200ms).has_value());
  EXPECT_TRUE(hold->held());
  EXPECT_FALSE(old->held());
}

TEST_F(LockFaults, AShortCutCostsNoHold) {
  const std::optional<Hold> hold = Lock(redis, "door", {.lease = 6s}).acquire(20s);
  proxy.cut();
  // Past the deadline of the first renewal.
  ASSERT_EVENTUALLY(server.ask("PTTL", "lock:door").integer() < 1900);
  proxy.restore();
  EXPECT_FALSE(Lock(direct, "door").acquire(2500ms).has_value());
  EXPECT_TRUE(hold->held());
}

TEST_F(LockFaults, ABlackholedHolderHearsOfItsLossBeforeARivalGetsTheLock) {
  const std::optional<Hold> hold = Lock(redis, "door", {.lease = 2s}).acquire(20s);
  // A renewal that gets through, but whose reply is late, must not make the holder count from the reply.
  proxy.on_request("lock:door", hold_reply);
  ASSERT_EVENTUALLY(proxy.struck());
  std::this_thread::sleep_for(400ms);
  proxy.on_request("lock:door", swallow);
  proxy.restore();
  const std::optional<Hold> rival = Lock(direct, "door").acquire(30s);
  EXPECT_TRUE(hold->lost().stop_requested());
  EXPECT_TRUE(rival);
}

TEST_F(LockFaults, AReleaseBetweenAWaitersTryAndItsSubscriptionStillWakesIt) {
  std::optional<Hold> hold = lasting(direct).try_acquire();
  const Client patient(proxy.url(), {.connect_timeout = 20s});
  proxy.on_request("SUBSCRIBE", hold_request);
  auto waiter = in_background([&] { return lasting(patient).acquire(1h).has_value(); });
  ASSERT_EVENTUALLY(proxy.struck());
  hold.reset();
  proxy.restore();
  EXPECT_TRUE(waiter.get());
}

TEST_F(LockFaults, AWaiterRidesOutAServerThatRefusesWrites) {
  for (const char* setting : {"maxmemory", "min-replicas-to-write"}) {
    server.ask("CONFIG", "RESETSTAT");
    server.ask("CONFIG", "SET", setting, 1);
    EXPECT_THROW(static_cast<void>(lasting(direct).try_acquire()), ServerError);
    auto waiter = in_background([&] { return lasting(direct).acquire(30s).has_value(); });
    ASSERT_EVENTUALLY(std::stoi(server.info("total_error_replies")) > 6);
    server.ask("CONFIG", "SET", setting, 0);
    EXPECT_TRUE(waiter.get());
  }
}

TEST_F(LockFaults, AGuardsStartThatArrivesAfterItWasGivenUpBlocksNoRepeat) {
  proxy.on_request("once:pay", hold_request);
  EXPECT_THROW(static_cast<void>(IdempotencyGuard(redis, "pay", {.replicas = 1}).run("k", all_bytes)),
               Unavailable);
  ASSERT_EVENTUALLY(server.ask("EXISTS", "once:pay:k").integer() == 1);
  const std::string evals = server.info("cmdstat_eval");
  proxy.restore();
  ASSERT_EVENTUALLY(server.info("cmdstat_eval") != evals);
  EXPECT_EQ(IdempotencyGuard(direct, "pay", {.wait = 0s}).run("k", all_bytes).status,
            IdempotencyGuard::Status::ran);
}

TEST_F(LockFaults, ARunThatWasCutOffForALeaseIsInProgressAgainAfterwards) {
  using enum IdempotencyGuard::Status;
  const IdempotencyGuard other(direct, "pay", {.wait = 0s});
  const auto outcome = IdempotencyGuard(redis, "pay", {.lease = 600ms}).run("k", [&] {
    proxy.cut();
    EXPECT_EVENTUALLY(other.run("k", all_bytes).status == abandoned);
    proxy.restore();
    EXPECT_EVENTUALLY(other.run("k", all_bytes).status == in_progress);
    return "";
  });
  EXPECT_EQ(outcome.status, ran);
}

TEST_F(LockFaults, ALeaderThatIsCutOffStepsDownAndStandsAgain) {
  const Election cut_off(redis, "chief", {.lease = 1500ms});
  ASSERT_EVENTUALLY(cut_off.is_leader());
  const Term term = cut_off.term().value();
  {
    const Election rival(direct, "chief");
    proxy.blackhole();
    ASSERT_EVENTUALLY(rival.is_leader());
    EXPECT_TRUE(term.over.stop_requested());
    EXPECT_FALSE(cut_off.is_leader());
    proxy.restore();
  }
  EXPECT_EVENTUALLY(cut_off.term().value().fence > term.fence);
}

TEST_F(LockFaults, AGuardedOperationRunsOnceWhicheverReplyIsLost) {
  const IdempotencyGuard guard(redis.with_timeout(20s), "pay");
  int runs = 0;
  proxy.on_request("once:pay", drop_reply);
  const auto outcome = guard.run("k", [&] {
    proxy.on_request("once:pay", drop_reply);
    return std::to_string(++runs);
  });
  EXPECT_EQ(std::tie(outcome.status, runs), std::tuple(IdempotencyGuard::Status::ran, 1));
}

TEST_F(LockFaults, AResultThatRedisCannotTakeIsReturnedAndRecordedLater) {
  const auto outcome = IdempotencyGuard(redis, "pay").run("k", [&] {
    proxy.cut();
    return "paid";
  });
  EXPECT_EQ(std::tie(outcome.status, outcome.result),
            std::tuple(IdempotencyGuard::Status::unrecorded, "paid"));
  proxy.restore();
  EXPECT_EQ(IdempotencyGuard(direct, "pay").run("k", all_bytes).result, "paid");
}

TEST(Failover, ALockThatAReplicaConfirmedSurvivesItsPrimary) {
  SentinelGroup group(1s);
  const Client redis(group.url(), {.timeout = 30s});
  std::optional<Hold> hold =
      Lock(redis, "door", {.lease = 1h, .replicas = 1, .replica_timeout = 20s}).try_acquire();
  group.primary.kill();
  EXPECT_FALSE(Lock(Client(group.url(), {.timeout = 30s}), "door").try_acquire().has_value());
  EXPECT_TRUE(hold->release());
}

TEST(Resharding, EveryWaiterWakesThoughItsLocksSlotHasMoved) {
  Cluster cluster;
  const Client holder(cluster.url(), {.timeout = 30s});
  const Client waiter(cluster.url(), {.timeout = 30s});
  const LockOptions options{.lease = 1h, .poll = 1h};
  std::vector<Hold> holds;
  std::vector<std::future<bool>> waiters;
  const Words names = numbered("door", 6);
  for (const std::string& name : names) {
    holds.push_back(Lock(holder, name, options).try_acquire().value());
    for (int each = 0; each < 2; ++each)
      waiters.push_back(
          in_background([&, name] { return Lock(waiter, name, options).acquire(1h).has_value(); }));
    ASSERT_EVENTUALLY(holder.call("HEXISTS", Key("lock:" + name), "awaited").integer() == 1);
  }
  for (std::size_t index = 1; index < names.size(); ++index)
    cluster.move_on(cluster.slot_of("lock:" + names[index]));
  // The first is released half way through its move.
  const int slot = cluster.slot_of("lock:" + names[0]);
  const Server& from = cluster.owner_of(slot);
  const Server& to = &from == &cluster.nodes[0] ? cluster.nodes[1] : cluster.nodes[0];
  cluster.begin_move(slot, from, to);
  cluster.move_keys(slot, from, to);
  for (Hold& hold : holds) EXPECT_TRUE(hold.release());
  for (std::future<bool>& one : waiters) EXPECT_TRUE(one.get());
}

}  // namespace
}  // namespace redkit::test
