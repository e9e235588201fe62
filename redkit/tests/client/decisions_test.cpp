// The parts that decide without a socket.

#include "base/keys.hpp"
#include "rig/deployments.hpp"
#include "routing/exchange.hpp"
#include "transport/config.hpp"
#include "transport/reaction.hpp"
#include "transport/wire.hpp"

namespace redkit::test {
namespace {

using Addresses = std::vector<Address>;

TEST(Url, SaysWhereAndHowToConnect) {
  EXPECT_EQ(read_config("redis://cache", {}).seeds, (Addresses{{"cache", 6379}}));
  EXPECT_EQ(read_config("REDIS://a:1,[::1]:2,[fe80::1]/", {}).seeds,
            (Addresses{{"a", 1}, {"::1", 2}, {"fe80::1", 6379}}));

  const Config full = read_config("rediss://ann:p%40ss:w@rd@h:7/3?prefix=app%3A&timeout=250ms&server_name=x",
                                  {.prefix = "no"});
  EXPECT_EQ(std::tie(full.user, full.password, full.database, full.prefix, full.timeout, full.tls,
                     full.server_name),
            std::tuple("ann", "p@ss:w@rd", 3, "app:", 250ms, true, "x"));
  EXPECT_EQ(read_config("redis://:secret@h", {}).password, "secret");
  EXPECT_EQ(read_config("redis://secret@h", {}).password, "secret");

  const Config watched = read_config("redis+sentinel://a,b:1/main/2?sentinel_password=s", {});
  EXPECT_EQ(watched.seeds, (Addresses{{"a", 26379}, {"b", 1}}));
  EXPECT_EQ(std::tie(watched.primary_name, watched.database, watched.sentinel_password),
            std::tuple("main", 2, "s"));

  const Config local = read_config("unix://:pw@/run/my%20redis.sock?db=1", {});
  EXPECT_EQ(local.seeds, (Addresses{{"/run/my redis.sock", 0}}));
  EXPECT_EQ(std::tie(local.password, local.database), std::tuple("pw", 1));
}

TEST(Url, ABadOneNamesTheOptionAndNeverThePassword) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"localhost:6379", "url"},
      {"http://h", "url"},
      {"redis://", "url"},
      {"redis://:hunter2@h:99999", "url"},
      {"redis://:hunter2%@h", "url"},
      {"redis://u:hunter2/x@h", "url"},
      {"redis://u:12?hunter2@h", "url"},
      {"redis://u:12?hunter2=x@h", "url"},
      {"redis://h?password=a&hunter2", "url"},
      {"redis://::1", "url"},
      {"redis://[::1", "url"},
      {"redis+sentinel://h", "url"},
      {"unix://relative/path", "url"},
      {"unix:///" + std::string(200, 'x'), "url"},
      {"redis://h/one", "db"},
      {"redis://h?timeout=5", "timeout"},
      {"redis://h?timeout=0s", "timeout"},
      {"redis://h?timout=5s", "timout"},
      {"redis://h?prefix={app}", "prefix"},
      {"redis://h?name=two%20words", "name"},
      {"redis://h?max_pending=0", "max_pending"},
      {"redis://h?ca_file=ca.pem", "ca_file"},
      {"rediss://h?ca_file=/no/such/file", "ca_file"},
      {"rediss://h?key_file=key.pem", "key_file"},
  };
  for (const auto& [url, option] : cases) {
    try {
      const Client client(url);
      ADD_FAILURE() << url;
    } catch (const BadOption& error) {
      EXPECT_EQ(error.option(), option) << url;
      EXPECT_FALSE(holds(error.what(), "hunter2")) << url;
    }
  }
}

TEST(Reaction, GoesByTheFirstWord) {
  using enum Reaction::Kind;
  const std::vector<std::pair<std::string, Reaction::Kind>> cases{
      {"TRYAGAIN any words", back_off},
      {"CLUSTERDOWN", back_off},
      {"LOADING Valkey is loading", back_off},
      {"MASTERDOWN x", back_off},
      {"BUSY x", back_off},
      {"BUSYGROUP x", deliver},
      {"ERR BUSY", deliver},
      {"READONLY x", find_primary},
      {"UNBLOCKED x", find_primary},
      {"NOSCRIPT x", send_source},
      {"EXECABORT Transaction discarded because of: READONLY x", find_primary},
      {"EXECABORT Transaction discarded because of previous errors.", deliver},
      {"MOVED 16384 h:1", deliver},
      {"MOVED nonsense", deliver},
      {"", deliver}};
  for (const auto& [error, kind] : cases) EXPECT_EQ(reaction_to(error).kind, kind) << error;

  const Reaction redirect = reaction_to("MOVED 3999 ::1:6381");
  EXPECT_EQ(std::tie(redirect.kind, redirect.slot, redirect.target),
            std::tuple(moved, 3999, Address{"::1", 6381}));
  EXPECT_EQ(reaction_to("ASK 1 :7").target, (Address{"", 7}));
}

TEST(Keys, AnObjectStaysInOneSlotWhateverItsName) {
  EXPECT_EQ(slot_of("", "123456789"), 0x31C3);
  EXPECT_EQ(slot_of("1234", "56789"), 0x31C3);
  EXPECT_EQ(slot_of("x", "a{123456789}{b}"), 0x31C3);
  for (const std::string& name : Words{"}", "{}", "{a}{b}", "a{", all_bytes()}) {
    EXPECT_EQ(slot_of("p:", tagged_stem_of("k", name)), slot_of("p:", tagged_stem_of("k", name) + ":more"));
    EXPECT_EQ(slot_of("p:", name), slot_of("p:", stem_beside("p:", "k", name) + ":more"));
  }
  EXPECT_NE(stem_of("k", "a:b"), stem_of("k", "a") + ":b");
  EXPECT_NE(stem_of("k", "%3a"), stem_of("k", ":"));
}

TEST(Wire, RepliesAreTheSameHoweverTheBytesArrive) {
  const std::string bytes("*4\r\n:-7\r\n$-1\r\n*2\r\n$3\r\na\0b\r\n*0\r\n-ERR no\r\n+OK\r\n", 46);
  for (const std::size_t step : {1, 2, 7, 100}) {
    ReplyParser parser;
    std::vector<Reply> replies;
    for (std::size_t at = 0; at < bytes.size(); at += step) {
      parser.feed(bytes.substr(at, step));
      while (auto reply = parser.next()) replies.push_back(*reply);
    }
    ASSERT_EQ(replies.size(), 2);
    EXPECT_EQ(replies[0][0].integer(), -7);
    EXPECT_TRUE(replies[0][1].is_nil());
    EXPECT_EQ(replies[0][2][0].string(), std::string("a\0b", 3));
    EXPECT_TRUE(replies[0][2][1].array().empty());
    EXPECT_EQ(replies[0][3].failure(), "ERR no");
    EXPECT_EQ(replies[1].string(), "OK");
  }
}

/// What an exchange writes, as words, and the outcome that it makes of the replies.
std::pair<std::string, Reply> exchange(const std::vector<Command>& commands, bool atomic,
                                       const std::vector<Reply>& replies) {
  const auto call = std::make_shared<Call>();
  call->commands = commands;
  call->atomic = atomic;
  call->requests = {{.asking = true, .needs_source = true}};
  SentScripts scripts;
  std::string out;
  Exchange exchange({call, 0}, scripts, out);
  ReplyParser parser;
  parser.feed(out);
  std::string names;
  while (auto command = parser.next()) names.append((*command)[0].string()).append(" ");
  for (std::size_t index = 0; index + 1 < replies.size(); ++index)
    EXPECT_FALSE(exchange.take(Reply(replies[index])));
  return {names, exchange.take(Reply(replies.back())).value()};
}

TEST(Exchange, MakesOneOutcomeOfItsReplies) {
  const Reply ok(Reply::Kind::string, "OK");
  const auto error = [](const char* text) { return Reply(Reply::Kind::server_error, text); };
  const Command waited = Command(Script("return 5")).replicated(2, 1s);

  const auto [names, outcome] = exchange({waited}, false, {ok, Reply(5), Reply(2)});
  EXPECT_EQ(names, "ASKING EVAL WAIT ");
  EXPECT_EQ(outcome.integer(), 5);
  EXPECT_THROW(exchange({waited}, false, {ok, Reply(5), Reply(1)}).second.check(), NotReplicated);
  EXPECT_THROW(exchange({waited}, false, {ok, Reply(5), error("UNBLOCKED")}).second.check(), NotReplicated);
  EXPECT_EQ(exchange({waited}, false, {ok, error("MOVED"), Reply(0)}).second.failure(), "MOVED");

  const std::vector both{Command("INCR", "a"), Command("DECR", "a")};
  const auto [queued, verdict] =
      exchange(both, true, {ok, ok, error("TRYAGAIN"), error("ERR"), error("EXECABORT")});
  EXPECT_EQ(queued, "ASKING MULTI INCR DECR EXEC ");
  EXPECT_EQ(verdict.failure(), "TRYAGAIN");
  EXPECT_THROW(exchange(both, true, {ok, error("NOPERM"), Reply(1), Reply(0), error("ERR")}).second.check(),
               OutcomeUnknown);
}

}  // namespace
}  // namespace redkit::test
