#pragma once

#include <atomic>

#include "base/clock.hpp"
#include "redkit/reply.hpp"

namespace redkit {

/// Whether a reply shows that Redis cannot serve for now, as against a mistake of the caller's.
inline bool is_outage(const Reply& reply) {
  if (reply.kind() != Reply::Kind::server_error) return reply.failed();
  const std::string_view code = reply.failure().substr(0, reply.failure().find(' '));
  return code == "OOM" || code == "MISCONF" || code == "NOREPLICAS";
}

/// Spares callers the wait for a Redis that has just failed. It is thread-safe.
class Outage {
 public:
  /// True while Redis is well. During an outage, true for one caller in each pause.
  bool worth_trying() {
    Moment retry_at = retry_at_.load();
    return retry_at == kWell ||
           (now() >= retry_at && retry_at_.compare_exchange_strong(retry_at, after(kPause)));
  }

  /// Returns whether this starts an outage.
  bool note_failure() { return retry_at_.exchange(after(kPause)) == kWell; }
  void note_success() { retry_at_ = kWell; }

  static constexpr Duration kPause{500};

 private:
  static constexpr Moment kWell = Moment::min();

  std::atomic<Moment> retry_at_{kWell};
};

}  // namespace redkit
