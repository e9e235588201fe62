#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "redkit/client.hpp"

namespace redkit {

struct RateLimiterOptions {
  enum class Algorithm : std::uint8_t {
    fixed_window,    ///< `limit` in each period of the clock, so up to twice that across a boundary.
    sliding_window,  ///< `limit` in any span of one period, exactly. It remembers each request.
    token_bucket,    ///< `burst` at once, refilled at `limit` a period.
    leaky_bucket,    ///< Queues up to `burst`, and spaces them evenly by Decision::delay.
    /// With a `burst`, a token bucket. Otherwise never more than `limit` in any span of one period: a sliding
    /// window, which for a limit over 1,000 moves in steps of a hundredth of the period to save memory.
    automatic
  };
  enum class WhenDown : std::uint8_t { fail, allow, deny };

  Algorithm algorithm = Algorithm::automatic;
  /// From 1 to 10^12.
  std::int64_t limit = 0;
  Duration period = std::chrono::seconds{1};
  /// The size of a bucket. By default it is `limit`.
  std::optional<std::int64_t> burst;
  /// For while Redis is down, or refuses writes because it is full. `fail` throws Unavailable, and the cost
  /// may have been used up. The others decide at once, and try Redis again twice a second.
  WhenDown when_down = WhenDown::fail;
  /// For one decision.
  Duration timeout = std::chrono::seconds{1};
};

/// Limits each key on its own, across processes, by the server's clock. It is thread-safe.
class RateLimiter {
 public:
  struct Decision {
    bool allowed = false;
    /// The cost that would still be allowed now.
    std::int64_t remaining = 0;
    /// For a refusal: when the same cost can be allowed, if nobody else takes it first.
    Duration retry_after{};
    /// For a leaky bucket: how long to wait before going ahead.
    Duration delay{};
    /// Made by `when_down`, without Redis.
    bool degraded = false;

    explicit operator bool() const { return allowed; }
  };

  RateLimiter(const Client& client, std::string_view name, RateLimiterOptions options);

  /// One round trip. A refusal uses up nothing, and a cost of 0 only looks. A cost that could never be
  /// allowed throws BadOption.
  [[nodiscard]] Decision acquire(std::string_view key, std::int64_t cost = 1) const {
    return async_acquire(key, cost).get();
  }
  Task<Decision> async_acquire(Text key, std::int64_t cost = 1) const;
  void reset(std::string_view key) const { async_reset(key).get(); }
  Task<> async_reset(std::string_view key) const;

 private:
  Client client_;
  RateLimiterOptions options_;
  std::shared_ptr<class Decisions> decisions_;
  std::shared_ptr<class Outage> outage_;
};

}  // namespace redkit
