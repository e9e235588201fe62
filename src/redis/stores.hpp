#pragma once

// What nodes keep in Redis beside live state. Each client's prefix must be that of one database alone.

#include <memory>
#include <redkit/client.hpp>

#include "journal/devices.hpp"
#include "sites/peers.hpp"
#include "sites/shortcuts.hpp"

namespace headcount::redis {

std::unique_ptr<Rankings> rankings_in(const redkit::Client& client);
std::unique_ptr<UniquePeople> unique_people_in(const redkit::Client& client);

/// Gathers all nodes' counts in Redis, and has the leader move them to `store`, so that the database gets one
/// commit in place of one a node. Each `add` of the leader's does that, even an empty one. `store` and
/// `peers` outlive it.
std::unique_ptr<DeviceStore> relay_to(DeviceStore& store, const redkit::Client& client, const Peers& peers);

}  // namespace headcount::redis
