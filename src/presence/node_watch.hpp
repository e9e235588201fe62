#pragma once

#include "base/mutex.hpp"
#include "base/thread.hpp"
#include "sites/stores.hpp"

namespace headcount {

/// Tells the database that this node is alive, and learns which others are. Safe to use from any thread.
class NodeWatch {
 public:
  static constexpr std::chrono::milliseconds kPulse{500};

  /// Throws StoreError.
  explicit NodeWatch(const Stores& stores);

  NodeId own() const { return own_; }
  /// The last time before this run at which any node kept leases up.
  Instant last_before_start() const { return last_before_start_; }

  /// The last time that this node knows any node to have kept leases up.
  Instant last_alive() const;

  /// Call it every kPulse while the node has leases. Throws StoreError.
  void pulse();
  /// Returns when a node that seems to be down was last alive, or kMinTime if that is not known.
  std::optional<Instant> down_since(NodeId node) const;

 private:
  const Stores& stores_;
  const NodeId own_;
  Instant last_before_start_ = kMinTime;
  mutable Mutex mutex_;
  LeaseStore::Nodes nodes_ ABSL_GUARDED_BY(mutex_);
  Instant read_at_ ABSL_GUARDED_BY(mutex_);
  /// While the database is down no node can pulse. So after a gap, the others get time to show themselves.
  Steady::time_point last_pulse_ ABSL_GUARDED_BY(mutex_) = Steady::now();
  Steady::time_point doubt_until_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace headcount
