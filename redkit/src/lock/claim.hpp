#pragma once

#include <string>

#include "base/bytes.hpp"
#include "lua/lock.hpp"
#include "redkit/time.hpp"

namespace redkit {

/// The commands of one acquisition. Its token makes each safe to send again.
struct Claim {
  enum class Kind : std::uint8_t {
    lock,
    shared,  ///< A permit of a semaphore, or a reader.
    writer
  };

  std::string key;
  Duration lease;
  Kind kind = Kind::lock;
  std::int64_t permits = 0;  ///< The most holders of a shared one, or 0 for any number.
  std::string token = new_token();

  Key holders() const { return Key(key + ":holders"); }

  /// `waits_for` is how long the caller may wait before its next try, or zero if it will make none.
  Command acquire(std::string_view label, Duration waits_for) const {
    if (kind == Kind::lock)
      return Command(lua::lock::acquire(), Key(key), token, lease.count(), label,
                     waits_for.count() > 0 ? 1 : 0)
          .idempotent();
    return Command(lua::lock::shared_acquire(), Key(key), holders(), token, lease.count(), permits,
                   kind == Kind::writer ? 1 : 0, waits_for.count())
        .idempotent();
  }
  Command renew() const { return command(lua::lock::renew(), lua::lock::shared_renew()).add(lease.count()); }
  Command release() const { return command(lua::lock::release(), lua::lock::shared_release()); }
  /// For an acquisition whose outcome is unknown.
  Command abandon() const { return release().add(lease.count()); }

 private:
  Command command(const Script& of_lock, const Script& of_others) const {
    return (kind == Kind::lock ? Command(of_lock, Key(key), token)
                               : Command(of_others, Key(key), holders(), token))
        .idempotent();
  }
};

}  // namespace redkit
