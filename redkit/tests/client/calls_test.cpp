#include <set>

#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

RUN_ON_EACH_DEPLOYMENT(Calls);

TEST_P(Calls, KeysAndValuesAreBinarySafeAndKeysGetThePrefix) {
  const std::string large = all_bytes() + std::string(5 << 20, 'x');
  redis.call("SET", Key(all_bytes()), large);
  EXPECT_TRUE(redis.call("GET", Key(all_bytes())).string() == large);
  EXPECT_EQ(keys(), Words{all_bytes()});
  EXPECT_EQ(redis.with_prefix("").call("STRLEN", prefix + all_bytes()).integer(), large.size());
  EXPECT_EQ(redis.call("GET", Key("none")).optional_string(), std::nullopt);
}

TEST_P(Calls, NumbersKeepEveryDigit) {
  EXPECT_EQ(redis.call("INCRBY", Key("n"), INT64_MAX).integer(), INT64_MAX);
  EXPECT_EQ(redis.call("EXPIRE", Key("n"), 100000.0).integer(), 1);
  redis.call("ZADD", Key("z"), 0.1 + 0.2, "m");
  EXPECT_EQ(redis.call("ZSCORE", Key("z"), "m").real(), 0.1 + 0.2);
}

TEST_P(Calls, AnErrorIsThrownWithItsCode) {
  redis.call("SET", Key("text"), "words");
  try {
    redis.call("LPUSH", Key("text"), 1);
    ADD_FAILURE();
  } catch (const ServerError& error) {
    EXPECT_EQ(error.code(), "WRONGTYPE");
  }
  EXPECT_THROW(redis.call("GET", Key("text")).integer(), BadReply);
  EXPECT_THROW(redis.call("GET", Key("text")).array(), BadReply);
  EXPECT_THROW(redis.call(""), ServerError);
}

TEST_P(Calls, AScriptThatSaysBusyHasRunOnce) {
  const Script book("redis.call('INCR', KEYS[1]) return redis.error_reply('BUSY the seat is taken')");
  EXPECT_THROW(redis.call(book, Key("runs")), ServerError);
  const auto& runs = redis.call("MGET", Key("runs"))[0];
  EXPECT_EQ(runs.integer(), 1);
}

TEST_P(Calls, AReplyThatHiredisMayNotReadHarmsNoOtherCall) {
  const std::int64_t connection = redis.call("CLIENT", "ID").integer();
  std::promise<void> answered;
  redis.call_async(Command("COMMAND", "DOCS"), [&](const Reply&) { answered.set_value(); });
  answered.get_future().wait();
  EXPECT_EQ(redis.call("CLIENT", "ID").integer(), connection);
}

TEST_P(Calls, AKeyThatIsNotMarkedStillFindsItsServer) {
  for (const std::string& key : numbered("k", 20)) {
    redis.call("SET", Key(key), 1);
    EXPECT_EQ(redis.call("OBJECT", "ENCODING", prefix + key).string(), "int");
  }
}

TEST_P(Calls, APipelineGivesEachCommandItsOwnOutcomeInOrder) {
  const Script append("return redis.call('RPUSH', KEYS[1], ARGV[1])");
  std::vector<Command> commands;
  for (int index = 0; index < 3000; ++index) {
    const Key list("list" + std::to_string(index % 10));
    commands.push_back(index % 3 == 0 ? Command(append, list, index) : Command("RPUSH", list, index));
  }
  commands.emplace_back("INCR", Key("list0"));
  const std::vector<Reply> replies = redis.pipeline(commands);
  for (int index = 0; index < 3000; ++index) ASSERT_EQ(replies[index].integer(), index / 10 + 1);
  EXPECT_THROW(replies.back().check(), ServerError);
  EXPECT_TRUE(redis.pipeline({}).empty());
}

TEST_P(Calls, NothingRunsInsideATransaction) {
  const std::vector pair{Command("INCR", Key("{t}a")), Command("INCR", Key("{t}b"))};
  in_parallel(8, [&](int) {
    for (int round = 0; round < 100; ++round) {
      const std::vector<Reply> replies = redis.transaction(pair);
      ASSERT_EQ(replies[0].integer(), replies[1].integer());
    }
  });
  EXPECT_THROW(redis.transaction(std::vector{pair[0], Command("NOSUCH")}), ServerError);
  EXPECT_EQ(redis.call("GET", Key("{t}a")).integer(), 800);
}

TEST_P(Calls, EachOfManyThreadsGetsItsOwnReplies) {
  in_parallel(32, [&](int thread) {
    const Key own(std::to_string(thread));
    for (int round = 1; round <= 200; ++round) {
      ASSERT_EQ(redis.call("INCRBY", own, thread).integer(), round * thread);
      if (round % 50 == thread) std::this_thread::sleep_for(3ms);
    }
  });
}

TEST_P(Calls, FuturesAndCallbacksCompleteInOrderAndACallbackMayCall) {
  std::vector<std::future<Reply>> futures;
  futures.reserve(500);
  for (int index = 0; index < 500; ++index) futures.push_back(redis.call_async(Command("INCR", Key("n"))));
  for (int index = 0; index < 500; ++index) ASSERT_EQ(futures[index].get().integer(), index + 1);
  EXPECT_THROW(redis.call_async(Command("LPOP", Key("n"))).get(), ServerError);

  std::promise<std::int64_t> sum;
  redis.call_async(Command("INCR", Key("n")), [&](const Reply& reply) {
    sum.set_value(reply.integer() + redis.call("INCR", Key("n")).integer());
  });
  EXPECT_EQ(sum.get_future().get(), 501 + 502);
}

TEST_P(Calls, TheLastCopyOfAClientMayGoAnywhereAndItsCallsFinish) {
  std::future<Reply> future = another_client().call_async(Command("INCR", Key("n")));
  EXPECT_EQ(future.get().integer(), 1);

  const auto done = std::make_shared<Gate>();
  {
    const Client passing = another_client();
    passing.call_async(Command("BLPOP", Key("go"), 20), [passing, done](const Reply&) { done->open(); });
  }
  redis.call("RPUSH", Key("go"), 1);
  EXPECT_EVENTUALLY(done->is_open() && done.use_count() == 1);
}

TEST_P(Calls, ABlockedCommandHoldsUpNoOtherAndCanBeStopped) {
  auto popped = redis.call_async(Command("blpop", Key("list"), 20));
  EXPECT_EQ(redis.call("RPUSH", Key("list"), "x").integer(), 1);
  EXPECT_EQ(popped.get()[1].string(), "x");

  std::stop_source stop;
  auto waiting =
      in_background([&] { return redis.call(Command("BLPOP", Key("list"), 0), 1h, stop.get_token()); });
  stop.request_stop();
  EXPECT_THROW(waiting.get(), ConnectionError);
}

TEST_P(Calls, WhatWouldHarmASharedConnectionIsRefused) {
  for (const char* name : {"MULTI", "subscribe", "SELECT", "WAIT", "MONITOR", "QUIT"})
    EXPECT_BAD_OPTION("command", redis.call(name, 1));
  EXPECT_BAD_OPTION("command", redis.call("client", "reply", "off"));
  EXPECT_BAD_OPTION("deadline", redis.call("XREAD", "BLOCK", 0, "STREAMS", Key("s"), "$"));
  EXPECT_BAD_OPTION("commands", redis.pipeline(std::vector{Command("PING"), Command("BLPOP", Key("l"), 1)}));
  EXPECT_TRUE(redis.call("XREAD", "STREAMS", Key("BLOCK"), 0).is_nil());
}

TEST_P(Calls, ASubscriberHearsItsChannelsUntilItEnds) {
  std::mutex mutex;
  Words heard;
  const auto hear = [&](const Message& message) {
    const std::lock_guard lock(mutex);
    heard.push_back(message.channel + '=' + message.payload);
  };
  const auto has_heard = [&](const Words& words) {
    const std::lock_guard lock(mutex);
    return heard == words;
  };
  Subscription news = redis.subscribe("news", {hear});
  const Subscription rooms = redis.subscribe_pattern("room.*", {hear});
  const Client other = another_client();
  other.with_prefix("t1]:").publish("room.0", "of another prefix");
  other.publish("news", all_bytes());
  ASSERT_EVENTUALLY(has_heard({"news=" + all_bytes()}));
  news = {};
  other.publish("news", "unheard");
  other.publish("room.1", "in");
  EXPECT_EVENTUALLY(has_heard({"news=" + all_bytes(), "room.1=in"}));
}

TEST_P(Calls, ItKnowsThePrimariesAndTheServersTime) {
  EXPECT_EQ(redis.primaries().size(), GetParam() == Deployment::cluster ? 3 : 1);
  const Time before = std::chrono::system_clock::now();
  const Time time = redis.now();
  EXPECT_LE(before, time + 1ms);
  EXPECT_LE(time, std::chrono::system_clock::now() + 1ms);
}

}  // namespace
}  // namespace redkit::test
