#pragma once

#include <string>

#include "base/bytes.hpp"
#include "lua/lock.hpp"

namespace redkit {

/// The commands of one acquisition. Its token makes each safe to send again.
struct Claim {
  std::string key;
  Duration lease;
  std::string token = new_token();

  Command acquire(std::string_view label, bool will_wait) const {
    return Command(lua::lock::acquire(), Key(key), token, lease.count(), label, will_wait ? 1 : 0)
        .idempotent();
  }
  Command renew() const { return Command(lua::lock::renew(), Key(key), token, lease.count()).idempotent(); }
  Command release() const { return Command(lua::lock::release(), Key(key), token).idempotent(); }
  /// For an acquisition whose outcome is unknown.
  Command abandon() const { return release().add(lease.count()); }
};

}  // namespace redkit
