#include "redkit/cache.hpp"

#include <set>

#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using Source = CacheBase::Source;
using Local = CacheOptions::Local;

class Caches : public OnEach {
 protected:
  /// Over a source in which every key but "none" has the value of `row`.
  Cache<int> cache_on(const Client& client, CacheOptions options = {}) {
    options.timeout = 20s;
    options.second_delete = 0s;
    return {client, "rows", options, [this](std::string_view key) -> std::optional<int> {
              ++loads;
              return key == "none" ? std::nullopt : std::optional(row.load());
            }};
  }

  std::atomic<int> row = 1, loads = 0;
};
INSTANTIATE_ON_EACH_DEPLOYMENT(Caches);

TEST_P(Caches, ValuesAndAbsenceAreLoadedOnceEachWithItsOwnTtl) {
  const Cache<int> cache = cache_on(redis);
  EXPECT_EQ(cache.lookup(all_bytes()).source, Source::loader);
  EXPECT_EQ(cache.get("none"), std::nullopt);
  const Cache<int> elsewhere = cache_on(another_client());
  EXPECT_EQ(elsewhere.get(all_bytes()), 1);
  EXPECT_EQ(elsewhere.get("none"), std::nullopt);
  EXPECT_EQ(loads, 2);
  EXPECT_EQ(std::tuple(cache.stats().misses, cache.stats().loads, elsewhere.stats().redis_hits),
            std::tuple(2, 2, 2));
  EXPECT_NEAR(redis.call("TTL", Key("cache:rows:none")).real(), 50, 10);

  std::set<std::int64_t> ttls;
  for (const std::string& key : numbered("k", 100)) {
    cache.get(key);
    ttls.insert(redis.call("TTL", Key("cache:rows:" + key)).integer());
  }
  EXPECT_GT(ttls.size(), 20);
  EXPECT_TRUE(*ttls.begin() >= 290 && *ttls.rbegin() <= 360);
}

struct Point {
  int x = 0, y = 0;
};
struct PointCodec {
  static std::string encode(const Point& point) {
    return std::to_string(point.x) + ',' + std::to_string(point.y);
  }
  static Point decode(std::string_view bytes) {
    const std::size_t comma = bytes.find(',');
    return {Codec<int>::decode(bytes.substr(0, comma)), Codec<int>::decode(bytes.substr(comma + 1))};
  }
};

TEST_P(Caches, AnyTypeGoesThroughItsCodecAndWhatCannotBeDecodedIsLoadedAgain) {
  const Cache<std::string> texts(redis, "rows", {.timeout = 20s});
  texts.put("empty", "");
  texts.put("k", all_bytes());
  const auto never = [](std::string_view) -> std::string { throw std::logic_error("loaded"); };
  EXPECT_EQ(texts.get_or_load("empty", never), "");
  EXPECT_EQ(texts.get_or_load("k", never), all_bytes());

  const Cache<Point, PointCodec> points(redis, "rows", {.timeout = 20s},
                                        [](std::string_view) { return Point{3, 4}; });
  EXPECT_EQ(points.get("k")->y, 4);
  EXPECT_EQ(points.lookup("k").source, Source::redis);
  EXPECT_EQ(points.stats().undecodable, 1);
}

TEST_P(Caches, ProcessesShareOneLoad) {
  EXPECT_EQ(sum_of_peers(3, "load"), 12);
  EXPECT_EQ(redis.call("GET", Key("loads")).integer(), 1);
}

TEST_P(Caches, ALoaderThatDiedIsReplacedAfterItsLease) {
  EXPECT_NE(Process(peer("load", {"die"})).wait(), 0);
  EXPECT_EQ(sum_of_peers(1, "load"), 4);
}

TEST_P(Caches, ASlowLoadKeepsItsClaimAndWaitersTimeOutRatherThanGetNothing) {
  const Cache<int> cache = cache_on(redis, {.wait = 100ms, .load_lease = 1s});
  const auto slow = [&](std::string_view key) {
    EXPECT_THROW(cache.get(key), Timeout);
    EXPECT_THROW(cache_on(another_client(), {.wait = 1500ms}).get(key), Timeout);
    return 7;
  };
  EXPECT_EQ(cache.get_or_load("k", slow), 7);
  EXPECT_EQ(cache.get("k"), 7);
  EXPECT_EQ(loads, 0);
}

TEST_P(Caches, ALoadersExceptionIsPassedOnAndNothingIsCached) {
  const Cache<int> cache = cache_on(redis, {.wait = 0s});
  EXPECT_THROW(cache.get_or_load("k", [](std::string_view) -> int { throw Unavailable("the loader's own"); }),
               Unavailable);
  EXPECT_EQ(keys(), Words{});
  EXPECT_EQ(cache.get("k"), 1);
  EXPECT_EQ(cache.stats().load_failures, 1);
}

TEST_P(Caches, NoMoreLoadersRunThanAllowed) {
  const Cache<int> cache = cache_on(redis, {.max_loaders = 3, .wait = 30s});
  std::atomic<int> running = 0;
  in_parallel(12, [&](int thread) {
    cache.get_or_load(std::to_string(thread), [&](std::string_view) {
      EXPECT_LE(++running, 3);
      std::this_thread::sleep_for(30ms);
      return --running;
    });
  });
  EXPECT_EQ(cache.stats().loads, 12);
}

TEST_P(Caches, AParkedLoadCannotBringBackWhatWasInvalidated) {
  const CacheOptions options{.local = Local::all, .stale_for = 1h};
  const Cache<int> cache = cache_on(redis, options);
  const Cache<int> elsewhere = cache_on(another_client(), options);
  for (const Cache<int>* writer : {&cache, &elsewhere}) {
    const std::string key = writer == &cache ? "here" : "there";
    Gate parked;
    Gate resume;
    auto old_reader = in_background([&] {
      return cache.get_or_load(key, [&](std::string_view) {
        const int old = row;
        parked.open();
        resume.wait();
        return old;
      });
    });
    ASSERT_TRUE(parked.wait());
    ++row;
    EXPECT_TRUE(writer->invalidate(key));
    if (writer == &elsewhere) {
      EXPECT_EQ(cache.get(key), row);
    }
    resume.open();
    EXPECT_EQ(old_reader.get(), row - 1);
    for (int read = 0; read < 3; ++read)
      EXPECT_EQ(std::pair(cache.get(key), elsewhere.get(key)),
                std::pair(std::optional(row.load()), std::optional(row.load())));
  }
}

TEST_P(Caches, TheLocalTierFollowsOthersWritesAndSeesItsOwnAtOnce) {
  const Cache<int> cache = cache_on(redis, {.local = Local::all});
  const Cache<int> elsewhere = cache_on(another_client());
  for (const std::string& key : numbered("k", 6)) {
    ASSERT_EVENTUALLY(cache.lookup(key).source == Source::local);
    elsewhere.put(key, 5);
    ASSERT_EVENTUALLY(cache.get(key) == 5);
    ASSERT_EVENTUALLY(cache.lookup(key).source == Source::local);
    cache.put(key, 6);
    EXPECT_EQ(cache.get(key), 6);
    cache.invalidate(key);
    EXPECT_EQ(cache.get(key), 1);
  }
}

TEST_P(Caches, ReadersInManyThreadsEndAtTheLastValue) {
  const Cache<int> cache = cache_on(redis, {.local = Local::all});
  const Cache<int> writer = cache_on(another_client());
  in_parallel(4, [&](int thread) {
    while (thread == 0 && row < 200) {
      ++row;
      writer.invalidate("k");
    }
    while (row < 200) cache.get("k");
  });
  EXPECT_EVENTUALLY(cache.get("k") == 200);
}

TEST_P(Caches, TheLocalTierIsBoundedAndKeepsNothingPastItsTtl) {
  const Cache<int> few = cache_on(redis, {.local = Local::all, .local_entries = 5});
  const Cache<int> small = cache_on(redis, {.local = Local::all, .local_bytes = 12});
  for (const std::string& key : numbered("k", 20, 10)) {
    ASSERT_EVENTUALLY(few.lookup(key).source == Source::local && small.lookup(key).source == Source::local);
  }
  EXPECT_EQ(std::pair(few.stats().local_entries, small.stats().local_bytes), std::pair(5UL, 12UL));

  const Cache<int> brief = cache_on(redis, {.ttl = 300ms, .jitter = 0s, .local = Local::all});
  ASSERT_EVENTUALLY(brief.lookup("brief").source == Source::local);
  row = 2;
  std::this_thread::sleep_for(302ms);
  EXPECT_EQ(brief.get("brief"), 2);
}

TEST_P(Caches, OnlyHotKeysAreKeptLocallyIfSoChosen) {
  const Cache<int> cache = cache_on(redis, {.local = Local::hot_keys, .hot_reads = 10});
  ASSERT_EVENTUALLY(cache.lookup("hot").source == Source::local);
  for (int read = 0; read < 5; ++read) EXPECT_NE(cache.lookup("cold").source, Source::local);
  EXPECT_EQ(cache.hot_keys(), Words{"hot"});
  EXPECT_EVENTUALLY(cache.hot_keys().empty());
}

TEST_P(Caches, AHotKeyIsSpreadOverCopiesThatInvalidationReaches) {
  const Cache<int> cache = cache_on(redis, {.hot_reads = 2, .copies = 8});
  ASSERT_EVENTUALLY(cache.get("{hot}") == 1 && keys().size() == 9);
  EXPECT_EQ(loads, 1);
  if (GetParam() == Deployment::cluster) {
    std::set<std::int64_t> slots;
    for (const std::string& key : keys()) slots.insert(redis.call("CLUSTER", "KEYSLOT", Key(key)).integer());
    EXPECT_EQ(slots.size(), 9);
  }
  const Cache<int> writer = cache_on(another_client(), {.copies = 8});
  writer.put("{hot}", 2);
  for (int read = 0; read < 50; ++read) ASSERT_EQ(cache.get("{hot}"), 2);
  writer.invalidate("{hot}");
  EXPECT_EQ(keys(), Words{});
}

TEST_P(Caches, AValueNearItsEndIsRefreshedWhileReadersGetTheOldOne) {
  for (const Local local : {Local::off, Local::all}) {
    const Cache<int> cache =
        cache_on(redis, {.ttl = 1h, .jitter = 0s, .refresh_ahead = 1h - 200ms, .local = local});
    cache.invalidate("k");
    cache.get("k");
    ++row;
    EXPECT_EVENTUALLY(cache.get("k") == row && cache.stats().refreshes > 0);
    EXPECT_EQ(cache.stats().misses, 1);
  }
}

TEST_P(Caches, AGuardSparesTheLoaderAndLearnsOfNewRows) {
  const BloomFilter known(redis, "known");
  const Cache<int> cache = cache_on(redis, {.guard = known});
  EXPECT_EQ(cache.lookup("before it is built").source, Source::loader);
  known.rebuild([](const BloomFilter::Add& add) { add("old"); });
  EXPECT_EQ(cache.get("old"), 1);
  const auto unknown = cache.lookup("new");
  EXPECT_EQ(std::tie(unknown.value, unknown.source), std::tuple(std::nullopt, Source::guard));
  EXPECT_EQ(loads, 2);
  cache.invalidate("new");
  EXPECT_EQ(cache.get("new"), 1);
}

TEST_P(Caches, TheSecondDeleteRemovesWhatALaggingReplicaGave) {
  const Cache<int> cache(redis, "rows", {.second_delete = 1s, .timeout = 20s},
                         [&](std::string_view) { return row.load(); });
  for (const bool all : {false, true}) {
    all ? cache.invalidate_all() : cache.invalidate("k");
    EXPECT_EQ(cache.get("k"), row);
    ++row;
    EXPECT_EVENTUALLY(cache.get("k") == row);
  }
}

TEST_P(Caches, AValueOverTheLimitIsReturnedButNotKept) {
  const Cache<int> cache = cache_on(redis, {.max_value_bytes = 2});
  row = 100;
  EXPECT_EQ(cache.get("k"), 100);
  EXPECT_EQ(cache.lookup("k").source, CacheBase::Source::loader);
  EXPECT_EVENTUALLY(keys().empty());
  cache.put("k", 10);
  EXPECT_BAD_OPTION("value", cache.put("k", 100));
  EXPECT_EQ(keys(), Words{});
  EXPECT_EQ(cache.stats().oversized, 2);
}

TEST_P(Caches, AChangeFeedInvalidatesItsKeysAndAfterAGapAll) {
  const Cache<int> cache = cache_on(redis);
  for (const std::string& key : numbered("k", 600)) cache.get(key);
  Cache<int>(redis, "rows:k", {.timeout = 20s}).put("of another cache", 1);

  struct Feed : ChangeFeed {
    Changes next(const std::stop_token&) override {
      return left.empty() ? Changes{{"k1", "k2"}} : Changes{.gap = true};
    }
    void acknowledge() override {
      left.push_back(count_keys());
      if (left.size() == 2) stop.request_stop();
    }
    std::function<std::size_t()> count_keys;
    std::vector<std::size_t> left;
    std::stop_source stop;
  } feed;
  feed.count_keys = [&] { return keys().size(); };
  cache.follow(feed, feed.stop.get_token());
  EXPECT_EQ(feed.left, (std::vector<std::size_t>{599, 1}));
}

TEST_P(Caches, BadOptionsAreNamed) {
  EXPECT_BAD_OPTION("ttl", Cache<int>(redis, "c", {.ttl = 0s}));
  EXPECT_BAD_OPTION("refresh_ahead", Cache<int>(redis, "c", {.refresh_ahead = 1s}));
  EXPECT_BAD_OPTION("max_loaders", Cache<int>(redis, "c", {.max_loaders = 0}));
  EXPECT_BAD_OPTION("copies", Cache<int>(redis, "c", {.local = Local::all, .copies = 2}));
  EXPECT_BAD_OPTION("timeout", Cache<int>(redis, "c", {.timeout = 0s}));
  EXPECT_BAD_OPTION("loader", Cache<int>(redis, "c").get("k"));
}

}  // namespace
}  // namespace redkit::test
