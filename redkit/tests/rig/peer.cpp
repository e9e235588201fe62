// The other processes of the tests: peer ROLE URL PREFIX [ARGUMENT...]. Most roles print one number.

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <map>
#include <thread>

#include "redkit/redkit.hpp"
#include "rig/process.hpp"

namespace redkit::test {
namespace {

/// Sums what `work` returns on four threads, so many times each.
int total(int rounds, const std::function<int(int)>& work) {
  std::atomic<int> sum = 0;
  in_parallel(4, [&](int thread) {
    for (int round = 0; round < rounds; ++round) sum += work(thread * rounds + round);
  });
  return sum;
}

/// Loses counts unless only one runs at a time.
void add_carelessly(const Client& redis) {
  const Reply before = redis.call("GET", Key("careless"));
  std::this_thread::yield();
  redis.call("SET", Key("careless"), (before.is_nil() ? 0 : before.integer()) + 1);
}

int die() { return raise(SIGKILL); }

int lock(const Client& redis, const Words&) {
  const Lock lock(redis, "shared");
  return total(15, [&](int) {
    const Hold hold = lock.acquire(60s).value();
    add_carelessly(redis);
    redis.call("RPUSH", Key("fences"), hold.fence());
    return 1;
  });
}

int redlock(const Client& redis, const Words& urls) {
  const Redlock lock(std::vector<Client>(urls.begin(), urls.end()), "shared", {.server_timeout = 2s});
  return total(5, [&](int) {
    const Hold hold = lock.acquire(60s).value();
    add_carelessly(redis);
    return 1;
  });
}

int lead(const Client& redis, const Words&) {
  const Election election(redis, "chief", {.candidate = "peer", .lease = 1s});
  return pause();
}

int limit(const Client& redis, const Words& arguments) {
  const auto algorithm = static_cast<RateLimiterOptions::Algorithm>(std::stoi(arguments.at(0)));
  const RateLimiter limiter(redis, "shared",
                            {.algorithm = algorithm, .limit = 100, .period = 24h * 10'000, .timeout = 20s});
  return total(25, [&](int) { return limiter.acquire("key").allowed ? 1 : 0; });
}

int enter(const Client& redis, const Words&) {
  const Presence room(redis, "shared", {.limit = 50});
  return total(10, [&](int number) {
    return room.enter(std::to_string(getpid()) + '/' + std::to_string(number)).admitted ? 1 : 0;
  });
}

int load(const Client& redis, const Words& arguments) {
  const Cache<int> cache(redis, "shared", {.wait = 60s, .load_lease = 1s, .timeout = 20s});
  const auto loader = [&](std::string_view) {
    if (!arguments.empty()) die();
    std::this_thread::sleep_for(200ms);
    return static_cast<int>(redis.call("INCR", Key("loads")).integer());
  };
  return total(1, [&](int) { return cache.get_or_load("key", loader).value(); });
}

int once(const Client& redis, const Words& arguments) {
  const IdempotencyGuard guard(redis, "shared", {.wait = 60s, .lease = 1s});
  const auto operation = [&] {
    const std::int64_t runs = redis.call("INCR", Key("runs")).integer();
    if (!arguments.empty()) die();
    std::this_thread::sleep_for(200ms);
    return std::to_string(runs);
  };
  return total(1, [&](int) { return std::stoi(guard.run("key", operation).result); });
}

/// Adds and flushes, and dies in its first flush if told where: "before" or "after" the database's commit.
int flush(const Client& redis, const Words& arguments) {
  const WriteBehindCounters counters(redis, "shared");
  const Script commit(R"(
    if tonumber(ARGV[1]) > tonumber(redis.call('HGET', KEYS[1], 'batch') or 0) then
      redis.call('HSET', KEYS[1], 'batch', ARGV[1])
      redis.call('HINCRBY', KEYS[1], 'views', ARGV[2])
    end)");
  const auto store = [&](const WriteBehindCounters::Batch& batch) {
    if (arguments == Words{"before"}) die();
    redis.call(commit, Key("database"), batch.number, batch.amounts.at("views"));
    if (arguments == Words{"after"}) die();
  };
  const auto step = [&](int) {
    counters.add("views");
    counters.flush(store);
    return 1;
  };
  return arguments.empty() ? total(25, step) : step(0);
}

/// Works until the queue is empty, or dies with a job in hand.
int work(const Client& redis, const Words& arguments) {
  const ListQueue list(redis, "jobs", {.lease = 2s});
  const StreamQueue stream(redis, "jobs", {.lease = 2s});
  const Queue& queue = arguments.at(0) == "list" ? static_cast<const Queue&>(list) : stream;
  std::atomic<int> done = 0;
  const auto handle = [&](const Job& job) {
    if (arguments.size() > 1) die();
    redis.call("SADD", Key("done"), job.payload);
    ++done;
  };
  {
    const std::jthread worker([&](const std::stop_token& stop) { queue.work(handle, stop); });
    eventually([&] { return queue.size().waiting + queue.size().taken == 0; }, 60s);
  }
  return done;
}

}  // namespace
}  // namespace redkit::test

int main(int argc, char** argv) {
  using namespace redkit;
  using namespace redkit::test;
  const std::map<std::string, int (*)(const Client&, const Words&)> roles{
      {"lock", lock}, {"redlock", redlock}, {"lead", lead},   {"limit", limit}, {"enter", enter},
      {"load", load}, {"once", once},       {"flush", flush}, {"work", work}};
  const Words words(argv + 1, argv + argc);
  const Client redis(words.at(1), {.prefix = words.at(2), .timeout = 20s});
  std::cout << roles.at(words[0])(redis, {words.begin() + 3, words.end()}) << '\n';
}
