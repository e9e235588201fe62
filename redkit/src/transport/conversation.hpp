#pragma once

#include <deque>
#include <functional>

#include "transport/connection.hpp"

namespace redkit {

/// A connection for redkit's own questions, and for what a server sends unasked. It is pinged when it is
/// silent, and fails when an answer takes longer than `connect_timeout`.
class Conversation {
 public:
  using Answered = std::function<void(Reply&&)>;
  struct Events {
    std::function<void(const Connection::Hello&)> opened;
    /// A message of a subscription, or a line of MONITOR.
    std::function<void(Reply&&)> pushed;
    std::function<void(const Fault&)> closed;
  };

  Conversation(Loop& loop, const Address& address, Connection::Peer peer, Events events);

  const Address& address() const { return connection_.address(); }
  bool is_open() const { return connection_.is_open(); }
  /// Only while it is open. The command must have exactly one reply.
  void ask(const Command& command, Answered answered = {});

 private:
  void take(Reply&& reply, const Answered& pushed);
  void check();

  const Config& config_;
  std::deque<Answered> waiting_;
  Moment asked_at_;
  Alarm check_;
  Connection connection_;
};

}  // namespace redkit
