// What the Redis live store does beyond the contract: several processes, many pages, and damage.

#include <gmock/gmock.h>

#include <random>

#include "cluster/bucket_cache.hpp"
#include "contracts/implementations.hpp"
#include "rig/servers.hpp"
#include "support/events.hpp"

namespace headcount {
namespace {

using redkit::Key;

std::vector<Event> arrivals(int first, int count, const std::string& zone, Duration time) {
  std::vector<Event> events;
  events.reserve(count);
  for (int person = first; person < first + count; ++person)
    events.push_back(in("person-" + std::to_string(person), zone, time));
  return events;
}

std::map<std::string, std::string> everyone_in(LiveState& live) {
  std::map<std::string, std::string> people;
  live.each_person({}, [&](std::string_view id, auto moves, const Zones& zones) {
    if (const std::string stays = pack_stays(moves, zones); !stays.empty()) people.emplace(id, stays);
  });
  return people;
}

class RedisLive : public testing::Test {
 protected:
  RedisLive() { one->replace(site, create_in_memory(site, {})); }

  /// Through `node`, and to a state in memory that says what must come of it.
  void apply(LiveState& node, const std::vector<Event>& events, Duration clock) {
    const LiveState::Advance advance{model->position(), model->position() + 1, kStart + clock};
    const Backlog none = [](Window, const std::string&, const auto&) {};
    ASSERT_TRUE(node.apply(advance, events, none));
    model->apply(advance, events, none);
  }

  void expect_model(redis::RedisState& node) {
    node.refresh(true).get();
    EXPECT_EQ(node.occupancy("", kStart).zones, model->occupancy("", kStart).zones);
    EXPECT_TRUE(everyone_in(node) == everyone_in(*model));
  }

  std::shared_ptr<redis::RedisState> open() { return std::make_shared<redis::RedisState>(redis, site); }

  redkit::Client redis{redis_url(), {.prefix = new_prefix()}};
  redis::RedisStore store{redis};
  SiteHead site{1,
                "school",
                std::make_shared<const Rulebook>(settings_from(R"({"max_stay": "40m", "zones": {
      "hall": {}, "lab": {"parent_id": "hall"}, "gym": {"parent_id": "hall"}, "yard": {}}})")),
                1,
                kStart,
                0,
                1};
  std::shared_ptr<MemoryState> model = create_in_memory(site, {});
  std::shared_ptr<redis::RedisState> one = open();
  std::shared_ptr<redis::RedisState> other = open();
};

TEST_F(RedisLive, NodesThatTakeTurnsKeepThousandsOfPeopleRightThroughSplitsRollCallsAndExpiry) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must come again.
  const std::vector<std::string> zones{"hall", "lab", "gym", "yard", "annex"};
  for (int round = 0; round < 240; ++round) {
    const Duration now = round * 30s;
    std::vector<Event> events;
    for (auto left = random() % 400; left > 0; --left) {
      const std::string person = std::to_string(random() % 40'000);
      const std::string& zone = zones[random() % zones.size()];
      const Duration time = now - 1ms * (random() % 30'000);
      events.push_back(random() % 5 ? in(person, zone, time) : out(person, zone, time));
    }
    events.push_back(crossings("yard", now, 2, 1));
    if (round % 50 == 49)
      events.push_back(roll_call(round < 100 ? "lab" : "hall", now - 1min, {"7", "guest"}));
    apply(random() % 3 ? *one : *other, events, now);
    if (round % 40 == 39) expect_model(*other);
  }
  EXPECT_GT(keys_in(redis, "*people:*").size(), 2);
  expect_model(*open());

  apply(*one, {}, 10h);
  expect_model(*other);
  EXPECT_EQ(other->size(), model->size());
  EXPECT_EQ(redis.call("HLEN", Key("live:{1}:people:0")).integer(), 1);
}

TEST_F(RedisLive, NoKeyGrowsWithThePeopleOrTheRecords) {
  for (int batch = 0; batch < 1000; ++batch) apply(*one, arrivals(batch * 50, 50, "lab", 0s), 0s);
  for (const std::string& key : keys_in(redis, "*"))
    EXPECT_LT(redis.call("MEMORY", "USAGE", Key(key), "SAMPLES", 0).integer(), 1 << 20) << key;
  EXPECT_LT(redis.call("LLEN", Key("live:{1}:steps")).integer(), 500);
}

TEST_F(RedisLive, ARecordThatTwoNodesApplyCountsOnce) {
  other->refresh(false).get();
  const std::vector events{crossings("yard", 0s, 3)};
  EXPECT_TRUE(one->apply({1, 2, kStart}, events, nullptr));
  EXPECT_FALSE(other->apply({1, 2, kStart}, events, nullptr));
  EXPECT_EQ(other->count("yard"), 3);
}

TEST_F(RedisLive, TheLossOfAnyOneKeyIsNoticedAndANewGenerationEndsIt) {
  apply(*one, arrivals(0, 10'000, "lab", 0s), 0s);
  const std::vector<std::string> keys = keys_in(redis, "*");
  ASSERT_EQ(keys.size(), 3 + 2 * 3);
  for (const std::string& key : keys) {
    redis.call("DEL", Key(key));
    EXPECT_THROW(one->refresh(true).get(), LiveStateLost) << key;
    EXPECT_THROW(one->apply({2, 3, kStart}, arrivals(0, 100, "gym", 1s), nullptr), LiveStateLost) << key;
    other->replace(site, restore_in_memory(site, model->checkpoint()));
    expect_model(*one);
  }
  EXPECT_EQ(keys_in(redis, "*"), keys);
}

TEST_F(RedisLive, LargeRecordsAreRightWhetherOrNotTheUserMayWatch) {
  redkit::test::Server server;
  const redkit::Client admin(server.url());
  one = std::make_shared<redis::RedisState>(admin, site);
  one->replace(site, create_in_memory(site, {}));
  const auto watches = [&] { return admin.call("INFO", "commandstats").string().find("cmdstat_watch:"); };

  apply(*one, arrivals(0, 20'000, "lab", 0s), 0s);
  apply(*one, arrivals(10'000, 20'000, "gym", 1s), 1s);
  EXPECT_NE(watches(), std::string::npos);
  expect_model(*one);

  admin.call("ACL", "SETUSER", "default", "-watch");
  apply(*one, arrivals(20'000, 20'000, "yard", 2s), 2s);
  expect_model(*one);
}

TEST_F(RedisLive, ALargeRecordOverwritesNothingThatWasStoredSinceItsRead) {
  apply(*one, arrivals(0, 20'000, "lab", 0s), 0s);
  const std::vector<Event> overtaken = arrivals(0, 20'000, "gym", 1s);
  const Backlog none;
  const LiveState::Update update = one->start_update({2, 3, kStart + 1s}, overtaken, none);
  ASSERT_EQ(update(), std::nullopt);
  apply(*other, arrivals(0, 100, "yard", 1s), 1s);

  std::optional<bool> applied;
  while (!applied) applied = update();
  EXPECT_EQ(applied, false);
  expect_model(*one);
}

TEST_F(RedisLive, ALargeRecordDoesNotBringBackPartOfAPageThatWentSinceItsRead) {
  apply(*one, arrivals(0, 20'000, "lab", 0s), 0s);
  const std::vector<Event> events = arrivals(0, 20'000, "gym", 1s);
  const Backlog none;
  const LiveState::Update update = one->start_update({2, 3, kStart + 1s}, events, none);
  ASSERT_EQ(update(), std::nullopt);
  const Key page("live:{1}:people:1");
  redis.call("DEL", page);

  const auto finish = [&] {
    while (!update()) {
    }
  };
  EXPECT_THROW(finish(), LiveStateLost);
  EXPECT_EQ(redis.call("EXISTS", page).integer(), 0);
}

TEST_F(RedisLive, LargeAndSmallRecordsOfTwoNodesAgreeWithTheModel) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): a failure must come again.
  const std::vector<std::string> zones{"hall", "lab", "gym", "yard"};
  for (int round = 0; round < 30; ++round) {
    const Duration now = round * 7min;
    const int first = static_cast<int>(random() % 10'000), count = random() % 2 ? 12'000 : 50;
    std::vector<Event> events = arrivals(first, count, zones[random() % zones.size()], now);
    if (round % 10 == 9) events.push_back(roll_call("hall", now + 1s, {"guest"}));
    apply(random() % 4 ? *one : *other, events, now + 1s);
    if (round % 5 == 4) expect_model(*open());
  }
}

TEST(BucketCache, ForgetsABucketThatItHasNoRoomToUpdateAndGivesItsMemoryBack) {
  redis::BucketCache::Budget budget = 1000;
  const auto holding = [](const std::string& moves) {
    redis::NewBuckets buckets{{7}, std::vector<redis::NewBucket>(1)};
    buckets.buckets[0].add("ann", moves, kStart);
    return buckets;
  };
  {
    redis::BucketCache cache(budget);
    cache.put(holding("short"));
    EXPECT_THAT(cache.find(7), testing::Pointee(testing::EndsWith("short")));
    cache.put(holding(std::string(2000, 'x')));
    EXPECT_EQ(cache.find(7), nullptr);
    cache.put(holding("short"));
    EXPECT_LT(budget, 1000);
  }
  EXPECT_EQ(budget, 1000);
}

TEST_F(RedisLive, ARefreshThatRedisNeverAnswersIsAStoreError) {
  redkit::test::Server mortal;
  const auto node = std::make_shared<redis::RedisState>(redkit::Client(mortal.url()), site);
  node->replace(site, create_in_memory(site, {}));
  mortal.kill();
  EXPECT_THROW(node->refresh(true).get(), StoreError);
}

TEST_F(RedisLive, AKeyThatWasOverwrittenIsALossToo) {
  apply(*one, arrivals(0, 5, "lab", 0s), 0s);
  for (const char* key : {"head", "zones", "steps", "people:0"}) {
    redis.call("SET", Key(std::string("live:{1}:") + key), "something else");
    EXPECT_THROW(open()->apply({2, 3, kStart}, arrivals(0, 5, "gym", 1s), nullptr), LiveStateLost) << key;
    one->replace(site, restore_in_memory(site, model->checkpoint()));
    expect_model(*other);
  }
}

TEST_F(RedisLive, ARollbackIsNoticedEvenIfAnotherNodeHasSinceTakenOtherSteps) {
  std::map<std::string, std::string> saved;
  const auto roll_back = [&] {
    for (const auto& [key, bytes] : saved) redis.call("RESTORE", Key(key), 0, bytes, "REPLACE");
  };
  for (const std::string& key : keys_in(redis, "*")) saved[key] = redis.call("DUMP", Key(key)).string();
  one->apply({1, 2, kStart}, arrivals(0, 2, "lab", 0s), nullptr);
  roll_back();
  EXPECT_THROW(one->people({}), StoreError);
  EXPECT_THROW(one->refresh(false).get(), LiveStateRolledBack);
  EXPECT_EQ(std::pair(one->position(), one->count("")), std::pair(1L, 0L));

  one->apply({1, 2, kStart}, arrivals(0, 2, "lab", 0s), nullptr);
  roll_back();
  apply(*other, arrivals(0, 5, "yard", 0s), 0s);
  apply(*one, arrivals(5, 1, "gym", 0s), 0s);
  expect_model(*one);
}

TEST_F(RedisLive, AGenerationOfLaterSettingsIsNotReadUnderEarlierOnes) {
  SiteHead changed = site;
  changed.rulebook = std::make_shared<const Rulebook>(SiteSettings{});
  changed.position = changed.rules = 2;
  one->replace(changed, create_in_memory(changed, {}));
  EXPECT_THROW(other->refresh(false).get(), RulebookOutdated);
  other->use(changed);
  other->refresh(false).get();
  EXPECT_EQ(other->position(), 2);
}

TEST_F(RedisLive, ASmallerGenerationAndARemovalLeaveNoKeyBehind) {
  apply(*one, arrivals(0, 120'000, "lab", 0s), 0s);
  redis.call("DEL", Key("live:{1}:head"));
  other->replace(site, create_in_memory(site, {}));
  EXPECT_EQ(keys_in(redis, "*").size(), 5);
  store.remove(site.key);
  EXPECT_THAT(keys_in(redis, "*"), testing::IsEmpty());
}

}  // namespace
}  // namespace headcount
