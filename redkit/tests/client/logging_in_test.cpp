#include "redkit/cache.hpp"
#include "redkit/lock.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

TEST(LoggingIn, APasswordThatRotatesNeedsNoNewClient) {
  const Server server;
  server.ask("ACL", "SETUSER", "app", "on", ">1", "~*", "+@all");
  std::atomic<int> password = 1, failures = 2;
  const Client redis(server.url(), {.credentials = [&] {
                       if (failures-- > 0) throw std::runtime_error("the vault is away");
                       return Credentials{"app", std::to_string(password)};
                     }});
  EXPECT_EQ(redis.call<std::string>("ACL", "WHOAMI"), "app");
  server.ask("ACL", "SETUSER", "app", "resetpass", ">2");
  password = 2;
  server.ask("CLIENT", "KILL", "USER", "app");
  EXPECT_EQ(redis.call<std::string>(Command("ACL", "WHOAMI").read_only()), "app");
}

TEST(LoggingIn, AServerWithNoHelloIsUsedWithItsPasswordAndDatabase) {
  const Server server({"rename-command HELLO \"\"", "user app on >s3cret ~* &* +@all"});
  const std::string host = server.address().text();
  for (const char* query : {"", "?hello=false"}) {
    const Client redis("redis://app:s3cret@" + host + "/2" + query);
    EXPECT_TRUE(holds(redis.call<std::string>("CLIENT", "INFO"), " db=2 "));
    EXPECT_EQ(redis.call<std::string>("ACL", "WHOAMI"), "app");
    EXPECT_TRUE(Lock(redis, query[0] ? "a" : "b").try_acquire().has_value());
  }
  const Reply refused = Client("redis://app:wr0ng@" + host).async_outcome_of(Command("PING")).get();
  EXPECT_TRUE(refused.failure().starts_with("WRONGPASS"));

  const Cache<int> cache(Client(server.url()), "c", {.local = CacheOptions::Local::all},
                         [](std::string_view) { return 1; });
  EXPECT_EVENTUALLY(cache.lookup("k").source == CacheBase::Source::local);
}

TEST(LoggingIn, AProxyThatKnowsNeitherHelloNorInfoNorClientIsTakenForOneServer) {
  const Server server(
      {"rename-command HELLO \"\"", "rename-command INFO \"\"", "rename-command CLIENT \"\""});
  const Client redis(server.url());
  EXPECT_EQ(redis.call<int>("INCR", Key("n")), 1);
  EXPECT_TRUE(Lock(redis, "door").try_acquire().has_value());
}

}  // namespace
}  // namespace redkit::test
