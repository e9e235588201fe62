#include <filesystem>

#include "rig/coroutines.hpp"

#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>

namespace redkit::test {
namespace {

RUN_ON_EACH_DEPLOYMENT(Coroutines);

std::ptrdiff_t threads_now() {
  return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task"));
}

TEST_P(Coroutines, OnOneThreadSellOneItemOnceAndStartNoThreadEach) {
  const Lock lock(redis, "item", {.poll = 1h});
  const Counter stock(redis, "stock");
  stock.set(1);
  const std::ptrdiff_t threads = threads_now();
  int sold = 0;
  run_coroutines(300, [&](int) -> Async<> {
    const Attempt hold = co_await lock.async_acquire(60s);
    EXPECT_TRUE(hold);
    EXPECT_LE(threads_now(), threads + 2);
    const std::int64_t left = co_await stock.async_get();
    if (left == 0) co_return;
    co_await pause_for(20ms);
    co_await stock.async_set(left - 1);
    ++sold;
  });
  EXPECT_EQ(sold, 1);
  const Lock by_thread(redis, "item", {.reentrant = true});
  EXPECT_BAD_OPTION("reentrant", by_thread.async_acquire(1s));
}

TEST_P(Coroutines, OnAPoolOfThreadsExcludeEachOther) {
  const Lock lock(redis, "door");
  std::atomic<int> inside = 0, entries = 0;
  const auto visit = [&]() -> Async<> {
    Attempt hold = co_await lock.async_acquire(60s);
    EXPECT_EQ(++inside, 1);
    co_await redis.async_call("PING");
    --inside;
    const bool released = co_await hold->async_release();
    entries += released ? 1 : 0;
  };
  asio::thread_pool pool(4);
  for (int number = 0; number < 100; ++number) asio::co_spawn(pool, visit(), rethrow);
  pool.join();
  EXPECT_EQ(entries, 100);
}

TEST_P(Coroutines, ThousandsGetExactlyTheLimitOfEachKey) {
  using enum RateLimiterOptions::Algorithm;
  redis.primaries();
  for (const auto& [algorithm, limit] :
       {std::pair(automatic, 17), {automatic, 1001}, {token_bucket, 17}, {fixed_window, 17}}) {
    const RateLimiter limiter(redis, "api",
                              {.algorithm = algorithm, .limit = limit, .period = 24h * 3650, .timeout = 60s});
    std::array<int, 2> allowed{};
    run_coroutines(2400, [&](int number) -> Async<> {
      const RateLimiter::Decision decision = co_await limiter.async_acquire(std::to_string(number % 2));
      allowed.at(number % 2) += decision ? 1 : 0;
    });
    EXPECT_EQ(allowed, (std::array{limit, limit}));
  }
}

TEST_P(Coroutines, ShareALoadAndALoaderMayReadTheSameCache) {
  const Cache<int> cache(redis, "prices", {.max_loaders = 4, .timeout = 20s});
  int rate_loads = 0, outer = 0;
  const Cache<int>::AsyncLoader rate = [&](std::string_view) -> Async<std::optional<int>> {
    ++rate_loads;
    co_await pause_for(20ms);
    co_return 3;
  };
  const Cache<int>::AsyncLoader price = [&](std::string_view key) -> Async<std::optional<int>> {
    EXPECT_LE(++outer, 4);
    const std::optional<int> factor = co_await cache.async_get_or_load("rate", rate);
    --outer;
    co_return std::stoi(std::string(key)) * factor.value();
  };
  run_coroutines(100, [&](int number) -> Async<> {
    const std::optional<int> value = co_await cache.async_get_or_load(std::to_string(number), price);
    EXPECT_EQ(value, 3 * number);
  });
  EXPECT_EQ(rate_loads, 1);
}

TEST_P(Coroutines, RunAGuardedOperationOnceAndPassOnItsException) {
  const IdempotencyGuard guard(redis, "orders");
  int runs = 0, failures = 0;
  const auto operation = [&]() -> Async<std::string> {
    co_await pause_for(20ms);
    if (++runs == 1) throw std::range_error("declined");
    co_return "receipt";
  };
  run_coroutines(20, [&](int) -> Async<> {
    try {
      const IdempotencyGuard::Outcome outcome = co_await guard.async_run("order-1", operation);
      EXPECT_EQ(outcome.result, "receipt");
    } catch (const std::range_error&) {
      ++failures;
    }
  });
  EXPECT_EQ(runs, 2);
  EXPECT_EQ(failures, 1);
}

TEST_P(Coroutines, UseTheOtherPatterns) {
  const Leaderboard board(redis, "board");
  const Presence room(redis, "room");
  const DistinctCounter visitors(redis, "visitors");
  const SlicedLog log(redis, "log");
  const WriteBehindCounters views(redis, "views");
  const BloomFilter filter(redis, "ids");
  const Election election(redis, "chief");
  const auto increment = [&]() -> Async<std::vector<Command>> {
    const auto before = co_await redis.async_call<std::optional<int>>("GET", Key("n"));
    co_return std::vector(1, Command("SET", Key("n"), before.value_or(0) + 1));
  };
  run_coroutines(10, [&](int number) -> Async<> {
    const std::string id = std::to_string(number);
    co_await board.async_add(id, number);
    co_await room.async_enter(id);
    co_await visitors.async_add("today", id);
    co_await log.async_append(id);
    co_await views.async_add("home");
    co_await redis.async_watch(std::vector(1, Key("n")), increment);
  });
  std::int64_t stored = 0;
  Words ids{"a", "b"};
  const auto store = [&](const WriteBehindCounters::Batch& batch) -> Async<> {
    co_return void(stored += batch.amounts.at("home"));
  };
  const auto next_ids = [&]() -> Async<Words> { co_return std::exchange(ids, Words()); };
  run_coroutines(1, [&](int) -> Async<> {
    co_await views.async_flush(store);
    co_await filter.async_rebuild(next_ids);
    const std::optional<Term> term = co_await election.async_wait_for_term(20s);
    EXPECT_TRUE(term);
  });
  EXPECT_EQ(stored, 10);
  EXPECT_EQ(filter.check("b"), BloomFilter::Answer::maybe);
  EXPECT_EQ(board.top(1).at(0).id, "9");
  EXPECT_EQ(room.count() + visitors.count("today") + redis.call<int>("GET", Key("n")), 30);
}

TEST_P(Coroutines, ATaskOwnsItsArgumentsAndTakesAnyCompletionToken) {
  const RateLimiter limiter(redis, "api", {.limit = 2, .period = 1h, .timeout = 20s});
  Task<RateLimiter::Decision> later = limiter.async_acquire(std::string(100, 'k'));
  EXPECT_EQ(std::move(later)(asio::use_future).get().remaining, 1);
  EXPECT_EQ(limiter.acquire(std::string(100, 'k')).remaining, 0);
  EXPECT_THROW(redis.async_call("NONSENSE")(asio::use_future).get(), ServerError);
}

TEST(Tasks, ALongLoopOfThoseThatEndAtOnceKeepsTheStackFlat) {
  const auto one = []() -> Task<int> { co_return 1; };
  const auto sum = [&]() -> Task<int> {
    int total = 0;
    for (int round = 0; round < 300'000; ++round) total += co_await one();
    co_return total;
  };
  EXPECT_EQ(sum().get(), 300'000);
}

}  // namespace
}  // namespace redkit::test
