#include "presence/node_watch.hpp"

#include <random>

#include "presence/socket_leases.hpp"

namespace headcount {

NodeWatch::NodeWatch(const Stores& stores)
    : stores_(stores),
      own_(NodeId{1} + std::random_device()()),
      nodes_(stores.leases.nodes()),
      read_at_(stores.now()) {
  last_before_start_ = last_alive();
  // A node's leases are ended within seconds of any later run's start.
  if (nodes_.size() > 1) stores_.leases.forget_nodes_before(last_before_start_ - std::chrono::days{1});
}

Instant NodeWatch::last_alive() const {
  const MutexLock lock(mutex_);
  Instant last = kMinTime;
  for (const auto& [node, seen] : nodes_) last = std::max(last, std::min(seen, read_at_));
  return last;
}

void NodeWatch::pulse() {
  const Instant now = stores_.now();
  stores_.leases.note_alive(own_, now);
  if (!stores_.peers) return;
  LeaseStore::Nodes nodes = stores_.leases.nodes();
  const MutexLock lock(mutex_);
  if (Steady::now() - std::exchange(last_pulse_, Steady::now()) > SocketLeases::kNodeSuspect)
    doubt_until_ = Steady::now() + SocketLeases::kNodeSuspect;
  nodes_ = std::move(nodes);
  read_at_ = now;
}

std::optional<Instant> NodeWatch::down_since(NodeId node) const {
  const MutexLock lock(mutex_);
  const auto found = nodes_.find(node);
  const Instant seen = found == nodes_.end() ? kMinTime : found->second;
  // Without Redis, no other node can be running.
  if (!stores_.peers) return std::min(seen, read_at_);
  const bool current =
      Steady::now() >= doubt_until_ && Steady::now() - last_pulse_ < SocketLeases::kNodeSuspect;
  return current && read_at_ - seen >= SocketLeases::kNodeSuspect ? std::optional(seen) : std::nullopt;
}

}  // namespace headcount
