#include "support/servers.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>

#include "rig/servers.hpp"
#include "storage/postgres/connection.hpp"
#include "support/scratch.hpp"

namespace headcount {
namespace {

using redkit::test::Words;

class Postgres {
 public:
  Postgres() {
    std::filesystem::permissions(scratch_.file(""), std::filesystem::perms::all);
    const std::string data = scratch_.file("data");
    redkit::test::output_of(command(
        "initdb", {"--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C", "--username=test", data}));
    process_.emplace(command("postgres", {"-D", data, "-h", "127.0.0.1", "-p", port_, "-k", "", "-F"}));
    if (!redkit::test::eventually([&] { return run("SELECT 1"), true; }))
      throw std::runtime_error("PostgreSQL did not start: " + process_->output());
  }

  Postgres(const Postgres&) = delete;
  Postgres& operator=(const Postgres&) = delete;

  // Killed, it would leave its shared memory behind.
  ~Postgres() {
    process_->signal(SIGQUIT);
    process_->wait();
  }

  std::string url(std::string_view database) const {
    return fmt::format("postgresql://test@127.0.0.1:{}/{}", port_, database);
  }

  void run(const std::string& sql) const { postgres::Connection(url("postgres"), sql); }

 private:
  /// PostgreSQL refuses to run as root.
  static Words command(const std::string& program, const Words& arguments) {
    Words words;
    if (geteuid() == 0) words = {"setpriv", "--reuid=nobody", "--clear-groups", "--pdeathsig=QUIT"};
    std::string folder = redkit::test::output_of({"pg_config", "--bindir"});
    words.push_back(folder.erase(folder.find('\n')) + "/" + program);
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }

  Scratch scratch_;
  std::string port_ = std::to_string(redkit::test::free_port());
  std::optional<redkit::test::Process> process_;
};

const Postgres& the_postgres() {
  static const Postgres server;
  return server;
}

int next_number() {
  static std::atomic<int> last = 0;
  return ++last;
}

}  // namespace

std::string new_postgres_database() {
  const std::string name = fmt::format("test{}", next_number());
  the_postgres().run("CREATE DATABASE " + name);
  return the_postgres().url(name);
}

void break_connections(const std::string& url) {
  the_postgres().run(
      fmt::format("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = '{}'",
                  url.substr(url.rfind('/') + 1)));
}

std::string redis_url() {
  static const redkit::test::Server server;
  return server.url();
}

std::string redis_cluster_url() {
  static const redkit::test::Cluster cluster;
  return cluster.url();
}

std::string new_prefix() { return fmt::format("test{}:", next_number()); }

std::vector<std::string> keys_in(const redkit::Client& client, const std::string& glob) {
  std::vector<std::string> keys;
  for (const redkit::Address& server : client.primaries()) {
    const redkit::Reply found = client.call(redkit::Command("KEYS", client.prefix() + glob).on(server));
    for (const redkit::Reply& key : found.array())
      keys.push_back(key.string().substr(client.prefix().size()));
  }
  std::ranges::sort(keys);
  return keys;
}

}  // namespace headcount
