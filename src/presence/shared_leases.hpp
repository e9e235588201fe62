#pragma once

// What the nodes tell each other about one site's leases, in Redis. None of it is needed to count: when it is
// lost, heartbeats get one more ttl, and the nodes store their members' data again.
//
//     presence:{SITE}:heard       a hash of each lease's last heartbeat; under "", when its record began
//     presence:{SITE}:data:NODE   a hash of the data of that node's members

#include <redkit/client.hpp>

#include "presence/heartbeats.hpp"
#include "presence/socket_leases.hpp"

namespace headcount {

/// Safe to use from any thread. Every call may throw StoreError.
class SharedLeases {
 public:
  SharedLeases(const redkit::Client& client, SiteKey site);

  /// Stores a heartbeat for each id, unless a later one is stored.
  void hear(const std::string& zone_id, std::span<const std::string> ids, Lease lease, Instant time) const;
  void hear(std::span<const Heartbeats::Beat> beats) const;
  /// Returns each lease's last heartbeat at any node, if one is stored.
  std::vector<std::optional<Instant>> heard(std::span<const Heartbeats::Beat> beats) const;
  void forget(std::span<const LeaseChange> ended) const;
  /// Returns some more of the stored heartbeats, and moves the cursor on. It starts and ends as kStart.
  std::vector<Heartbeats::Beat> scan(std::string& cursor) const;
  static constexpr std::string_view kStart = "0";
  /// Keeps the heartbeats from expiring, and returns the time before which some may be missing. If they are
  /// all lost, that becomes `if_lost`.
  Instant keep_heartbeats(Instant if_lost) const;

  using Data = std::span<const std::pair<SocketLeases::Key, std::string>>;
  void put_data(NodeId node, Data data) const;
  /// Returns the data of each change's member. It is empty if there is none.
  std::vector<std::string> data_of(std::span<const LeaseChange> changes) const;
  /// Keeps a node's data from expiring. Returns false if it has none.
  bool keep_data(NodeId node) const;

 private:
  redkit::Key heard_key() const { return redkit::Key(stem_ + "heard"); }
  redkit::Key data_key(NodeId node) const { return redkit::Key(stem_ + "data:" + std::to_string(node)); }
  std::vector<redkit::Reply> send(std::vector<redkit::Command> commands) const;

  redkit::Client client_;
  std::string stem_;
};

}  // namespace headcount
