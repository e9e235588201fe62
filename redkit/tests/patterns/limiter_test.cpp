#include "redkit/rate_limiter.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using Algorithm = RateLimiterOptions::Algorithm;
using enum RateLimiterOptions::Algorithm;
constexpr std::array kAlgorithms{fixed_window, sliding_window, token_bucket, leaky_bucket};
/// No test meets the end of such a window.
constexpr Duration kAges = 24h * 10'000;

class Limiters : public OnEach {
 protected:
  RateLimiter limiter(Algorithm algorithm, std::int64_t limit, Duration period,
                      std::optional<std::int64_t> burst = {}) const {
    return {redis,
            "api" + std::to_string(static_cast<int>(algorithm)),
            {.algorithm = algorithm, .limit = limit, .period = period, .burst = burst, .timeout = 20s}};
  }
};
INSTANTIATE_ON_EACH_DEPLOYMENT(Limiters);

TEST_P(Limiters, TheLimitHoldsAcrossProcesses) {
  for (const Algorithm algorithm : kAlgorithms) {
    EXPECT_EQ(sum_of_peers(3, "limit", {std::to_string(static_cast<int>(algorithm))}), 100);
    for (const std::string& key : keys()) redis.call("DEL", Key(key));
  }
}

TEST_P(Limiters, CostsAddUpAndARefusalUsesNothing) {
  for (const Algorithm algorithm : kAlgorithms) {
    const RateLimiter api = limiter(algorithm, 10, kAges);
    const auto outcome = [&](std::int64_t cost) {
      const RateLimiter::Decision decision = api.acquire(all_bytes(), cost);
      EXPECT_EQ(decision.retry_after > 0ms, !decision.allowed);
      return std::pair(decision.allowed, static_cast<int>(decision.remaining));
    };
    EXPECT_EQ(outcome(0), std::pair(true, 10));
    EXPECT_EQ(outcome(7), std::pair(true, 3));
    EXPECT_EQ(outcome(4), std::pair(false, 3));
    EXPECT_EQ(outcome(3), std::pair(true, 0));
    EXPECT_EQ(outcome(0), std::pair(true, 0));
    EXPECT_TRUE(api.acquire("another key", 10));
    EXPECT_BAD_OPTION("cost", api.acquire("k", 11));
    api.reset(all_bytes());
    EXPECT_EQ(outcome(10), std::pair(true, 0));
  }
  for (const std::string& key : keys()) EXPECT_GT(redis.call("TTL", Key(key)).integer(), 0);
}

TEST_P(Limiters, RetryAfterIsLongEnough) {
  for (const Algorithm algorithm : kAlgorithms) {
    const RateLimiter api = limiter(algorithm, 3, 250ms);
    RateLimiter::Decision refusal;
    while ((refusal = api.acquire("k", 2))) {
    }
    EXPECT_LE(refusal.retry_after, 251ms);
    std::this_thread::sleep_for(refusal.retry_after);
    EXPECT_TRUE(api.acquire("k", 2));
  }
}

TEST_P(Limiters, ASlidingWindowFreesEachCostWhenItsOwnTimeIsUp) {
  const RateLimiter api = limiter(sliding_window, 1'000'000'000'000, 1h);
  std::vector<std::pair<Moment, Moment>> spans;
  for (int request = 0; request < 4; ++request) {
    const Moment before = std::chrono::steady_clock::now();
    ASSERT_TRUE(api.acquire("k", 250'000'000'000));
    spans.emplace_back(before, std::chrono::steady_clock::now());
    std::this_thread::sleep_for(30ms);
  }
  for (int request = 0; request < 4; ++request) {
    const Moment before = std::chrono::steady_clock::now();
    const Duration wait = api.acquire("k", 250'000'000'000 * request + 1).retry_after;
    EXPECT_GE(std::chrono::steady_clock::now() + wait + 2ms, spans[request].first + 1h);
    EXPECT_LE(before + wait, spans[request].second + 1h + 2ms);
  }
}

TEST_P(Limiters, ABucketAllowsItsBurstAndALeakyOneSpacesIt) {
  const RateLimiter tokens = limiter(token_bucket, 1, 1h, 3);
  const RateLimiter leaky = limiter(leaky_bucket, 1, 1h, 3);
  for (int request = 0; request < 3; ++request) {
    const RateLimiter::Decision token = tokens.acquire("k");
    EXPECT_TRUE(token.allowed && token.delay == 0s);
    EXPECT_NEAR(leaky.acquire("k").delay / 1.0min, 60 * request, 1);
  }
  EXPECT_NEAR(tokens.acquire("k", 2).retry_after / 1.0min, 120, 1);
  EXPECT_FALSE(leaky.acquire("k"));
  EXPECT_BAD_OPTION("limit", limiter(token_bucket, 0, 1s));
  EXPECT_BAD_OPTION("period", limiter(token_bucket, 1, 0s));
  EXPECT_BAD_OPTION("burst", limiter(fixed_window, 1, 1s, 5));
}

TEST_P(Limiters, FullCapacityReturnsWhenAKeyHasLostItsTtl) {
  for (const Algorithm algorithm : kAlgorithms) {
    const RateLimiter api = limiter(algorithm, 5, 400ms);
    ASSERT_EVENTUALLY(api.acquire("k", 5) && redis.call("PERSIST", Key(keys().at(0))).integer() == 1);
    EXPECT_EVENTUALLY(api.acquire("k", 5));
    EXPECT_EVENTUALLY(keys().empty());
  }
}

TEST_P(Limiters, FullCapacityReturnsWhenOverTenThousandEntriesExpireAtOnce) {
  in_parallel(12, [&, api = limiter(sliding_window, 12'000, 1h)](int) {
    for (int request = 0; request < 1000; ++request) ASSERT_TRUE(api.acquire("k"));
  });
  EXPECT_FALSE(limiter(sliding_window, 12'000, 1h).acquire("k"));
  // To a shorter window, they are all too old.
  const Key hourly("limit:api1:sliding-3600000:k");
  redis.call("RESTORE", Key("limit:api1:sliding-100:k"), 0, redis.call("DUMP", hourly).string());
  std::this_thread::sleep_for(101ms);
  EXPECT_TRUE(limiter(sliding_window, 12'000, 100ms).acquire("k", 12'000));
  EXPECT_FALSE(limiter(sliding_window, 12'000, 1h).acquire("k"));
}

TEST_P(Limiters, WithNoAlgorithmNamedTheLimitHoldsInEverySpan) {
  using Clock = std::chrono::steady_clock;
  in_parallel(2, [&](int large) {
    const std::int64_t cost = large ? 1000 : 1;
    const RateLimiter limiter(redis, "api", {.limit = 17 * cost, .period = 400ms, .timeout = 20s});
    std::vector<std::pair<Clock::time_point, Clock::time_point>>
        allowed;  // When each was asked and answered.
    while (allowed.size() < std::size_t{17} * 3) {
      const Clock::time_point asked = Clock::now();
      const RateLimiter::Decision decision = limiter.acquire("key", cost);
      if (decision) allowed.emplace_back(asked, Clock::now());
      EXPECT_LE(decision.retry_after, 405ms);
      std::this_thread::sleep_for(decision ? 5ms : decision.retry_after);
      EXPECT_TRUE(decision || limiter.acquire("key", 0).remaining >= cost);
    }
    for (std::size_t index = 17; index < allowed.size(); ++index)
      EXPECT_GE(allowed[index].second - allowed[index - 17].first, 399ms);
  });
}

}  // namespace
}  // namespace redkit::test
