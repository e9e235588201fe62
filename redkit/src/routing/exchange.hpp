#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "routing/call.hpp"

namespace redkit {

/// The scripts whose source a connection has sent, each with the serial of the last call that did.
using SentScripts = std::unordered_map<std::string, std::uint64_t>;

/// One attempt at a request. It writes the commands, with ASKING, MULTI, EXEC and WAIT around them as
/// needed, and makes one outcome of their replies.
class Exchange {
 public:
  Exchange(Ticket ticket, SentScripts& scripts, std::string& out);

  const Ticket& ticket() const& { return ticket_; }
  Ticket ticket() && { return std::move(ticket_); }
  /// Gives the outcome with the last reply.
  std::optional<Reply> take(Reply&& reply);

 private:
  Ticket ticket_;
  std::uint32_t seen_ = 0;
  std::uint32_t main_ = 0;  ///< The place of the reply that counts.
  int replicas_ = 0;        ///< If not 0, the reply to WAIT follows it.
  bool asking_;
  std::unique_ptr<Reply> held_;  ///< The outcome so far.
};

}  // namespace redkit
