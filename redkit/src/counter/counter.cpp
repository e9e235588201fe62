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

std::int64_t sum_of(const Client& client, const std::vector<Key>& keys) {
  std::vector<Command> reads;
  reads.reserve(keys.size());
  for (const Key& key : keys) reads.emplace_back("GET", key).idempotent();
  __int128 sum = 0;
  for (const Reply& reply : client.pipeline(reads)) sum += reply.is_nil() ? 0 : reply.integer();
  if (sum != static_cast<std::int64_t>(sum)) throw BadReply("the sum does not fit in 64 bits");
  return static_cast<std::int64_t>(sum);
}

}  // namespace

Counter::Counter(Client client, std::string_view name)
    : client_(std::move(client)), key_(stem_of("counter", name)) {}

std::int64_t Counter::add(std::int64_t amount) const {
  return client_.call("INCRBY", Key(key_), amount).integer();
}
std::int64_t Counter::get() const { return sum_of(client_, {Key(key_)}); }
void Counter::set(std::int64_t value) const { client_.call("SET", Key(key_), value); }

bool Counter::compare_and_set(std::int64_t expected, std::int64_t value) const {
  return client_.call(lua::counter::compare_and_set(), Key(key_), expected, value).integer() == 1;
}

WindowedCounter::WindowedCounter(Client client, std::string_view name, Periods periods)
    : client_(std::move(client)), stem_(stem_of("window", name)), periods_(periods) {
  check_periods(periods);
}

std::int64_t WindowedCounter::add(std::int64_t amount) const { return add_at(client_.now(), amount); }

std::int64_t WindowedCounter::add_at(Time time, std::int64_t amount) const {
  const Period period(periods_, time);
  return client_.call(lua::counter::add_to_period(), numbered(stem_, period.start), amount, period.expiry)
      .integer();
}

std::int64_t WindowedCounter::get() const { return get_at(client_.now()); }

std::int64_t WindowedCounter::get_at(Time time) const {
  return sum_of(client_, {numbered(stem_, Period(periods_, time).start)});
}

std::int64_t WindowedCounter::sum(Time from, Time to) const {
  if (to <= from) return 0;
  const std::int64_t first = Period(periods_, from).start;
  const std::int64_t last = Period(periods_, to - Time::duration{1}).start;
  require((last - first) / periods_.length.count() < kMostKeysInSum, "to",
          "must be within 10,000 periods of from");
  std::vector<Key> keys;
  for (std::int64_t start = first; start <= last; start += periods_.length.count())
    keys.push_back(numbered(stem_, start));
  return sum_of(client_, keys);
}

ShardedCounter::ShardedCounter(Client client, std::string_view name, int shards)
    : client_(std::move(client)), stem_(stem_of("shards", name)), shards_(shards) {
  check_range("shards", shards, 1, kMostKeysInSum);
}

void ShardedCounter::add(std::int64_t amount) const {
  client_.call("INCRBY", numbered(stem_, random_below(shards_)), amount);
}

std::int64_t ShardedCounter::get() const {
  std::vector<Key> keys;
  keys.reserve(shards_);
  for (int shard = 0; shard < shards_; ++shard) keys.push_back(numbered(stem_, shard));
  return sum_of(client_, keys);
}

}  // namespace redkit
