#include <unistd.h>

#include "redkit/cache.hpp"
#include "redkit/lock.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

/// The failure of a first call. One that is not given up at once would take an hour.
std::string refusal_of(const std::string& url, Duration timeout = 1h) {
  const Command ping("PING");
  return std::string(Client(url).pipeline({&ping, 1}, timeout)[0].failure());
}

std::string at(const Server& server) { return server.address().text(); }

TEST(Connecting, AUserLogsInAndAWrongPasswordFailsAtOnce) {
  const Server server({"user default off", "user ann on >p@ss ~app:* +@all -@dangerous"});
  const Client ann("redis://ann:p%40ss@" + at(server) + "/2?prefix=app:&name=tested");
  ann.call("SET", Key("k"), 1);
  const std::string self = ann.call("CLIENT", "INFO").string();
  EXPECT_TRUE(holds(self, "name=tested") && holds(self, "db=2") && holds(self, "user=ann")) << self;
  EXPECT_THROW(ann.with_prefix("other:").call("GET", Key("k")), ServerError);
  EXPECT_THROW(static_cast<void>(ann.subscribe("news", {[](const Message&) {}})), ServerError);

  EXPECT_TRUE(refusal_of("redis://ann:wrong@" + at(server)).starts_with("WRONGPASS"));
  EXPECT_TRUE(refusal_of(server.url()).starts_with("NOAUTH"));
  EXPECT_TRUE(holds(refusal_of("redis://ann:p%40ss@" + at(server) + "/99"), "DB index"));
}

TEST(Connecting, AUserWithNoChannelsStillLocksAndCaches) {
  const Server server({"user ann on >pass ~* +@all -@dangerous"});
  Gate warned;
  const Client ann("redis://ann:pass@" + at(server),
                   {.on_warning = [&](std::string_view) { warned.open(); }});
  const Lock lock(ann, "door", {.poll = 20ms});
  std::optional<Hold> hold = lock.try_acquire();
  auto waiter = in_background([&] { return lock.acquire(20s).has_value(); });
  ASSERT_EVENTUALLY(server.ask("HEXISTS", "lock:door", "awaited").integer() == 1);
  EXPECT_TRUE(hold->release());
  EXPECT_TRUE(waiter.get());

  const Cache<int> cache(ann, "c", {.local = CacheOptions::Local::all}, [](std::string_view) { return 1; });
  EXPECT_TRUE(warned.wait());
  cache.get("k");
  cache.get("k");
  EXPECT_EQ(cache.lookup("k").source, CacheBase::Source::redis);
}

TEST(Connecting, AUnixSocketAndAHostNameWork) {
  const Server server({"unixsocket $DIR/redis.sock"});
  Client("unix://" + server.file("redis.sock")).call("SET", Key("k"), "v");
  EXPECT_EQ(Client("redis://localhost:" + std::to_string(server.port())).call("GET", Key("k")).string(), "v");
}

TEST(Connecting, TlsChecksTheAuthorityAndTheName) {
  const ScratchFolder folder;
  const auto certify = [&](const std::string& name, const std::string& subject) {
    output_of({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
               "-days", "2", "-subj", "/CN=" + name, "-addext", "subjectAltName=" + subject, "-keyout",
               folder / (name + ".key"), "-out", folder / (name + ".pem")});
  };
  certify("server", "DNS:localhost");
  certify("client", "DNS:client");
  const Server server({"tls-port $PORT", "tls-cert-file " + folder / "server.pem",
                       "tls-key-file " + folder / "server.key", "tls-ca-cert-file " + folder / "client.pem"});
  const std::string port = server.ask("CONFIG", "GET", "tls-port")[1].string();
  const std::string own = "?cert_file=" + folder / "client.pem" + "&key_file=" + folder / "client.key";
  const std::string trusting = own + "&ca_file=" + folder / "server.pem";

  const Client secure("rediss://localhost:" + port + trusting);
  const std::string large(3 << 20, 'x');
  in_parallel(4, [&](int) { EXPECT_TRUE(secure.call("ECHO", large).string() == large); });
  EXPECT_EQ(refusal_of("rediss://127.0.0.1:" + port + trusting + "&server_name=localhost"), "");

  EXPECT_TRUE(holds(refusal_of("rediss://127.0.0.1:" + port + trusting), "IP address mismatch"));
  EXPECT_TRUE(
      holds(refusal_of("rediss://localhost:" + port + trusting + "&server_name=other"), "hostname mismatch"));
  EXPECT_TRUE(holds(refusal_of("rediss://localhost:" + port + own), "self-signed"));
  EXPECT_NE(refusal_of("rediss://localhost:" + port + "?ca_file=" + folder / "server.pem", 1s), "");
  EXPECT_BAD_OPTION("key_file", Client("rediss://h?cert_file=" + folder / "client.pem" +
                                       "&key_file=" + folder / "server.key"));
}

TEST(Connecting, AServerThatIsNotThereIsNamedAndOneThatComesLateIsWaitedFor) {
  Server server;
  server.kill();
  const Client redis(server.url());
  try {
    redis.call(Command("INCR", Key("n")), 300ms);
    ADD_FAILURE();
  } catch (const Unavailable& error) {
    EXPECT_TRUE(holds(error.what(), at(server) + ": Connection refused")) << error.what();
  }
  auto counted = redis.call_async(Command("INCR", Key("n")), 30s);
  server.restart();
  EXPECT_EQ(counted.get().integer(), 1);
}

TEST(Connecting, ASentinelThatNamesADeadPrimaryIsLeftForTheNext) {
  const Server primary;
  const Server behind({"sentinel monitor main 127.0.0.1 " + std::to_string(free_port()) + " 2"}, true);
  const Server current({"sentinel monitor main 127.0.0.1 " + std::to_string(primary.port()) + " 2"}, true);
  const std::string url = "redis+sentinel://" + at(behind) + ',' + at(current) + "/main?timeout=20s";
  EXPECT_EQ(refusal_of(url, 20s), "");
  EXPECT_NO_THROW(static_cast<void>(Client(url).subscribe("news", {[](const Message&) {}})));
}

TEST(Connecting, TheWrongKindOfServerIsNamed) {
  const SentinelGroup group;
  const std::string sentinel = group.url().substr(17, group.url().find("/main") - 17);
  EXPECT_TRUE(holds(refusal_of("redis://:watch%2Fword@" + sentinel), "redis+sentinel://"));
  EXPECT_TRUE(holds(refusal_of("redis+sentinel://" + at(group.primary) + "/main"), "no Sentinel"));
  EXPECT_TRUE(holds(refusal_of("redis+sentinel://" + sentinel + "/other?sentinel_password=watch%2Fword"),
                    "knows no primary other"));
  EXPECT_TRUE(refusal_of("redis+sentinel://" + sentinel + "/main").starts_with("NOAUTH"));
  EXPECT_TRUE(holds(refusal_of(group.primary.url() + ',' + at(group.replica)), "no node of a Cluster"));

  // One Sentinel refuses the connection, and one says nothing.
  const auto [listener, silent_port] = listen_on_loopback();
  const std::string others =
      "127.0.0.1:" + std::to_string(free_port()) + ",127.0.0.1:" + std::to_string(silent_port) + ',';
  EXPECT_EQ(refusal_of(group.url().insert(17, others) + "&connect_timeout=500ms"), "");
  close(listener);
}

}  // namespace
}  // namespace redkit::test
