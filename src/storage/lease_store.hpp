#pragma once

// What it takes to end leases after a crash. `leased_sites` gets a row in the transaction that stores a
// site's first lease. `nodes` has the last time at which each run of a server was known to keep leases up.

#include <map>
#include <set>

#include "counting/sessions.hpp"
#include "storage/database.hpp"

namespace headcount {

/// Safe to use from any thread and node. Every call may throw StoreError.
class LeaseStore {
 public:
  using Nodes = std::map<NodeId, Instant>;

  explicit LeaseStore(sql::Database& database) : database_(database) {}

  /// Returns the sites that have ever had a lease.
  std::set<SiteKey> sites() const;
  Nodes nodes() const;
  /// Durable on return.
  void note_alive(NodeId node, Instant now) const;
  void forget_nodes_before(Instant time) const;

 private:
  sql::Database& database_;
};

}  // namespace headcount
