#include "redkit/counter.hpp"

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/counter.hpp"

namespace redkit {
namespace {

constexpr int kMostKeysInSum = 10'000;

Key numbered(const std::string& stem, std::int64_t number) {
  return Key(stem + ':' + std::to_string(number));
}

Task<std::int64_t> sum_of(const Client& client, std::vector<Key> keys) {
  std::vector<Command> reads;
  reads.reserve(keys.size());
  for (const Key& key : keys) reads.emplace_back("GET", key).read_only();
  const std::vector<Reply> replies = co_await client.async_pipeline(std::move(reads));
  std::int64_t sum = 0;
  int wraps = 0;
  for (const Reply& reply : replies) {
    const std::int64_t value = reply.is_nil() ? 0 : reply.integer();
    if (__builtin_add_overflow(sum, value, &sum)) wraps += value > 0 ? 1 : -1;
  }
  if (wraps != 0) throw BadReply("the sum does not fit in 64 bits");
  co_return sum;
}

}  // namespace

Counter::Counter(Client client, std::string_view name)
    : client_(std::move(client)), key_(stem_of("counter", name)) {}

Task<std::int64_t> Counter::async_add(std::int64_t amount) const {
  return client_.async_call<std::int64_t>("INCRBY", Key(key_), amount);
}
Task<std::int64_t> Counter::async_get() const { return sum_of(client_, {Key(key_)}); }
Task<> Counter::async_set(std::int64_t value) const {
  return client_.async_call<void>("SET", Key(key_), value);
}

Task<bool> Counter::async_compare_and_set(std::int64_t expected, std::int64_t value) const {
  return client_.async_call<bool>(lua::counter::compare_and_set(), Key(key_), expected, value);
}

WindowedCounter::WindowedCounter(Client client, std::string_view name, Periods periods)
    : client_(std::move(client)), stem_(stem_of("window", name)), periods_(periods) {
  check_periods(periods);
}

Task<std::int64_t> WindowedCounter::async_add(std::int64_t amount) const {
  const Time present = co_await client_.async_now();
  co_return co_await async_add_at(present, amount);
}

Task<std::int64_t> WindowedCounter::async_add_at(Time time, std::int64_t amount) const {
  const Period period(periods_, time);
  return client_.async_call<std::int64_t>(lua::counter::add_to_period(), numbered(stem_, period.start),
                                          amount, period.expiry);
}

Task<std::int64_t> WindowedCounter::async_get() const {
  const Time present = co_await client_.async_now();
  co_return co_await async_get_at(present);
}

Task<std::int64_t> WindowedCounter::async_get_at(Time time) const {
  return sum_of(client_, {numbered(stem_, Period(periods_, time).start)});
}

Task<std::int64_t> WindowedCounter::async_sum(Time from, Time to) const {
  if (to <= from) return sum_of(client_, {});
  const std::int64_t first = Period(periods_, from).start;
  const std::int64_t last = Period(periods_, to - Time::duration{1}).start;
  require((last - first) / periods_.length.count() < kMostKeysInSum, "to",
          "must be within 10,000 periods of from");
  std::vector<Key> keys;
  for (std::int64_t start = first; start <= last; start += periods_.length.count())
    keys.push_back(numbered(stem_, start));
  return sum_of(client_, std::move(keys));
}

ShardedCounter::ShardedCounter(Client client, std::string_view name, int shards)
    : client_(std::move(client)), stem_(stem_of("shards", name)), shards_(shards) {
  check_range("shards", shards, 1, kMostKeysInSum);
}

Task<> ShardedCounter::async_add(std::int64_t amount) const {
  return client_.async_call<void>("INCRBY", numbered(stem_, random_below(shards_)), amount);
}

Task<std::int64_t> ShardedCounter::async_get() const {
  std::vector<Key> keys;
  keys.reserve(shards_);
  for (int shard = 0; shard < shards_; ++shard) keys.push_back(numbered(stem_, shard));
  return sum_of(client_, std::move(keys));
}

}  // namespace redkit
