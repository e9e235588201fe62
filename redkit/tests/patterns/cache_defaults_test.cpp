#include <latch>

#include "redkit/cache.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

RUN_ON_EACH_DEPLOYMENT(CacheDefaults);

TEST_P(CacheDefaults, TheJitterAndTheTimeForAbsenceScaleToTheTtl) {
  const Cache<int> cache(redis, "c", {.ttl = 10s, .timeout = 20s});
  for (const std::string& key : numbered("k", 50)) {
    cache.put(key, 1);
    EXPECT_LE(redis.call<int>("PTTL", Key("cache:c:" + key)), 12'000);
  }
  cache.get_or_load("none", [](std::string_view) { return std::nullopt; });
  EXPECT_LE(redis.call<int>("PTTL", Key("cache:c:none")), 2'000);
  EXPECT_GT(redis.call<int>("PTTL", Key("cache:c:none")), 0);
}

TEST_P(CacheDefaults, LoadersThatHoldEveryTurnCanReadTheSameCache) {
  const Cache<int> cache(redis, "c", {.timeout = 20s});
  std::latch all_loading(64);
  in_parallel(65, [&](int number) {
    const auto rate = [](std::string_view) { return 3; };
    if (number == 64) {
      // It claims the key that the loaders need, and then has to wait for a turn.
      all_loading.wait();
      return void(cache.get_or_load("shared", rate));
    }
    const std::optional<int> value = cache.get_or_load(std::to_string(number), [&](std::string_view key) {
      all_loading.arrive_and_wait();
      EXPECT_EVENTUALLY(redis.call<bool>("EXISTS", Key("cache:c:shared")));
      return *cache.get_or_load("shared", rate) + *cache.get_or_load(std::string(key) + "own", rate);
    });
    EXPECT_EQ(value, 6);
  });
}

TEST_P(CacheDefaults, ReadersOfAValueThatCannotBeStoredDoNotLoadOneAfterAnother) {
  for (const std::optional<std::string>& value :
       {std::optional<std::string>("large"), std::optional<std::string>()}) {
    std::atomic<int> loads = 0;
    std::latch all_asking(6);
    in_parallel(6, [&](int) {
      const Cache<std::string> own(another_client(), value ? "large" : "absent",
                                   {.absent_ttl = 0s, .max_value_bytes = 2, .timeout = 20s});
      all_asking.arrive_and_wait();
      const auto load = [&](std::string_view) {
        if (++loads > 1) {
          EXPECT_EVENTUALLY(loads == 6);
        } else {
          std::this_thread::sleep_for(200ms);
        }
        return value;
      };
      EXPECT_EQ(own.get_or_load("key", load), value);
    });
  }
}

TEST_P(CacheDefaults, TheSecondDeleteSparesAValueThatWasPutAndNotOneThatWasLoaded) {
  for (const bool all : {false, true}) {
    const Cache<int> cache(redis, all ? "all" : "some", {.timeout = 20s}, [](std::string_view) { return 1; });
    ASSERT_TRUE(all ? cache.invalidate_all() : cache.invalidate(Words{"put", "loaded"}));
    cache.put("put", 2);
    cache.get("loaded");
    ASSERT_EVENTUALLY(cache.lookup("loaded").source == CacheBase::Source::loader);
    std::this_thread::sleep_for(100ms);
    EXPECT_EQ(cache.get("put"), 2);
  }
}

TEST(CacheRights, InvalidatingAllNeedsNoRightToClientAndRecoversWithNoneToScan) {
  const Server server({"user app on >pw ~* &* +@all -client", "user narrow on >pw ~* &* +@all -scan"});
  for (const std::string user : {"app", "narrow"}) {
    const Client redis(server.url(), {.user = user, .password = "pw", .on_warning = [](std::string_view) {}});
    int row = 1;
    const Cache<int> cache(redis, user, {.ttl = 500ms, .load_lease = 100ms},
                           [&](std::string_view) { return row; });
    cache.get("key");
    row = 2;
    EXPECT_EQ(cache.invalidate_all(), user == "app");
    EXPECT_EQ(cache.get("key"), 2);
    EXPECT_EVENTUALLY(cache.lookup("key").source == CacheBase::Source::redis);
    EXPECT_EQ(cache.get("key"), 2);
  }
}

}  // namespace
}  // namespace redkit::test
