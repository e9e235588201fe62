#pragma once

#include <functional>
#include <memory>
#include <redkit/election.hpp>
#include <span>
#include <string>

#include "storage/journal.hpp"

namespace headcount {

/// The other nodes that serve the same sites, as Redis shows them. A flush of Redis resets this knowledge, so
/// it is only a hint: work that is done twice must do no harm. Safe to use from any thread.
class Peers {
 public:
  /// Sites, each with the position that a commit has brought it to.
  using News = std::span<const std::pair<SiteKey, Position>>;

  /// The node takes part in the leader election for as long as this object lives.
  Peers(const redkit::Client& client, std::string name);

  /// This node's name.
  const std::string& name() const { return name_; }
  const redkit::Client& client() const { return client_; }
  /// Whether this node is the leader, which does the work that only one node should do. It does no I/O.
  bool leads() const { return election_.is_leader(); }
  /// Lets another node lead, if there is one.
  void resign() { election_.resign(); }

  /// Locks a job for this node until the result is released. Returns null if another node has the job. Throws
  /// StoreError.
  std::shared_ptr<void> claim(const std::string& job);

  /// Sends the news to the other nodes in one message. It neither waits nor fails.
  void announce(News news) const;
  /// Calls `heard`, which must not block, with other nodes' news until the result is released. Throws
  /// StoreError.
  std::shared_ptr<void> listen(std::function<void(News)> heard);

 private:
  redkit::Client client_;
  std::string name_;
  std::string sender_;  ///< A random prefix of each announcement, so that a node can skip its own.
  redkit::Election election_;
};

}  // namespace headcount
