#include "redkit/lock.hpp"

#include <algorithm>

#include "redkit/election.hpp"
#include "redkit/idempotency.hpp"
#include "redkit/redlock.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

static_assert(std::is_constructible_v<bool, Attempt&> && !std::is_constructible_v<bool, Attempt>,
              "a hold that ends with the condition must not pass for one");

RUN_ON_EACH_DEPLOYMENT(Locks);

TEST_P(Locks, ProcessesExcludeEachOtherAndFencesRise) {
  EXPECT_EQ(sum_of_peers(3, "lock"), 180);
  EXPECT_EQ(redis.call("GET", Key("careless")).integer(), 180);
  const std::vector<Reply> fences = redis.call("LRANGE", Key("fences"), 0, -1).array();
  EXPECT_EQ(std::ranges::adjacent_find(fences, std::greater_equal{}, &Reply::integer), fences.end());
}

TEST_P(Locks, AThreadEntersAgainAndOnlyItsLastHoldFrees) {
  const Lock lock(redis, all_bytes(), {.reentrant = true, .label = "ann"});
  const auto free_for_others = [&] {
    return in_background([&] { return lock.try_acquire().has_value(); }).get();
  };
  std::optional<Hold> outer = lock.try_acquire();
  std::optional<Hold> inner = Lock(redis, all_bytes(), {.reentrant = true}).try_acquire();
  ASSERT_TRUE(outer && inner);
  EXPECT_EQ(inner->fence(), outer->fence());
  EXPECT_EQ(lock.holder()->label, "ann");
  EXPECT_FALSE(Lock(redis, all_bytes()).acquire(50ms).has_value());
  EXPECT_FALSE(Lock(another_client(), all_bytes()).try_acquire().has_value());

  EXPECT_TRUE(outer->release());
  EXPECT_FALSE(outer->release());
  EXPECT_FALSE(outer->held());
  EXPECT_FALSE(free_for_others());
  const std::stop_token lost = inner->lost();
  inner.reset();
  EXPECT_FALSE(lock.holder());
  EXPECT_TRUE(free_for_others());
  EXPECT_FALSE(lost.stop_requested());
}

TEST_P(Locks, AClockThatStepsBackDoesNotProlongALease) {
  const std::optional<Hold> first = Lock(redis, "door", {.lease = 1s, .watchdog = false}).try_acquire();
  // What an hour's step does to a key.
  ASSERT_EQ(redis.call("PEXPIRE", Key("lock:door"), 3'600'000).integer(), 1);
  const std::optional<Hold> second = Lock(another_client(), "door").acquire(30s);
  EXPECT_TRUE(second);
  EXPECT_FALSE(first->held());
}

TEST_P(Locks, AFixedLeaseEndsAndItsHolderCannotFreeTheNext) {
  const Lock lock(redis, "door", {.lease = 500ms, .watchdog = false, .poll = 1h});
  std::optional<Hold> first = lock.try_acquire();
  const std::optional<Hold> second = Lock(another_client(), "door", {.poll = 1h}).acquire(30s);
  ASSERT_TRUE(second);
  EXPECT_FALSE(first->held());
  EXPECT_EVENTUALLY(first->lost().stop_requested());
  EXPECT_FALSE(lock.try_acquire().has_value());
  EXPECT_FALSE(first->release());
  EXPECT_EQ(lock.holder()->fence, second->fence());
}

TEST_P(Locks, AHolderLearnsThatItsKeyIsGoneAndTheNextFenceIsStillGreater) {
  const Lock lock(redis, "door", {.lease = 6s});
  const std::optional<Hold> first = lock.try_acquire();
  // A key that outlives the first renewal, and not the lease.
  redis.call("SET", Key("witness"), "", "PX", 5000);
  redis.call("DEL", Key("lock:door"));
  ASSERT_EVENTUALLY(first->lost().stop_requested());
  EXPECT_EQ(redis.call("EXISTS", Key("witness")).integer(), 1);
  EXPECT_GT(lock.try_acquire()->fence(), first->fence());
}

TEST_P(Locks, AFenceRisesEvenIfTheClockHasSteppedBack) {
  const Lock lock(redis, "door");
  const std::int64_t ahead = lock.try_acquire()->fence() + 3'600'000'000;
  redis.call("HSET", Key("lock:door"), "fence", ahead);
  EXPECT_EQ(lock.try_acquire()->fence(), ahead + 1);
}

TEST_P(Locks, AWaiterIsWokenByTheReleaseOrByItsStop) {
  const Lock lock(redis, "door", {.lease = 1h, .poll = 1h});
  std::optional<Hold> hold = lock.try_acquire();
  std::stop_source stop;
  auto stopped = in_background([&] { return lock.acquire(Duration::max(), stop.get_token()).has_value(); });
  auto woken = in_background([&] { return lock.acquire(1h).has_value(); });
  ASSERT_EVENTUALLY(redis.call("HEXISTS", Key("lock:door"), "awaited").integer() == 1);
  stop.request_stop();
  EXPECT_FALSE(stopped.get());
  hold.reset();
  EXPECT_TRUE(woken.get());
}

TEST_P(Locks, WithTooFewReplicasNothingIsHeld) {
  const Lock lock(redis, "door",
                  {.replicas = GetParam() == Deployment::sentinel ? 2 : 1, .replica_timeout = 50ms});
  EXPECT_THROW(static_cast<void>(lock.try_acquire()), Unavailable);
  EXPECT_EVENTUALLY(!lock.holder());
  if (GetParam() == Deployment::sentinel) {
    EXPECT_TRUE(Lock(redis, "door", {.replicas = 1, .replica_timeout = 20s}).try_acquire().has_value());
  }
}

TEST_P(Locks, BadOptionsAreNamed) {
  EXPECT_BAD_OPTION("name", Lock(redis, ""));
  EXPECT_BAD_OPTION("lease", Lock(redis, "l", {.lease = 1ms}));
  EXPECT_BAD_OPTION("replicas", Lock(redis, "l", {.replicas = -1}));
  EXPECT_BAD_OPTION("lease", Election(redis, "e", {.lease = -1s}));
  EXPECT_BAD_OPTION("servers", Redlock({redis, redis}, "l"));
  EXPECT_BAD_OPTION("servers", Redlock({redis, another_client(), redis}, "l"));
  EXPECT_BAD_OPTION("keep", IdempotencyGuard(redis, "g", {.keep = 0s}));
}

RUN_ON_EACH_DEPLOYMENT(Elections);

TEST_P(Elections, AnotherLeadsWhenTheLeadersProcessDies) {
  Process rival(peer("lead"));
  ASSERT_EVENTUALLY(!keys().empty());
  const Election own(redis, "chief", {.candidate = "own"});
  EXPECT_EQ(own.leader(), "peer");
  EXPECT_FALSE(own.is_leader());
  rival.kill();
  ASSERT_EVENTUALLY(own.is_leader());
  EXPECT_EQ(own.leader(), "own");
}

TEST_P(Elections, TermsNeverOverlapAsLeadersResignThrowAndLeave) {
  std::atomic<int> leading = 0;
  std::atomic<int> terms = 0;
  std::atomic<std::int64_t> last_fence = 0;
  const auto lead = [&](const Term& term) {
    EXPECT_EQ(++leading, 1);
    EXPECT_LT(last_fence.exchange(term.fence), term.fence);
    const bool careless = ++terms == 2;
    if (!careless) eventually([&] { return term.over.stop_requested(); });
    --leading;
    if (careless) throw std::runtime_error("careless");
  };
  const Client quiet = another_client({.on_warning = [](std::string_view) {}});
  std::optional<Election> first(std::in_place, quiet, "chief", ElectionOptions{.lease = 1h, .lead = lead});
  ASSERT_EVENTUALLY(terms == 1);
  const Election second(quiet, "chief", {.lease = 1h, .lead = lead});
  const Term term = first->term().value();
  first->resign();
  EXPECT_TRUE(term.over.stop_requested());
  ASSERT_EVENTUALLY(terms == 3);
  first.reset();
  EXPECT_EVENTUALLY(second.is_leader());
}

RUN_ON_EACH_DEPLOYMENT(Idempotency);
using Status = IdempotencyGuard::Status;

TEST_P(Idempotency, ProcessesRunItOnceAndAllGetTheResult) {
  EXPECT_EQ(sum_of_peers(3, "once"), 12);
  EXPECT_EQ(redis.call("GET", Key("runs")).integer(), 1);
}

TEST_P(Idempotency, AResultIsReplayedOnlyForTheSameRequest) {
  const IdempotencyGuard guard(redis, "pay");
  EXPECT_EQ(guard.run(all_bytes(), all_bytes, "10 EUR").status, Status::ran);
  const auto again = guard.run(all_bytes(), [] { return "other"; }, "10 EUR");
  EXPECT_EQ(std::tie(again.status, again.result), std::tuple(Status::replayed, all_bytes()));
  EXPECT_EQ(guard.run(all_bytes(), all_bytes, "99 EUR").status, Status::mismatch);
  EXPECT_GT(redis.call("TTL", Key(keys().at(0))).integer(), 86'000);
  EXPECT_BAD_OPTION("key", guard.run("", all_bytes));
}

TEST_P(Idempotency, AnOperationThatThrowsFreesItsKey) {
  const IdempotencyGuard guard(redis, "pay");
  EXPECT_THROW(
      static_cast<void>(guard.run("k", []() -> std::string { throw std::domain_error("declined"); })),
      std::domain_error);
  EXPECT_EQ(guard.run("k", [] { return ""; }).status, Status::ran);
  EXPECT_EQ(guard.run("k", all_bytes).status, Status::replayed);
}

TEST_P(Idempotency, AnOperationOfUnknownOutcomeKeepsItsKey) {
  const IdempotencyGuard guard(redis, "pay", {.lease = 200ms});
  EXPECT_THROW(static_cast<void>(guard.run("k", []() -> std::string { throw OutcomeUnknown("perhaps"); })),
               OutcomeUnknown);
  EXPECT_EQ(guard.run("k", all_bytes).status, Status::abandoned);
}

TEST_P(Idempotency, ASlowRunStaysInProgressPastItsLease) {
  const IdempotencyGuard guard(redis, "pay", {.wait = 1500ms, .lease = 1s});
  const auto outcome = guard.run("k", [&] {
    EXPECT_EQ(guard.run("k", all_bytes).status, Status::in_progress);
    return "slow";
  });
  EXPECT_EQ(outcome.status, Status::ran);
}

TEST_P(Idempotency, ARunThatDiedIsReportedAndRepeatedOnlyIfAskedFor) {
  EXPECT_NE(Process(peer("once", {"die"})).wait(), 0);
  const IdempotencyGuard guard(redis, "shared", {.wait = 30s});
  EXPECT_EQ(guard.run("key", all_bytes).status, Status::abandoned);
  EXPECT_EQ(IdempotencyGuard(redis, "shared", {.rerun_abandoned = true}).run("key", all_bytes).status,
            Status::ran);
  guard.forget("key");
  EXPECT_EQ(guard.run("key", all_bytes).status, Status::ran);
}

TEST_P(Locks, ItsVoteCountsInARedlock) {
  const Server other;
  Server dead;
  dead.kill();
  const auto lock = [&] {
    const std::vector servers{another_client(), Client(other.url()), Client(dead.url(), {.timeout = 10ms})};
    return Redlock(servers, "door", {.lease = 3s, .server_timeout = 500ms});
  };
  const Redlock own = lock();
  const Redlock rival = lock();
  Attempt hold = own.acquire(20s);
  ASSERT_TRUE(hold);
  EXPECT_FALSE(rival.acquire(3500ms).has_value());
  EXPECT_TRUE(hold->release());
  EXPECT_TRUE(rival.acquire(20s).has_value());
}

class Redlocks : public testing::Test {
 protected:
  Redlock lock(RedlockOptions options = {}) const {
    return {{Client(servers[0].url(), {.timeout = 1s}), Client(servers[1].url(), {.timeout = 1s}),
             Client(servers[2].url(), {.timeout = 1s})},
            "shared",
            options};
  }

  std::array<Server, 3> servers{Server(), Server(), Server()};
};

TEST_F(Redlocks, ProcessesExcludeEachOther) {
  in_parallel(3, [&](int) {
    output_of({REDKIT_TEST_PEER, "redlock", servers[0].url(), "", servers[0].url(), servers[1].url(),
               servers[2].url()});
  });
  EXPECT_EQ(servers[0].ask("GET", "careless").integer(), 60);
}

TEST_F(Redlocks, ItOutlivesAMinorityAndIsLostWithAMajority) {
  const Redlock own = lock({.lease = 1500ms});
  const Redlock rival = lock();
  servers[0].freeze();
  const std::optional<Hold> hold = own.acquire(20s);
  ASSERT_TRUE(hold);
  EXPECT_FALSE(rival.acquire(2s).has_value());
  EXPECT_TRUE(hold->held());
  servers[1].kill();
  EXPECT_EVENTUALLY(hold->lost().stop_requested());
  EXPECT_THROW(static_cast<void>(rival.try_acquire()), Unavailable);
}

TEST_F(Redlocks, ATryThatFailsLeavesNothingHeld) {
  const RedlockOptions options{.lease = 1h, .server_timeout = 10s};
  std::optional<Hold> hold = lock(options).try_acquire();
  for (Server& server : servers) {
    ASSERT_EVENTUALLY(server.ask("HEXISTS", "redlock:shared", "owner").integer() == 1);
  }
  servers[2].ask("FLUSHALL");
  EXPECT_FALSE(lock(options).try_acquire().has_value());
  EXPECT_EVENTUALLY(servers[2].ask("HEXISTS", "redlock:shared", "void").integer() == 1);
  EXPECT_EQ(servers[2].ask("HEXISTS", "redlock:shared", "owner").integer(), 0);
  EXPECT_TRUE(hold->release());
}

TEST_P(Locks, ByDefaultAThreadThatHoldsItDoesNotGetItAgain) {
  const Lock lock(redis, "door");
  const Attempt first = lock.try_acquire();
  EXPECT_TRUE(first);
  EXPECT_FALSE(lock.try_acquire().has_value());
}

}  // namespace
}  // namespace redkit::test
