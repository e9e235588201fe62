#include "redkit/rate_limiter.hpp"

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "base/outage.hpp"
#include "client/background.hpp"
#include "lua/limiter.hpp"

namespace redkit {
namespace {

using Algorithm = RateLimiterOptions::Algorithm;
using WhenDown = RateLimiterOptions::WhenDown;

constexpr std::int64_t kLargestLimit = 1'000'000'000'000;

bool is_bucket(Algorithm algorithm) {
  return algorithm == Algorithm::token_bucket || algorithm == Algorithm::leaky_bucket;
}

/// In the key, so that limiters of one name with other windows keep apart.
std::string kind_of(const RateLimiterOptions& options) {
  const char* kind = is_bucket(options.algorithm)                   ? "bucket-"
                     : options.algorithm == Algorithm::fixed_window ? "fixed-"
                                                                    : "sliding-";
  return std::string(kind).append(std::to_string(options.period.count()));
}

Client with_checked_timeout(const Client& client, const RateLimiterOptions& options) {
  check_range("limit", options.limit, 1, kLargestLimit);
  check_positive("period", options.period);
  check_range("burst", options.burst.value_or(1), 1, kLargestLimit);
  require(!options.burst || is_bucket(options.algorithm), "burst", "is only for a bucket");
  return client.with_timeout(options.timeout);
}

Duration rounded_up(const Reply& microseconds) {
  return std::chrono::ceil<Duration>(std::chrono::microseconds{microseconds.integer()});
}

}  // namespace

RateLimiter::RateLimiter(const Client& client, std::string_view name, RateLimiterOptions options)
    : client_(with_checked_timeout(client, options)),
      stem_(stem_of("limit", name).append(":").append(kind_of(options)).append(":")),
      options_(options),
      outage_(std::make_shared<Outage>()) {}

RateLimiter::Decision RateLimiter::acquire(std::string_view key, std::int64_t cost) const {
  const std::int64_t burst = options_.burst.value_or(options_.limit);
  check_range("cost", cost, 0, burst);
  const bool allows = options_.when_down == WhenDown::allow;
  const Decision when_down{
      .allowed = allows, .retry_after = allows ? Duration::zero() : Outage::kPause, .degraded = true};
  const Key state(std::string(stem_).append(key));
  if (!outage_->worth_trying(shard_of(client_, state.name))) return when_down;

  const bool sliding = options_.algorithm == Algorithm::sliding_window;
  const Script& script = is_bucket(options_.algorithm) ? lua::limiter::bucket()
                         : sliding                     ? lua::limiter::sliding_window()
                                                       : lua::limiter::fixed_window();
  Command command(script, state, cost, options_.limit, options_.period.count(), burst);
  if (sliding) command.add(new_token());
  if (sliding || cost == 0) command.idempotent();
  const Reply reply = std::move(client_.pipeline({&command, 1})[0]);
  const std::uint8_t shard = shard_of(client_, state.name);
  if (options_.when_down != WhenDown::fail && is_outage(reply)) {
    if (outage_->note_failure(shard))
      warn(client_, std::string("a rate limiter decides without Redis: ").append(reply.failure()));
    return when_down;
  }
  outage_->note_success(shard);
  return {.allowed = reply[0].integer() == 1,
          .remaining = reply[1].integer(),
          .retry_after = rounded_up(reply[2]),
          .delay = options_.algorithm == Algorithm::leaky_bucket ? rounded_up(reply[3]) : Duration::zero()};
}

void RateLimiter::reset(std::string_view key) const {
  call_idempotent(client_, "UNLINK", Key(std::string(stem_).append(key)));
}

}  // namespace redkit
