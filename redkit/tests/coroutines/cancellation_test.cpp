#include "rig/coroutines.hpp"

#include <boost/asio/experimental/awaitable_operators.hpp>

namespace redkit::test {
namespace {

using namespace asio::experimental::awaitable_operators;

class CancellationFaults : public Faulty {
 protected:
  CancellationFaults() : Faulty(60s) {}
};

/// Returns whether the work was cut short.
Async<bool> within(Duration limit, Async<> work) {
  const auto first = co_await (std::move(work) || pause_for(limit));
  co_return first.index() == 1;
}

template <class T>
Async<> discarded(Task<T> task) {
  co_await std::move(task);
}

TEST_F(CancellationFaults, EveryKindOfWaitEnds) {
  const Lock lock(direct, "door");
  const Semaphore pool(direct, "pool", 1);
  const Attempt hold = lock.try_acquire(), permit = pool.try_acquire();
  const ListQueue list(direct, "list");
  const StreamQueue stream(direct, "stream");
  const Cache<int> cache(redis, "cache", {.timeout = 1h});
  const RateLimiter limiter(redis, "api",
                            {.limit = 1, .when_down = RateLimiterOptions::WhenDown::allow, .timeout = 1h});
  const Cache<int>::AsyncLoader loader = [](std::string_view) -> Async<std::optional<int>> { co_return 1; };
  proxy.blackhole();
  std::vector<Async<>> waits;
  waits.reserve(200);
  for (int copy = 0; copy < 2; ++copy) waits.push_back(discarded(lock.async_acquire(1h)));
  waits.push_back(discarded(pool.async_acquire(1h)));
  waits.push_back(discarded(list.async_take(1, 1h)));
  waits.push_back(discarded(stream.async_take(1, 1h)));
  waits.push_back(discarded(direct.async_call(Command("BLPOP", "none", 0), 1h)));
  waits.push_back(discarded(cache.async_get_or_load("key", loader)));
  for (int copy = 0; copy < 150; ++copy) waits.push_back(discarded(limiter.async_acquire("key")));
  run_coroutines(static_cast<int>(waits.size()), [&](int number) -> Async<> {
    const bool cut_short = co_await within(100ms, std::move(waits.at(number)));
    EXPECT_TRUE(cut_short);
  });
  proxy.restore();
  // A cancellation is no outage.
  EXPECT_EQ(warnings(), Words());
}

TEST_F(CancellationFaults, AnAcquisitionWhoseReplyIsOnItsWayIsTakenBack) {
  const Lock lock(redis, "door");
  proxy.on_request("door", Proxy::Fault::hold_reply);
  run_coroutines(1, [&](int) -> Async<> { co_await within(200ms, discarded(lock.async_acquire(1h))); });
  proxy.restore();
  EXPECT_TRUE(Lock(direct, "door").acquire(10s).has_value());
}

TEST_F(CancellationFaults, AReaderWhoSharedACancelledLoadLoadsForItself) {
  const Cache<int> cache(direct, "cache", {.timeout = 20s});
  bool began = false;
  const Cache<int>::AsyncLoader loader = [&](std::string_view) -> Async<std::optional<int>> {
    if (!std::exchange(began, true)) co_await pause_for(1h);
    co_return 7;
  };
  run_coroutines(2, [&](int number) -> Async<> {
    if (number == 0) {
      co_await within(300ms, discarded(cache.async_get_or_load("key", loader)));
      co_return;
    }
    while (!began) co_await pause_for(1ms);
    const std::optional<int> value = co_await cache.async_get_or_load("key", loader);
    EXPECT_EQ(value, 7);
  });
}

TEST_F(CancellationFaults, AGuardedOperationAndAJobThatHaveBegunAreFinished) {
  const IdempotencyGuard guard(direct, "orders");
  const ListQueue queue(direct, "jobs");
  queue.push("job");
  const auto operation = []() -> Async<std::string> {
    co_await pause_for(600ms);
    co_return "receipt";
  };
  const auto handle = [](const Job&) { return pause_for(600ms); };
  run_coroutines(2, [&](int number) -> Async<> {
    Async<> work =
        number == 0 ? discarded(guard.async_run("order", operation)) : discarded(queue.async_work(handle));
    co_await within(300ms, std::move(work));
  });
  EXPECT_EQ(guard.run("order", [] { return "again"; }).result, "receipt");
  EXPECT_EQ(queue.size().waiting + queue.size().taken, 0);
}

TEST_F(CancellationFaults, AContextThatIsDestroyedWithCallsUnderWayLeavesNothingHeld) {
  const Lock lock(direct, "door");
  const Cache<int> cache(direct, "cache", {.load_lease = 200ms, .timeout = 20s});
  bool loading = false;
  const Cache<int>::AsyncLoader loader = [&](std::string_view) -> Async<std::optional<int>> {
    loading = true;
    co_await direct.async_call("BLPOP", "none", 0.5);
    co_return 1;
  };
  const auto visit = [&]() -> Async<> {
    const Attempt hold = co_await lock.async_acquire(1h);
    co_await cache.async_get_or_load("key", loader);
  };
  {
    asio::io_context io;
    for (int number = 0; number < 5; ++number) asio::co_spawn(io, visit(), rethrow);
    while (!loading) io.run_one();
  }
  EXPECT_TRUE(lock.acquire(10s).has_value());
  EXPECT_EQ(cache.get_or_load("key", [](std::string_view) { return 2; }), 2);
  // The reply for which nobody waits any more.
  std::this_thread::sleep_for(700ms);
}

}  // namespace
}  // namespace redkit::test
