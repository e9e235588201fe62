#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <map>
#include <set>

#include "live/change_tracker.hpp"
#include "storage/lease_store.hpp"

namespace headcount {

/// One site's leases by socket: this node's sockets, beside the stays of all nodes in the journal. It decides
/// which passes bring the two together, and has no I/O, clock or lock.
class SocketLeases {
 public:
  /// How long a person stays after their last socket has closed.
  static constexpr std::chrono::seconds kGrace{5};
  /// A node that is silent for so long is taken to be down. Its people get the longer time to connect again.
  static constexpr std::chrono::seconds kNodeSuspect{3}, kNodeDead{20};

  using Key = std::pair<std::string, std::string>;  ///< A zone and a person.
  /// Returns when a node was last alive, or nothing if it is not known to be down.
  using DownSince = std::function<std::optional<Instant>(NodeId)>;

  struct Decisions {
    std::vector<Event> passes;
    /// The members' data that other nodes must be given before the passes are stored. Empty data is to be
    /// removed.
    std::vector<std::pair<Key, std::string>> data;
  };

  explicit SocketLeases(NodeId node) : node_(node) {}

  /// Adds a socket. `token` is kept until the person has left the zone.
  void join(const Key& key, const std::string& data, std::shared_ptr<void> token, Instant now);
  void set_data(const Key& key, const std::string& data, Instant now);
  /// Takes a socket away that was last known to be connected at `connected_until`.
  void leave(const Key& key, Instant connected_until, Duration grace, Instant now);
  /// Notes what the journal has done with a lease by socket. `data` is that of another node's member.
  void note(const LeaseChange& change, const std::string& data, Instant now);

  /// The journal must have been followed since the last decisions were stored. A decision that has had no
  /// effect is made again after a second. With `closing`, no grace is left.
  Decisions decide(Instant now, const DownSince& down_since, bool closing);

  /// Whether the journal has this node's lease.
  bool holds(const Key& key) const;
  std::string_view data_of(const Key& key) const;
  std::vector<std::pair<Key, std::string>> own_data() const;
  bool empty() const { return seats_.empty(); }
  bool has_due(Instant now) const { return !due_.empty() && due_.begin()->first <= now; }

 private:
  struct Stay {
    NodeId node;
    Instant since;
  };
  /// One person in one zone.
  struct Seat {
    int sockets = 0;
    bool needs_in = false;  ///< A socket has come, or has new data.
    bool shared_data = false;
    Instant connected_until = kMinTime, leaves_at = kMinTime;
    Instant due = kNever;
    std::string data;
    std::shared_ptr<void> token;
    absl::InlinedVector<Stay, 1> stays;
  };

  void schedule(const Key& key, Seat& seat, Instant time);
  void decide(const Key& key, Seat& seat, Instant now, const DownSince& down_since, bool closing,
              Decisions& decisions);
  const Stay* own_stay(const Seat& seat) const;

  NodeId node_;
  absl::flat_hash_map<Key, Seat> seats_;
  std::set<std::pair<Instant, Key>> due_;
  std::map<NodeId, std::size_t> stays_of_others_;
  Instant others_reviewed_ = kMinTime;
};

}  // namespace headcount
