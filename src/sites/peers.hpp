#pragma once

#include <functional>
#include <memory>
#include <string>

#include "journal/journal.hpp"

namespace headcount {

/// The other nodes that serve the same sites. All that it says is only a hint, since a flush of Redis resets
/// it: work that is done twice must do no harm. Safe to use from any thread.
class Peers {
 public:
  virtual ~Peers() = default;

  /// This node's.
  virtual const std::string& name() const = 0;
  /// Whether this node is the one for work that only one should do. Asks no server.
  virtual bool leads() const = 0;
  /// Lets another node lead, if there is one.
  virtual void resign() = 0;

  /// Has a job to itself until the result is let go; null if another node has it. Throws StoreError.
  virtual std::shared_ptr<void> claim(const std::string& job) = 0;

  /// Until the result is let go, `heard` is told of the positions that any node's commits reach. It must not
  /// block. Throws StoreError.
  virtual std::shared_ptr<void> listen(std::function<void(SiteKey, Position)> heard) = 0;
};

}  // namespace headcount
