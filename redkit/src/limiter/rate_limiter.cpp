#include "redkit/rate_limiter.hpp"

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "base/outage.hpp"
#include "client/background.hpp"
#include "lua/limiter.hpp"

namespace redkit {
namespace {

namespace scripts = lua::limiter;
using Algorithm = RateLimiterOptions::Algorithm;
using WhenDown = RateLimiterOptions::WhenDown;

constexpr std::int64_t kLargestLimit = 1'000'000'000'000;

bool is_bucket(Algorithm algorithm) {
  return algorithm == Algorithm::token_bucket || algorithm == Algorithm::leaky_bucket;
}

/// In the key, so that a limiter whose algorithm is changed starts afresh.
std::string_view kind_of(Algorithm algorithm) {
  return is_bucket(algorithm) ? "bucket" : algorithm == Algorithm::fixed_window ? "fixed" : "sliding";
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
      stem_(stem_of("limit", name).append(":").append(kind_of(options.algorithm)).append(":")),
      options_(options),
      outage_(std::make_shared<Outage>()) {}

RateLimiter::Decision RateLimiter::acquire(std::string_view key, std::int64_t cost) const {
  const std::int64_t burst = options_.burst.value_or(options_.limit);
  check_range("cost", cost, 0, burst);
  const bool allows = options_.when_down == WhenDown::allow;
  const Decision when_down{
      .allowed = allows, .retry_after = allows ? Duration::zero() : Outage::kPause, .degraded = true};
  if (!outage_->worth_trying()) return when_down;

  const bool sliding = options_.algorithm == Algorithm::sliding_window;
  const Script& script = is_bucket(options_.algorithm) ? scripts::bucket()
                         : sliding                     ? scripts::sliding_window()
                                                       : scripts::fixed_window();
  Command command(script, Key(std::string(stem_).append(key)), cost, options_.limit, options_.period.count(),
                  burst);
  if (sliding) command.add(new_token());
  if (sliding || cost == 0) command.idempotent();
  const Reply reply = std::move(client_.pipeline({&command, 1})[0]);
  if (options_.when_down != WhenDown::fail && is_outage(reply)) {
    if (outage_->note_failure())
      warn(client_, std::string("a rate limiter decides without Redis: ").append(reply.failure()));
    return when_down;
  }
  outage_->note_success();
  return {.allowed = reply[0].integer() == 1,
          .remaining = reply[1].integer(),
          .retry_after = rounded_up(reply[2]),
          .delay = options_.algorithm == Algorithm::leaky_bucket ? rounded_up(reply[3]) : Duration::zero()};
}

void RateLimiter::reset(std::string_view key) const {
  call_idempotent(client_, "UNLINK", Key(std::string(stem_).append(key)));
}

}  // namespace redkit
