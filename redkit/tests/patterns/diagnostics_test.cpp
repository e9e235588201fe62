#include "redkit/diagnostics.hpp"

#include <algorithm>

#include "redkit/cache.hpp"
#include "redkit/lock.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using enum Finding::Severity;

/// The worst on a topic, or one with no text.
Finding worst(const std::vector<Finding>& findings, std::string_view topic) {
  const auto found = std::ranges::find(findings, topic, &Finding::topic);
  return found == findings.end() ? Finding{} : *found;
}

RUN_ON_EACH_DEPLOYMENT(Diagnoses);

TEST_P(Diagnoses, BigKeysAreFoundOnEveryPrimary) {
  const Words names = numbered("big", 9);
  for (const std::string& name : names) redis.call("SETRANGE", Key(name), 20 << 20, "x");
  const Diagnosis diagnosis = diagnose(redis, {.scan_pause = 0ms});
  std::size_t found = 0;
  for (const ServerFacts& facts : diagnosis.servers) {
    EXPECT_TRUE(facts.scanned_all && facts.unchecked.empty());
    EXPECT_FALSE(facts.big_keys.empty());
    found +=
        std::ranges::count_if(facts.big_keys, [&](const auto& big) { return big.key.starts_with(prefix); });
  }
  EXPECT_EQ(found, names.size());
  EXPECT_EQ(worst(diagnosis.findings, "big_keys").severity, warning);
  EXPECT_EQ(worst(diagnosis.findings, "replication").what.empty(), GetParam() == Deployment::sentinel);
  for (const std::string& name : names) redis.call("DEL", Key(name));
}

TEST_P(Diagnoses, ASampleOfTrafficFindsTheHotKey) {
  const std::string hot = "hot \"\\\n\xff";
  const std::jthread load([&](const std::stop_token& stop) {
    const Script read("return redis.call('GET', KEYS[1])");
    for (int round = 0; !stop.stop_requested(); ++round) {
      redis.call(read, Key(hot));
      redis.call("GET", Key(std::to_string(round)));
    }
  });
  const Diagnosis diagnosis = diagnose(another_client(), {.scan_keys = 0, .monitor = 500ms});
  Words found;
  for (const ServerFacts& facts : diagnosis.servers) {
    for (const ServerFacts::HotKey& key : facts.hot_keys) found.push_back(key.key);
  }
  EXPECT_EQ(found, Words{prefix + hot});
  EXPECT_TRUE(holds(worst(diagnosis.findings, "hot_keys").what, R"(hot \"\\\x0a\xff")"));
}

TEST(Diagnosing, ItFindsWhatIsWrongWithARealServerAndNeverUsesKeys) {
  const Server server(
      {"maxmemory 1gb", "maxmemory-policy volatile-lfu", "lfu-log-factor 1", "rename-command KEYS \"\""});
  const Client redis(server.url());
  Cache<int>(redis, "lock", {.timeout = 20s}).put("k", 1);
  EXPECT_EQ(worst(diagnose(redis).findings, "eviction").severity, note);

  const auto hold = Lock(redis.with_prefix("appcache:"), "door").try_acquire();
  Command fill("SADD", Key("crowd\x1b[31m"));
  for (const std::string& id : numbered("", 10'000)) fill.add(id);
  redis.call(fill);
  redis.call("SET", Key("popular"), 1);
  redis.pipeline(std::vector(2000, Command("GET", Key("popular"))));
  redis.call("DEBUG", "SLEEP", 0.2);

  const Diagnosis diagnosis = diagnose(redis);
  EXPECT_EQ(diagnosis.findings.at(0).severity, problem);
  EXPECT_TRUE(holds(worst(diagnosis.findings, "eviction").what, "lock:door"));
  EXPECT_TRUE(holds(worst(diagnosis.findings, "big_keys").what, "10,000 items"));
  EXPECT_TRUE(holds(worst(diagnosis.findings, "hot_keys").what, "popular"));
  EXPECT_TRUE(holds(worst(diagnosis.findings, "slow_log").what, "DEBUG \"SLEEP\""));
  EXPECT_TRUE(holds(worst(diagnosis.findings, "persistence").what, "Nothing is saved"));
  for (const Finding& finding : diagnosis.findings)
    EXPECT_TRUE(holds(diagnosis.text(), finding.advice) && !finding.advice.empty());
  EXPECT_FALSE(holds(diagnosis.text(), "\x1b"));

  redis.call("DEBUG", "POPULATE", 5000);
  const ServerFacts part = diagnose(redis, {.scan_keys = 300}).servers.at(0);
  EXPECT_TRUE(!part.scanned_all && part.keys_scanned < 400);
}

TEST(Diagnosing, WhatAUserMayNotSeeIsNamedAndCostsNothingElse) {
  const Server server({"user ann on >pass ~* +@all -@dangerous +info"});
  const Diagnosis diagnosis =
      diagnose(Client("redis://ann:pass@" + server.address().text()), {.monitor = 200ms});
  Words unchecked;
  for (const auto& [what, cause] : diagnosis.servers.at(0).unchecked) unchecked.push_back(what);
  EXPECT_EQ(unchecked, (Words{"CONFIG", "MONITOR", "SLOWLOG"}));
  EXPECT_TRUE(holds(worst(diagnosis.findings, "memory").what, "no memory limit"));
}

TEST(Diagnosing, ADeadPrimaryOfAClusterIsAProblemAndTheOthersAreExamined) {
  Cluster cluster;
  cluster.nodes[0].kill();
  const Diagnosis diagnosis = diagnose(Client(cluster.nodes[1].url(), {.timeout = 1s}));
  EXPECT_EQ(worst(diagnosis.findings, "connection").server, cluster.nodes[0].address());
  EXPECT_EQ(std::ranges::count(diagnosis.servers, true, &ServerFacts::scanned_all), 2);
}

TEST(Diagnosing, EachFigureOutOfBoundsGivesItsFinding) {
  using Info = std::map<std::string, std::string>;
  const Info healthy{
      {"redis_version", "7.0.15"}, {"used_memory", "200000000"},       {"used_memory_rss", "210000000"},
      {"maxmemory", "1000000000"}, {"maxmemory_policy", "noeviction"}, {"maxclients", "100"},
      {"aof_enabled", "1"},        {"connected_slaves", "1"},          {"keyspace_hits", "50000"}};
  EXPECT_TRUE(findings_of({.info = healthy}).empty());
  const std::vector<std::tuple<Info, std::string, Finding::Severity>> cases{
      {{{"redis_version", "6.2.1"}}, "version", problem},
      {{{"maxmemory", "240000000"}}, "memory", warning},
      {{{"maxmemory", "205000000"}}, "memory", problem},
      {{{"maxmemory", "0"}, {"total_system_memory", "250000000"}}, "memory", warning},
      {{{"used_memory_rss", "900000000"}}, "memory", warning},
      {{{"used_memory_rss", "50000000"}}, "memory", warning},
      {{{"connected_clients", "90"}}, "clients", warning},
      {{{"rejected_connections", "1"}}, "clients", warning},
      {{{"client_recent_max_output_buffer", "99000000"}}, "clients", warning},
      {{{"keyspace_misses", "50000"}}, "hit_rate", note},
      {{{"maxmemory_policy", "allkeys-lru"}}, "eviction", note},
      {{{"rdb_last_bgsave_status", "err"}}, "persistence", problem},
      {{{"aof_enabled", "0"}}, "persistence", note},
      {{{"role", "slave"}}, "replication", problem},
      {{{"cluster_state", "fail"}}, "replication", problem}};
  for (auto [info, topic, severity] : cases) {
    info.insert(healthy.begin(), healthy.end());
    const std::vector<Finding> findings = findings_of({.info = info});
    ASSERT_EQ(findings.size(), 1) << topic;
    EXPECT_EQ(std::tie(findings[0].topic, findings[0].severity), std::tie(topic, severity));
  }
}

}  // namespace
}  // namespace redkit::test
