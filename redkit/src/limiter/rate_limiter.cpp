#include "redkit/rate_limiter.hpp"

#include "base/checks.hpp"
#include "base/outage.hpp"
#include "client/background.hpp"
#include "limiter/decisions.hpp"

namespace redkit {
namespace {

using Algorithm = RateLimiterOptions::Algorithm;
using WhenDown = RateLimiterOptions::WhenDown;

constexpr std::int64_t kLargestLimit = 1'000'000'000'000;

Client with_checked_timeout(const Client& client, const RateLimiterOptions& options) {
  check_range("limit", options.limit, 1, kLargestLimit);
  check_positive("period", options.period);
  check_range("burst", options.burst.value_or(1), 1, kLargestLimit);
  const bool window =
      options.algorithm == Algorithm::fixed_window || options.algorithm == Algorithm::sliding_window;
  require(!options.burst || !window, "burst", "is only for a bucket");
  return client.with_timeout(options.timeout);
}

Duration rounded_up(const Reply& microseconds) {
  return std::chrono::ceil<Duration>(std::chrono::microseconds{microseconds.integer()});
}

}  // namespace

RateLimiter::RateLimiter(const Client& client, std::string_view name, RateLimiterOptions options)
    : client_(with_checked_timeout(client, options)),
      options_(options),
      decisions_(std::make_shared<Decisions>(client_, name, options)),
      outage_(std::make_shared<Outage>()) {}

Task<RateLimiter::Decision> RateLimiter::async_acquire(Text key, std::int64_t cost) const {
  check_range("cost", cost, 0, options_.burst.value_or(options_.limit));
  const bool allows = options_.when_down == WhenDown::allow;
  const Decision when_down{
      .allowed = allows, .retry_after = allows ? Duration::zero() : Outage::kPause, .degraded = true};
  const Key state = decisions_->key_of(key);
  if (!outage_->worth_trying(shard_of(client_, state.name))) co_return when_down;

  const Reply reply = co_await decisions_->ask(state, cost);
  const std::uint8_t shard = shard_of(client_, state.name);
  if (is_outage(reply)) {
    throw_if_cancelled(co_await ThisContext());
    // Never OutcomeUnknown: the caller has not gone ahead, so it is safe to ask again.
    if (options_.when_down == WhenDown::fail)
      throw Unavailable(std::string("the rate limiter cannot decide: ").append(reply.failure()));
    if (outage_->note_failure(shard))
      warn(client_, std::string("a rate limiter decides without Redis: ").append(reply.failure()));
    co_return when_down;
  }
  outage_->note_success(shard);
  if (reply.kind() == Reply::Kind::integer) co_return Decision{.allowed = true, .remaining = reply.integer()};
  Decision decision{.allowed = reply[0].integer() == 1, .remaining = reply[1].integer()};
  if (!decision.allowed) decision.retry_after = rounded_up(reply[2]);
  if (decision.allowed && options_.algorithm == Algorithm::leaky_bucket)
    decision.delay = rounded_up(reply[2]);
  co_return decision;
}

Task<> RateLimiter::async_reset(std::string_view key) const {
  return call_idempotent<void>(client_, "UNLINK", decisions_->key_of(key));
}

}  // namespace redkit
