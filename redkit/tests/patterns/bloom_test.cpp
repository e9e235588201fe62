#include <algorithm>
#include <cmath>

#include "redkit/bloom_filter.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using enum BloomFilter::Answer;

RUN_ON_EACH_DEPLOYMENT(BloomFilters);

auto source_of(Words ids) {
  return [all = std::move(ids)](const BloomFilter::Add& add) { std::ranges::for_each(all, add); };
}

TEST_P(BloomFilters, AtCapacityItHasItsErrorRateAndMissesNoId) {
  for (const double rate : {0.01, 0.3}) {
    const BloomFilter filter(redis, "}ids", {.capacity = 10'000, .error_rate = rate});
    ASSERT_TRUE(filter.rebuild(source_of(numbered("in", 6000))));
    filter.add_all(numbered("in", 4000, 6000));
    EXPECT_EQ(std::ranges::count(filter.check_all(numbered("in", 10'000)), maybe), 10'000);
    // Four standard deviations of a binomial, and as much again for the filter's own fill.
    const double tolerance = 8 * std::sqrt(rate * (1 - rate) / 20'000);
    EXPECT_NEAR(std::ranges::count(filter.check_all(numbered("out", 20'000)), maybe) / 20'000.0, rate,
                tolerance);
    EXPECT_NEAR(filter.fill()->error_rate, rate, tolerance);
    EXPECT_NEAR(filter.fill()->ratio, 0.53, 0.04);
  }
  ASSERT_EQ(keys().size(), 1);
  EXPECT_EQ(redis.call("TTL", Key(keys()[0])).integer(), -1);
}

TEST_P(BloomFilters, ItIsNotReadyUntilItIsBuiltInFull) {
  const BloomFilter filter(redis, "ids");
  filter.add("a");
  EXPECT_EQ(filter.check("b"), not_ready);
  const auto broken = [](const BloomFilter::Add& add) {
    source_of(numbered("", 1000))(add);
    throw std::runtime_error("the database went away");
  };
  EXPECT_THROW(filter.rebuild(broken), std::runtime_error);
  EXPECT_EQ(filter.check("1"), not_ready);
  EXPECT_FALSE(filter.fill());
  EXPECT_TRUE(filter.rebuild(source_of({all_bytes()})));
  EXPECT_EQ(filter.check_all(Words{all_bytes(), "1"}), (std::vector{maybe, absent}));
}

TEST_P(BloomFilters, ARebuildThatIsOvertakenOrLosesItsKeyChangesNothing) {
  const BloomFilter filter(redis, "ids");
  EXPECT_FALSE(
      filter.rebuild([&](const BloomFilter::Add&) { EXPECT_TRUE(filter.rebuild(source_of({"later"}))); }));
  EXPECT_FALSE(filter.rebuild([&](const BloomFilter::Add& add) {
    source_of(numbered("", 500))(add);
    redis.call("DEL", Key("bloom:{ids}:next"));
    source_of(numbered("", 500, 500))(add);
  }));
  EXPECT_EQ(filter.check("later"), maybe);
}

TEST_P(BloomFilters, DeletedResizedAndRebuiltUnderLoadItNeverDeniesAnId) {
  // Ids below `stored` are in the database, and those below `added` have been given to the filter too.
  std::atomic<int> stored = 0;
  std::atomic<int> added = 0;
  std::atomic<int> answered = 0;
  std::atomic<bool> going = true;
  in_parallel(3, [&](int role) {
    const BloomFilter filter(another_client(), "ids");
    while (role == 0 && going) {
      filter.add(std::to_string(stored++));
      ++added;
    }
    while (role == 1 && going) {
      const int end = added;
      const auto answers = filter.check_all(numbered("", std::min(end, 100), std::max(end - 100, 0)));
      ASSERT_EQ(std::ranges::count(answers, absent), 0);
      answered += static_cast<int>(std::ranges::count(answers, maybe));
    }
    if (role != 2) return;
    for (int round = 1; round <= 9; ++round) {
      if (round % 3 == 0) redis.call("DEL", Key("bloom:{ids}"));
      const BloomFilter resized(redis, "ids",
                                {.capacity = 100'000L * round, .error_rate = round % 2 == 0 ? 0.001 : 0.01});
      EXPECT_TRUE(resized.rebuild([&](const BloomFilter::Add& add) {
        const int end = stored;
        source_of(numbered("", end))(add);
        eventually([&] { return added > end + 10; });
      }));
      EXPECT_EQ(std::ranges::count(filter.check_all(numbered("", added)), absent), 0);
    }
    going = false;
  });
  EXPECT_GT(answered, 0);
}

TEST_P(BloomFilters, AnIdHasTheSamePlacesForGood) {
  // From SHA-1("abc"), which starts a9993e364706 816aba3e2571, for 1,024 bits and three hashes.
  const BloomFilter filter(redis, "ids", {.capacity = 1, .error_rate = 0.125});
  filter.rebuild(source_of({"abc"}));
  for (const int place : {774, 119, 489})
    EXPECT_EQ(redis.call("GETBIT", Key("bloom:{ids}"), 512 + place).integer(), 1) << place;
  EXPECT_EQ(filter.fill()->ratio, 3.0 / 1024);
  EXPECT_BAD_OPTION("capacity", BloomFilter(redis, "b", {.capacity = 1'000'000'000}));
  EXPECT_BAD_OPTION("error_rate", BloomFilter(redis, "b", {.error_rate = NAN}));
}

}  // namespace
}  // namespace redkit::test
