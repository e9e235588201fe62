#pragma once

// Real servers on free loopback ports. REDKIT_REDIS_SERVER names another binary than redis-server.

#include <deque>
#include <memory>
#include <optional>

#include "redkit/client.hpp"
#include "rig/process.hpp"

namespace redkit::test {

std::string url_of(std::uint16_t port);

/// Restarts empty, unless it was told to SAVE.
class Server {
 public:
  /// `settings` are lines of its configuration file, in which $DIR is its folder.
  explicit Server(Words settings = {}, bool sentinel = false);

  std::uint16_t port() const { return port_; }
  Address address() const { return {"127.0.0.1", port_}; }
  std::string url() const { return url_of(port_); }
  std::string file(std::string_view name) const { return folder_ / name; }

  /// Straight to this server, on a connection of the rig's own.
  template <class... Arguments>
  Reply ask(std::string_view name, Arguments&&... arguments) const {
    return ask(Command(name, std::forward<Arguments>(arguments)...));
  }
  Reply ask(Command command) const { return client_->call(command.idempotent().on(address())); }
  std::string info(std::string_view field) const;

  void kill() { process_.reset(); }
  void restart();
  void freeze() const;
  void thaw() const;

 private:
  bool start();

  ScratchFolder folder_;
  Words settings_;
  bool sentinel_;
  std::uint16_t port_ = 0;
  std::optional<Process> process_;
  std::optional<Client> client_;
};

/// A primary with one replica that is in step.
struct Pair {
  Pair();

  Server primary, replica;
};

/// A pair and a Sentinel, which has a password of its own.
class SentinelGroup : public Pair {
 public:
  explicit SentinelGroup(Duration down_after = 30s);

  std::string url() const;
  std::uint16_t announced_port() const;
  /// Has the Sentinel promote the replica, and waits until it announces that.
  void fail_over() const;

 private:
  std::string ask_sentinel(const Words& words) const;

  Server sentinel_;
};

/// Three primaries, and if asked a replica of the first.
class Cluster {
 public:
  explicit Cluster(bool with_replica = false);

  std::string url() const { return nodes.front().url(); }
  int slot_of(std::string_view key) const;
  Server& owner_of(int slot);
  /// A key's name that the node has the slot of.
  std::string key_on(const Server& node, std::string_view stem);
  /// A new primary with no slots.
  Server& add_node();

  // The three steps of moving a slot.
  void begin_move(int slot, const Server& from, const Server& to) const;
  void move_keys(int slot, const Server& from, const Server& to) const;
  void end_move(int slot, const Server& to) const;
  /// All three, to the next primary.
  void move_on(int slot);

  std::deque<Server> nodes;

 private:
  void settle() const;
};

}  // namespace redkit::test
