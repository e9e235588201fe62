// One timed load on a Redis at 127.0.0.1, for redkit_speed.py: redkit_load KIND PORT THREADS SECONDS.
// It prints the operations a second, and for each how often Redis read from a socket.

#include <hiredis/hiredis.h>

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <iostream>
#include <map>
#include <thread>

#include "redkit/asio.hpp"
#include "redkit/cache.hpp"
#include "redkit/lock.hpp"
#include "redkit/rate_limiter.hpp"

namespace {

namespace asio = boost::asio;
using Clock = std::chrono::steady_clock;
/// Does some operations, and says how many.
using Step = std::function<int()>;

constexpr int kPipelineDepth = 64;
constexpr int kCachedKeys = 1'000;
constexpr int kLimitedUsers = 1'000;
constexpr int kCoroutines = 10'000;

struct Load {
  redkit::Client redis;
  int port;
  std::chrono::seconds length;
};

Step plain_hiredis(const Load& load) {
  const std::shared_ptr<redisContext> context(redisConnect("127.0.0.1", load.port), redisFree);
  return [context] {
    std::array words{"INCR", "counter"};
    void* reply = redisCommandArgv(context.get(), words.size(), words.data(), nullptr);
    if (!reply) throw std::runtime_error(context->errstr);
    freeReplyObject(reply);
    return 1;
  };
}

Step single_calls(const Load& load) {
  return [&] { return load.redis.call("INCR", redkit::Key("counter")).integer() > 0 ? 1 : 0; };
}

Step pipelines(const Load& load) {
  return [&] {
    std::vector<redkit::Command> commands;
    commands.reserve(kPipelineDepth);
    for (int index = 0; index < kPipelineDepth; ++index)
      commands.emplace_back("INCR", redkit::Key("counter"));
    for (const redkit::Reply& reply : load.redis.pipeline(commands)) reply.check();
    return kPipelineDepth;
  };
}

Step local_hits(const Load& load) {
  const redkit::Cache<std::string> cache(
      load.redis, "users", {.local = redkit::CacheOptions::Local::all, .local_ttl = std::chrono::minutes{5}},
      [](std::string_view) { return std::string(100, 'x'); });
  std::vector<std::string> keys;
  for (int number = 0; number < kCachedKeys; ++number) {
    keys.push_back("user-" + std::to_string(100'000 + number));
    while (cache.lookup(keys.back()).source != redkit::CacheBase::Source::local) {
    }
  }
  return [cache, keys] {
    for (const std::string& key : keys) {
      if (cache.lookup(key).source != redkit::CacheBase::Source::local)
        throw std::runtime_error("a read was not local");
    }
    return kCachedKeys;
  };
}

redkit::RateLimiter roomy_limiter(const Load& load) {
  return {load.redis, "api", {.limit = 1'000'000, .timeout = std::chrono::seconds{10}}};
}

/// So that no two decisions in a row are for the same key.
std::string next_user() {
  static std::atomic<int> turn = 0;
  return "user-" + std::to_string(++turn % kLimitedUsers);
}

Step limiter_decisions(const Load& load) {
  // The threads share one, as the coroutines do.
  static const redkit::RateLimiter limiter = roomy_limiter(load);
  return [] { return limiter.acquire(next_user()).allowed ? 1 : 0; };
}

asio::awaitable<void> decide_until(const redkit::RateLimiter& limiter, Clock::time_point end, int& allowed) {
  while (Clock::now() < end) {
    const redkit::RateLimiter::Decision decision = co_await limiter.async_acquire(next_user());
    allowed += decision.allowed ? 1 : 0;
  }
}

/// Its one step lasts the whole run.
Step limiter_coroutines(const Load& load) {
  return [&load, limiter = roomy_limiter(load)] {
    int allowed = 0;
    asio::io_context io(1);
    const Clock::time_point end = Clock::now() + load.length;
    for (int number = 0; number < kCoroutines; ++number) {
      asio::co_spawn(io, decide_until(limiter, end, allowed), [](const std::exception_ptr& failure) {
        if (failure) std::rethrow_exception(failure);
      });
    }
    io.run();
    return allowed;
  };
}

Step bloom_lookups(const Load& load) {
  const redkit::BloomFilter filter(load.redis, "ids");
  filter.rebuild([](const redkit::BloomFilter::Add& add) { add("id"); });
  return [filter] { return filter.check("id") == redkit::BloomFilter::Answer::maybe ? 1 : 0; };
}

Step locks(const Load& load) {
  return [lock = redkit::Lock(load.redis, "door")] { return lock.try_acquire().value().release() ? 1 : 0; };
}

double reads_so_far(const redkit::Client& redis) {
  constexpr std::string_view kField = "total_reads_processed:";
  const std::string info = redis.call("INFO", "stats").string();
  return std::stod(info.substr(info.find(kField) + kField.size()));
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const std::map<std::string, Step (*)(const Load&)> kinds{
      {"hiredis", plain_hiredis},     {"calls", single_calls},
      {"pipelines", pipelines},       {"local", local_hits},
      {"limiter", limiter_decisions}, {"coroutines", limiter_coroutines},
      {"bloom", bloom_lookups},       {"lock", locks}};
  const Load load{redkit::Client("redis://127.0.0.1:" + words.at(1)), std::stoi(words.at(1)),
                  std::chrono::seconds{std::stoi(words.at(3))}};
  load.redis.call("FLUSHALL");
  std::vector<Step> steps(std::stoi(words.at(2)));
  for (Step& step : steps) step = kinds.at(words[0])(load);

  const double reads_before = reads_so_far(load.redis);
  std::atomic<std::int64_t> total = 0;
  const Clock::time_point start = Clock::now();
  const Clock::time_point end = start + load.length;
  {
    std::vector<std::jthread> threads;
    threads.reserve(steps.size());
    for (const Step& step : steps) {
      threads.emplace_back([&] {
        std::int64_t done = 0;
        while (Clock::now() < end) done += step();
        total += done;
      });
    }
  }
  const std::chrono::duration<double> took = Clock::now() - start;
  const double reads = reads_so_far(load.redis) - reads_before;
  if (const redkit::Reply counted = load.redis.call("GET", redkit::Key("counter"));
      !counted.is_nil() && counted.integer() != total) {
    std::cerr << "Redis did not count each increment once\n";
    return 1;
  }
  const auto operations = static_cast<double>(total);
  std::cout << std::fixed << operations / took.count() << ' ' << reads / operations << '\n';
}
