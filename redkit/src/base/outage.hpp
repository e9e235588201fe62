#pragma once

#include <array>
#include <atomic>

#include "base/clock.hpp"
#include "redkit/reply.hpp"

namespace redkit {

/// Whether an error shows that Redis cannot serve for now, as against a mistake of the caller's.
inline bool is_outage_code(std::string_view code) {
  return code == "OOM" || code == "MISCONF" || code == "NOREPLICAS";
}

inline bool is_outage(const Reply& reply) {
  if (reply.kind() != Reply::Kind::server_error) return reply.failed();
  return is_outage_code(reply.failure().substr(0, reply.failure().find(' ')));
}

/// Spares callers the wait for a server that has just failed. Each primary is a shard, numbered by
/// `shard_of`. It is thread-safe.
class Outage {
 public:
  static constexpr std::size_t kShards = 256;
  static constexpr Duration kPause{500};

  /// True while the shard is well. During an outage, true for one caller in each pause.
  bool worth_trying(std::uint8_t shard) {
    Moment retry_at = retry_at_[shard];
    return retry_at == kWell ||
           (now() >= retry_at && retry_at_[shard].compare_exchange_strong(retry_at, after(kPause)));
  }

  /// Returns whether this starts an outage.
  bool note_failure(std::uint8_t shard) { return retry_at_[shard].exchange(after(kPause)) == kWell; }
  void note_success(std::uint8_t shard) { retry_at_[shard] = kWell; }

 private:
  static constexpr Moment kWell{};

  std::array<std::atomic<Moment>, kShards> retry_at_{};
};

}  // namespace redkit
