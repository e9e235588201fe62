#include <sstream>

#include "redkit/cache.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using enum Proxy::Fault;
using Source = CacheBase::Source;
using Local = CacheOptions::Local;

class CacheFaults : public Faulty {
 protected:
  Cache<int> cache_on(const Client& client, CacheOptions options = {}) {
    options.second_delete = 0s;
    options.local_ttl = 1h;
    return {client, "rows", options, [this](std::string_view) { return row.load(); }};
  }

  /// The ids of the connections with a name.
  Words connections(const std::string& name) const {
    Words ids;
    std::istringstream lines(server.ask("CLIENT", "LIST").string());
    for (std::string line; std::getline(lines, line);) {
      if (holds(line, " name=" + name + ' ')) ids.push_back(line.substr(3, line.find(' ') - 3));
    }
    return ids;
  }

  std::atomic<int> row = 1;
  Cache<int> writer = cache_on(direct);
};

TEST_F(CacheFaults, WhicheverConnectionIsKilledAnothersWriteIsSeen) {
  const Cache<int> cache = cache_on(Client(server.url(), {.name = "reader"}), {.local = Local::all});
  for (int round = 0; round < 4; ++round) {
    ASSERT_EVENTUALLY(cache.lookup("k").source == Source::local && connections("reader").size() == 2);
    const bool tracking = round % 2 == 0;
    const std::string subscriber = server.ask("CLIENT", "LIST", "TYPE", "pubsub").string();
    for (const std::string& id : connections("reader")) {
      // In one step, so that no message about the write can be sent first.
      if (subscriber.starts_with("id=" + id + ' ') == tracking)
        direct.transaction(std::vector{Command("CLIENT", "KILL", "ID", id),
                                       Command("HSET", Key("cache:rows:k"), "value", 10 + round)});
    }
    EXPECT_EVENTUALLY(cache.get("k") == 10 + round);
  }
}

TEST_F(CacheFaults, ASilentlyLostMessageIsMadeUpForByTheHeartbeat) {
  const Cache<int> cache = cache_on(redis, {.local = Local::all, .timeout = 200ms});
  ASSERT_EVENTUALLY(cache.lookup("k").source == Source::local);
  proxy.blackhole();
  row = 2;
  writer.invalidate("k");
  EXPECT_EVENTUALLY(cache.get("k") == 2);
}

TEST_F(CacheFaults, AnInvalidationThatOvertakesItsValueStillWins) {
  const Cache<int> cache =
      cache_on(Client(proxy.url(), {.connect_timeout = 20s}), {.local = Local::all, .timeout = 20s});
  ASSERT_EVENTUALLY(cache.lookup("witness").source == Source::local);
  writer.put("k", 5);
  proxy.on_request("cache:rows:k", hold_reply);
  auto reader = in_background([&] { return cache.get("k"); });
  ASSERT_EVENTUALLY(proxy.struck());
  writer.put("k", 6);
  writer.invalidate("witness");
  ASSERT_EVENTUALLY(cache.stats().local_entries == 0);
  proxy.restore();
  EXPECT_EQ(reader.get(), 5);
  EXPECT_EQ(cache.get("k"), 6);
}

TEST_F(CacheFaults, AFlushEmptiesTheLocalTier) {
  const Cache<int> cache = cache_on(direct, {.local = Local::all});
  ASSERT_EVENTUALLY(cache.lookup("k").source == Source::local);
  row = 2;
  server.ask("FLUSHALL");
  EXPECT_EVENTUALLY(cache.get("k") == 2);
}

TEST_F(CacheFaults, WhileRedisIsDownReadersGetStaleValuesOrTheLoaders) {
  const Cache<int> cache = cache_on(redis, {.timeout = 400ms, .stale_for = 1h});
  const Cache<int> brief = cache_on(redis, {.timeout = 400ms, .stale_for = 1ms});
  cache.get("seen");
  cache.get("changed");
  brief.get("seen");
  proxy.cut();
  row = 2;
  const auto seen = cache.lookup("seen");
  EXPECT_EQ(std::tie(seen.value, seen.source), std::tuple(1, Source::stale));
  EXPECT_EQ(brief.get("seen"), 2);
  EXPECT_EQ(cache.lookup("unseen").source, Source::loader);
  EXPECT_FALSE(cache.invalidate("changed"));
  EXPECT_EQ(cache.get("changed"), 2);
  EXPECT_EVENTUALLY(holds(warnings().at(0), "without Redis"));

  proxy.restore();
  EXPECT_EVENTUALLY(cache.lookup("seen").source == Source::redis);
}

TEST_F(CacheFaults, WhileRedisIsDownThreadsStillShareOneLoad) {
  const Cache<int> cache = cache_on(redis, {.timeout = 100ms});
  proxy.cut();
  in_parallel(8, [&](int) {
    EXPECT_EQ(cache.get_or_load("k",
                                [&](std::string_view) {
                                  eventually([&] { return cache.stats().misses == 8; });
                                  std::this_thread::sleep_for(200ms);
                                  return 3;
                                }),
              3);
  });
  EXPECT_EQ(cache.stats().loads, 1);
}

TEST_F(CacheFaults, AFailedInvalidationIsRetriedAndMeanwhileItsOldValueIsNotRead) {
  const Cache<int> cache = cache_on(redis, {.timeout = 300ms});
  writer.get("k");
  row = 2;
  // Reads work and deletes do not.
  server.ask("ACL", "SETUSER", "default", "-unlink");
  EXPECT_FALSE(cache.invalidate("k"));
  ASSERT_EVENTUALLY(cache.stats().redis_failures >= 4);
  EXPECT_EQ(cache.get("k"), 2);
  EXPECT_EQ(writer.get("k"), 1);
  EXPECT_EQ(cache.stats().owed_invalidations, 1);

  server.ask("ACL", "SETUSER", "default", "+unlink");
  EXPECT_EVENTUALLY(cache.stats().owed_invalidations == 0);
  EXPECT_EQ(writer.get("k"), 2);
}

TEST_F(CacheFaults, TooManyFailedInvalidationsBecomeOneOfEverything) {
  const Cache<int> cache = cache_on(redis, {.timeout = 300ms});
  writer.get("unrelated");
  proxy.cut();
  EXPECT_FALSE(cache.invalidate(numbered("k", 100'001)));
  EXPECT_EQ(cache.stats().owed_invalidations, 1);
  proxy.restore();
  EXPECT_EVENTUALLY(server.ask("DBSIZE").integer() == 0);
}

TEST_F(CacheFaults, AFullServerServesWhatItHasAndTheLoaderTheRest) {
  const Cache<int> reader = cache_on(direct, {.stale_for = 1h});
  reader.get("kept");
  server.ask("CONFIG", "SET", "maxmemory", 1);
  row = 2;
  EXPECT_EQ(writer.get("new"), 2);
  EXPECT_EQ(writer.get("kept"), 1);
  EXPECT_TRUE(writer.invalidate("kept"));
  EXPECT_EQ(reader.get("kept"), 2);
}

TEST(Resharding, TheLocalTierHearsFromANodeThatHasJoined) {
  Cluster cluster;
  const auto loader = [](std::string_view) { return 1; };
  const Cache<int> cache(Client(cluster.url()), "rows",
                         {.local = Local::all, .local_ttl = 1h, .timeout = 20s}, loader);
  const Cache<int> writer(Client(cluster.url()), "rows", {.timeout = 20s});
  const int slot = cluster.slot_of("cache:rows:k");
  const Server& from = cluster.owner_of(slot);
  const Server& to = cluster.add_node();
  ASSERT_EVENTUALLY(cache.lookup("k").source == Source::local);

  cluster.begin_move(slot, from, to);
  cluster.move_keys(slot, from, to);
  for (const int value : {2, 3, 4}) {
    if (value == 4) cluster.end_move(slot, to);
    writer.put("k", value);
    ASSERT_EVENTUALLY(cache.get("k") == value);
    ASSERT_EVENTUALLY(cache.lookup("k").source == Source::local);
  }
}

}  // namespace
}  // namespace redkit::test
