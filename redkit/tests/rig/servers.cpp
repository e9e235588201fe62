#include "rig/servers.hpp"

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

namespace redkit::test {
namespace {

constexpr int kSlots = 16'384;

void await(std::string_view what, const std::function<bool()>& condition) {
  if (!eventually(condition, 60s)) throw std::runtime_error(std::string("waited in vain for ").append(what));
}

/// The "server", or the "cli" that came with it.
std::string program(std::string_view tool) {
  constexpr std::string_view kServer = "server";
  const char* named = std::getenv("REDKIT_REDIS_SERVER");
  std::string path = named && *named != '\0' ? named : "redis-server";
  const std::size_t at = path.find(kServer, path.rfind('/') + 1);
  return at == std::string::npos ? path : path.replace(at, kServer.size(), tool);
}

bool holds(const Reply& text, std::string_view part) { return text.string().find(part) != std::string::npos; }
std::string id_of(const Server& node) { return node.ask("CLUSTER", "MYID").string(); }

/// Each primary's epoch, as a node knows it.
std::map<std::string, std::string> epochs_at(const Server& node) {
  std::map<std::string, std::string> epochs;
  std::istringstream lines(node.ask("CLUSTER", "NODES").string());
  for (std::string line; std::getline(lines, line);) {
    std::istringstream text(line);
    const Words words(std::istream_iterator<std::string>(text), {});
    if (words.at(2).ends_with("master")) epochs[words[0]] = words.at(6);
  }
  return epochs;
}

Words node_settings() {
  return {"cluster-enabled yes", "cluster-port $PORT", "cluster-node-timeout 5000",
          "cluster-allow-replica-migration no"};
}

}  // namespace

std::string url_of(std::uint16_t port) { return "redis://127.0.0.1:" + std::to_string(port); }

Server::Server(Words settings, bool sentinel) : settings_(std::move(settings)), sentinel_(sentinel) {
  // Someone else may take a port between the look and the start.
  for (int tries = 0; tries < 5; ++tries) {
    port_ = free_port();
    if (start()) return;
  }
  throw std::runtime_error("cannot start a server; is redis-server installed? " + process_->output());
}

bool Server::start() {
  std::ofstream configuration(file("redis.conf"));
  configuration << "bind 127.0.0.1\nport " << port_ << "\ndir " << file("") << '\n';
  if (!sentinel_) configuration << "save \"\"\nrepl-diskless-sync-delay 0\nenable-debug-command yes\nhz 50\n";
  for (std::string line : settings_) {
    if (const auto at = line.find("$DIR"); at != std::string::npos) line.replace(at, 4, file(""));
    if (const auto at = line.find("$PORT"); at != std::string::npos)
      line.replace(at, 5, std::to_string(free_port()));
    configuration << line << '\n';
  }
  configuration.close();

  Words command{program("server"), file("redis.conf")};
  if (sentinel_) command.emplace_back("--sentinel");
  process_.emplace(command);
  await("a server", [&] {
    return !process_->is_running() ||
           process_->output().find(sentinel_ ? "+monitor" : "eady to accept") != std::string::npos;
  });
  client_.emplace(url(), ClientOptions{.timeout = 10s, .name = "rig"});
  return process_->is_running();
}

void Server::restart() {
  kill();
  await("a restart", [&] { return start(); });
}

void Server::freeze() const { process_->signal(SIGSTOP); }
void Server::thaw() const { process_->signal(SIGCONT); }

std::string Server::info(std::string_view field) const {
  const std::string text = ask("INFO", "everything").string();
  const std::size_t at = text.find(std::string("\n").append(field).append(":"));
  if (at == std::string::npos) return "";
  const std::size_t start = at + field.size() + 2;
  return text.substr(start, text.find('\r', start) - start);
}

Pair::Pair() : replica({"replicaof 127.0.0.1 " + std::to_string(primary.port())}) {
  await("the replica",
        [&] { return !primary.ask(Command("PUBLISH", "rig", "").replicated(1, 200ms)).failed(); });
}

SentinelGroup::SentinelGroup(Duration down_after)
    : sentinel_({"requirepass watch/word",
                 "sentinel monitor main 127.0.0.1 " + std::to_string(primary.port()) + " 1",
                 "sentinel down-after-milliseconds main " + std::to_string(down_after.count()),
                 "sentinel failover-timeout main 5000"},
                true) {
  await("the Sentinel to see the replica", [&] {
    return ask_sentinel({"REPLICAS", "main"}).find("master-link-status\nok") != std::string::npos;
  });
}

std::string SentinelGroup::url() const {
  return "redis+sentinel://127.0.0.1:" + std::to_string(sentinel_.port()) +
         "/main?sentinel_password=watch%2Fword";
}

std::string SentinelGroup::ask_sentinel(const Words& words) const {
  Words command{
      program("cli"), "-h",         "127.0.0.1",         "-p",      std::to_string(sentinel_.port()),
      "-a",           "watch/word", "--no-auth-warning", "SENTINEL"};
  command.insert(command.end(), words.begin(), words.end());
  return output_of(command);
}

std::uint16_t SentinelGroup::announced_port() const {
  const std::string lines = ask_sentinel({"GET-MASTER-ADDR-BY-NAME", "main"});
  return std::stoi(lines.substr(lines.find('\n')));
}

void SentinelGroup::fail_over() const {
  await("a failover to start", [&] { return ask_sentinel({"FAILOVER", "main"}) == "OK\n"; });
  await("a failover", [&] { return announced_port() == replica.port(); });
}

Cluster::Cluster(bool with_replica) {
  for (int index = 0; index < 3; ++index) {
    const Server& node = nodes.emplace_back(node_settings());
    // A client cannot use a Cluster that has no slots yet.
    output_of({program("cli"), "-h", "127.0.0.1", "-p", std::to_string(node.port()), "CLUSTER",
               "ADDSLOTSRANGE", std::to_string(kSlots * index / 3),
               std::to_string(kSlots * (index + 1) / 3 - 1)});
    node.ask("CLUSTER", "SET-CONFIG-EPOCH", index + 1);
  }
  for (const Server& node : nodes) {
    const std::string bus = node.ask("CONFIG", "GET", "cluster-port")[1].string();
    for (const Server& other : nodes) {
      if (&other != &node) other.ask("CLUSTER", "MEET", "127.0.0.1", node.port(), bus);
    }
  }
  settle();
  if (!with_replica) return;
  const Server& replica = add_node();
  replica.ask("CLUSTER", "REPLICATE", id_of(nodes[0]));
  await("the replica", [&] { return replica.info("master_link_status") == "up"; });
  for (const Server& node : nodes)
    await("news of the replica", [&] { return holds(node.ask("CLUSTER", "NODES"), "slave"); });
}

void Cluster::settle() const {
  for (const Server& node : nodes) {
    await("the Cluster", [&] {
      const Reply info = node.ask("CLUSTER", "INFO");
      return holds(info, "cluster_state:ok") &&
             holds(info, "cluster_known_nodes:" + std::to_string(nodes.size())) &&
             !holds(node.ask("CLUSTER", "NODES"), "handshake");
    });
  }
}

Server& Cluster::add_node() {
  Server& added = nodes.emplace_back(node_settings());
  for (std::size_t index = 0; index + 1 < nodes.size(); ++index) {
    output_of({program("cli"), "-h", "127.0.0.1", "-p", std::to_string(added.port()), "CLUSTER", "MEET",
               "127.0.0.1", std::to_string(nodes[index].port()),
               nodes[index].ask("CONFIG", "GET", "cluster-port")[1].string()});
  }
  settle();
  return added;
}

int Cluster::slot_of(std::string_view key) const {
  return static_cast<int>(nodes[1].ask("CLUSTER", "KEYSLOT", key).integer());
}

Server& Cluster::owner_of(int slot) {
  for (const Reply& range : nodes[1].ask("CLUSTER", "SLOTS").array()) {
    for (Server& node : nodes) {
      if (range[0].integer() <= slot && slot <= range[1].integer() && range[2][1].integer() == node.port())
        return node;
    }
  }
  throw std::runtime_error("a slot has no owner");
}

std::string Cluster::key_on(const Server& node, std::string_view stem) {
  for (int number = 0;; ++number) {
    std::string key = std::string(stem).append(std::to_string(number));
    if (&owner_of(slot_of(key)) == &node) return key;
  }
}

void Cluster::begin_move(int slot, const Server& from, const Server& to) const {
  // A node that takes a slot before it knows the latest epochs loses it again, and then nobody has it.
  for (const Server& node : nodes) await("the epochs", [&] { return epochs_at(node) == epochs_at(to); });
  to.ask("CLUSTER", "SETSLOT", slot, "IMPORTING", id_of(from));
  from.ask("CLUSTER", "SETSLOT", slot, "MIGRATING", id_of(to));
}

void Cluster::move_keys(int slot, const Server& from, const Server& to) const {
  for (const Reply& key : from.ask("CLUSTER", "GETKEYSINSLOT", slot, 100'000).array())
    from.ask("MIGRATE", "127.0.0.1", to.port(), key.string(), 0, 5000);
}

void Cluster::end_move(int slot, const Server& to) const {
  to.ask("CLUSTER", "SETSLOT", slot, "NODE", id_of(to));
  for (const Server& node : nodes) {
    if (node.info("role") == "master") node.ask("CLUSTER", "SETSLOT", slot, "NODE", id_of(to));
  }
}

void Cluster::move_on(int slot) {
  const Server& from = owner_of(slot);
  const Server& to = &from == &nodes[0] ? nodes[1] : &from == &nodes[1] ? nodes[2] : nodes[0];
  begin_move(slot, from, to);
  move_keys(slot, from, to);
  end_move(slot, to);
}

}  // namespace redkit::test
