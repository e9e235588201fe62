#include "redkit/scan.hpp"

#include <algorithm>

#include "base/keys.hpp"
#include "client/calls.hpp"

namespace redkit {

Scan Client::scan(std::string_view glob) const { return {*this, glob_of(prefix_).append(glob)}; }

Task<std::vector<std::string>> Scan::async_next() {
  constexpr int kKeysLookedAt = 500;
  if (!servers_) servers_ = co_await client_.async_primaries();
  std::vector<std::string> keys;
  while (keys.empty() && !servers_->empty()) {
    Command scan("SCAN", cursor_, "MATCH", pattern_, "COUNT", kKeysLookedAt);
    RunningCall call(client_, owning_call(client_, scan.read_only().on(servers_->back()), {}));
    co_await call;
    if (call->replies[0].kind() == Reply::Kind::unavailable) {
      // If that server has been replaced, the next call starts over with those that there are then.
      servers_.reset();
      cursor_ = "0";
    }
    auto [cursor, found] = std::move(call->replies[0]).as<std::pair<std::string, std::vector<std::string>>>();
    // A cursor means nothing to a server that has restarted.
    if (std::exchange(connection_, call->answered_on) != call->answered_on && cursor_ != "0") {
      cursor_ = "0";
      continue;
    }
    cursor_ = std::move(cursor);
    if (cursor_ == "0") servers_->pop_back();
    keys = std::move(found);
    for (std::string& key : keys) key.erase(0, client_.prefix().size());
  }
  co_return keys;
}

}  // namespace redkit
