#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "redkit/command.hpp"
#include "redkit/reply.hpp"

namespace redkit {

class Link;

/// Ties a WATCH and its transaction to one connection, which nothing else gets while this lives.
struct Session {
  std::weak_ptr<Link> link;
  bool asking = false;  ///< The keys are in a slot that is moving to that server.
};

/// One use of the client: a command, a pipeline or a transaction.
struct Call {
  /// What is routed and retried as one: a command, or a whole transaction.
  struct Request {
    std::uint16_t attempts = 0;
    bool in_flight = false;
    bool may_have_run = false;  ///< An earlier attempt got no answer.
    bool asking = false;
    bool needs_source = false;
    bool done = false;
  };

  /// A blocking caller only lends these, so those of a request that is done must not be read.
  std::span<const Command> commands;
  std::vector<Command> owned_commands;
  std::string prefix;
  Moment deadline;
  bool atomic = false;
  bool blocks = false;  ///< It needs a connection of its own.
  /// For a WATCH, and for the transaction that follows it. That one answers nil if the watch has been lost.
  std::shared_ptr<Session> session;
  /// Runs on the loop when all replies are there. It must be quick, and must own no Client.
  std::function<void(Call&)> finish;
  /// One for each request.
  std::vector<Reply> replies;
  bool finished = false;
  /// The number of the connection that gave the last reply.
  std::uint64_t answered_on = 0;

  // The router's.
  std::vector<Request> requests;
  std::size_t unanswered = 0;
  std::uint64_t serial = 0;
  Moment started;
  bool cancelled = false;
  std::string last_trouble;
  std::weak_ptr<Link> last_link;
  std::multimap<Moment, std::shared_ptr<Call>>::iterator place;
};

/// Names a request wherever it waits. One that is done stays there, and is skipped when its turn comes.
struct Ticket {
  std::shared_ptr<Call> call;
  std::size_t index = 0;

  Call::Request& request() const { return call->requests[index]; }
  bool done() const { return request().done; }
  std::span<const Command> commands() const {
    return call->atomic ? call->commands : call->commands.subspan(index, 1);
  }
};

}  // namespace redkit
