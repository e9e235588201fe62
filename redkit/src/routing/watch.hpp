#pragma once

#include <functional>
#include <map>
#include <vector>

#include "routing/discovery.hpp"

namespace redkit {

/// Keeps a connection to every primary, for what each one sends unasked.
class Watch {
 public:
  /// They run on the loop. They must be quick, and must own no Client.
  struct Watcher {
    /// The commands for a new connection, given its client id.
    std::function<std::vector<Command>(std::int64_t id)> setup;
    std::function<void(const Address&, const Reply&)> pushed;
    /// False when something may have been missed; true when every primary is heard from now on.
    std::function<void(bool)> whole;
    /// A server refused a command of the setup. It is tried again after a heartbeat.
    std::function<void(const Address&, std::string_view cause)> refused;
  };

  Watch(Loop& loop, Discovery& discovery, Watcher watcher);
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  ~Watch();

 private:
  struct Post {
    std::optional<Conversation> conversation;
    bool listening = false;
  };

  void align();
  void open(const Address& primary);
  void lose(const Address& primary, Duration pause);
  void report();

  Loop& loop_;
  Discovery& discovery_;
  Watcher watcher_;
  std::map<Address, Post> posts_;
  bool whole_ = false;
  Alarm retry_;
  Discovery::Observers::iterator observer_;
};

}  // namespace redkit
