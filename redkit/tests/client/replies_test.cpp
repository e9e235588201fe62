#include <list>
#include <map>
#include <set>

#include "redkit/counter.hpp"
#include "redkit/scan.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

RUN_ON_EACH_DEPLOYMENT(Replies);

TEST_P(Replies, ComeAsTheTypeThatIsAskedFor) {
  const Key text("text"), hash("hash"), board("board");
  EXPECT_TRUE(redis.call<bool>("SET", text, 300, "NX"));
  EXPECT_FALSE(redis.call<bool>("SET", text, 1, "NX"));
  EXPECT_EQ(redis.call<int>("GET", text), 300);
  EXPECT_EQ(redis.call<std::string>("STRLEN", text), "3");
  EXPECT_EQ(redis.call<std::optional<int>>("GET", Key("none")), std::nullopt);
  redis.call<void>("HSET", hash, "a", 1, "b", 2.5);
  using Numbers = std::map<std::string, double>;
  EXPECT_EQ(redis.call<Numbers>("HGETALL", hash), (Numbers{{"a", 1}, {"b", 2.5}}));
  EXPECT_EQ(redis.call<std::set<std::string>>("HKEYS", hash), (std::set<std::string>{"a", "b"}));
  using Two = std::tuple<int, std::optional<std::string>>;
  EXPECT_EQ(redis.call<Two>("HMGET", hash, "a", "c"), Two(1, std::nullopt));
  redis.call("ZADD", board, 2, "y", 1, "x");
  using Scores = std::list<std::pair<std::string, double>>;
  EXPECT_EQ(redis.call<Scores>("ZRANGE", board, 0, -1, "WITHSCORES"), (Scores{{"x", 1}, {"y", 2}}));
  redis.call("XADD", Key("log"), "1-1", "a", 1);
  EXPECT_EQ((redis.call<std::map<std::string, Numbers>>("XRANGE", Key("log"), "-", "+").at("1-1")),
            (Numbers{{"a", 1}}));
}

TEST_P(Replies, ThatDoNotFitTheTypeAreRefused) {
  redis.call("RPUSH", Key("list"), 300, -1, "x");
  EXPECT_THROW(redis.call<std::uint8_t>("LINDEX", Key("list"), 0), BadReply);
  EXPECT_THROW(redis.call<bool>("LINDEX", Key("list"), 0), BadReply);
  EXPECT_THROW(redis.call<unsigned>("LINDEX", Key("list"), 1), BadReply);
  EXPECT_THROW(redis.call<std::string>("LINDEX", Key("list"), 9), BadReply);
  EXPECT_THROW(redis.call<std::vector<int>>("LRANGE", Key("list"), 0, -1), BadReply);
  EXPECT_THROW((redis.call<std::pair<int, int>>("LRANGE", Key("list"), 0, -1)), BadReply);
  EXPECT_THROW((redis.call<std::map<int, int>>("LRANGE", Key("list"), 0, -1)), BadReply);
  EXPECT_THROW(redis.call<void>("GET", Key("list")), ServerError);
}

TEST_P(Replies, AScanFindsTheMatchingKeysOfEveryPrimaryWithoutThePrefix) {
  static_assert(std::ranges::input_range<Scan>);
  const Words users = numbered("user:", 2000);
  std::vector<Command> writes{Command("SET", Key("other"), 1)};
  for (const std::string& user : users) writes.emplace_back("SET", Key(user), 1);
  redis.pipeline(writes);
  std::set<std::string> found;
  for (const std::string& key : redis.scan("user:*")) found.insert(key);
  EXPECT_EQ(found, std::set(users.begin(), users.end()));
  EXPECT_EQ(std::ranges::distance(redis.scan("none*")), 0);
}

TEST_P(Replies, TheHookHearsOfEachCommandsNameTimeAndOutcome) {
  Words heard;
  std::chrono::nanoseconds longest{};
  const Client traced = another_client({.on_command = [&](const CommandTrace& trace) {
    heard.push_back(std::string(trace.name)
                        .append(" ")
                        .append(trace.key)
                        .append(trace.outcome.failed() ? " failed" : ""));
    longest = std::max(longest, trace.duration);
    throw std::runtime_error("a tracer's fault");
  }});
  traced.call("BLPOP", Key("list"), 0.05);
  traced.call("SET", Key("a"), "x");
  EXPECT_THROW(traced.call("INCR", Key("a")), ServerError);
  traced.transaction(std::vector{Command("GET", Key("a")), Command("DEL", Key("a"))});
  Counter(traced, "n").compare_and_set(0, 1);
  EXPECT_EQ(heard, (Words{"BLPOP list", "SET a", "INCR a failed", "EXEC a", "EVALSHA counter:n"}));
  EXPECT_GE(longest, 50ms);
}

}  // namespace
}  // namespace redkit::test
