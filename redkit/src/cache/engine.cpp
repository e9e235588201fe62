#include "cache/engine.hpp"

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/polling.hpp"
#include "cache/tracking.hpp"
#include "client/background.hpp"

namespace redkit {
namespace {

using State = Entries::Read::State;
using Local = CacheOptions::Local;

constexpr std::size_t kMostWaitingRefreshes = 1'000;
/// Longer than any value has left.
constexpr Duration kAnyTtl = 4 * kLongest;

/// A blocking loader's calls are tasks of their own, which learn from this where they run.
thread_local const Context* loaders_context = nullptr;

Task<CachedValue> run_blocking(const std::function<CachedValue(std::string_view)>& load,
                               std::string_view key) {
  const Context& context = co_await ThisContext();
  const std::shared_ptr<void> restore(
      nullptr, [outer = std::exchange(loaders_context, &context)](void*) { loaders_context = outer; });
  co_return load(key);
}

}  // namespace

CacheBase::Engine::Engine(const Client& client, std::string_view name, CacheOptions options, Type type,
                          Load own_loader)
    : options_(std::move(options)),
      type_(type),
      own_loader_(std::move(own_loader)),
      entries_(client, name, options_),
      tier_(std::make_shared<LocalTier>(options_)),
      tracking_(options_.local == Local::off ? nullptr : track(client, entries_.stem(), tier_)),
      hot_keys_(options_.hot_reads),
      flights_(timers_of(client), options_.max_loaders),
      invalidator_(entries_, *tier_, flights_, options_) {}

std::optional<CacheBase::Value> CacheBase::Engine::from_local(std::string_view key, bool& hot) {
  const Moment start = now();
  hot = hot_keys_.read(key, start);
  std::optional<Value> value = tier_->fresh(key, start);
  if (value) ++local_hits_;
  return value;
}

CacheBase::Engine::Found CacheBase::Engine::find(std::string_view key, const Load& load) {
  const Load& loader = load ? load : own_loader_;
  require(static_cast<bool>(loader), "loader", "must be given to the call or to the cache");
  bool hot = false;
  if (std::optional<Value> value = from_local(key, hot)) return {*std::move(value), Source::local};
  const AsyncLoad blocking = std::bind_front(run_blocking, std::cref(loader));
  Context context;
  if (loaders_context) context.loading = loaders_context->loading;
  return fetch({key, blocking, hot, after(options_.wait)}).in(context).get();
}

Task<CacheBase::Engine::Found> CacheBase::Engine::async_find(Text key, AsyncLoad load) {
  require(static_cast<bool>(load), "loader", "must be given");
  Miss miss{key, load, false, after(options_.wait)};
  if (std::optional<Value> value = from_local(key, miss.hot))
    co_return Found{*std::move(value), Source::local};
  co_return co_await fetch(miss);
}

Task<CacheBase::Engine::Found> CacheBase::Engine::fetch(Miss miss) {
  std::optional<Found> found;
  if (!invalidator_.owes(miss.key) && entries_.worth_trying(miss.key)) {
    if (miss.hot && options_.copies > 1) found = co_await from_copy(miss.key);
    if (!found) found = co_await from_entry(miss);
  }
  if (found) co_return *std::move(found);
  if (std::optional<Value> value = tier_->stale(miss.key)) {
    ++stale_hits_;
    co_return Found{*std::move(value), Source::stale};
  }
  co_return co_await load_unshared(miss, "");
}

std::optional<CacheBase::Value> CacheBase::Engine::decode(const Entries::Read& hit) try {
  return hit.state == State::absent ? nullptr : type_.decode(hit.bytes);
} catch (...) {
  ++undecodable_;
  return std::nullopt;
}

Duration CacheBase::Engine::time_to_refresh(const Entries::Read& hit) const {
  return hit.state == State::value ? hit.ttl - options_.refresh_ahead : hit.ttl;
}

/// A copy is filled under a token of its own that was claimed before the entry was read, so an invalidation
/// voids it like any load.
Task<std::optional<CacheBase::Engine::Found>> CacheBase::Engine::from_copy(std::string_view key) {
  const Key copy = entries_.copy_of(key, random_below(options_.copies));
  const std::string token = new_token();
  const LocalTier::Read local(*tier_, key);
  Entries::Read read = co_await entries_.read(copy, token);
  if (read.state == State::claimed) {
    read = co_await shielded(entries_.read(entries_.key_of(key)));
    const Duration ttl = read.is_hit() ? std::max(time_to_refresh(read), Duration::zero()) : Duration::zero();
    const std::optional<std::string> bytes =
        read.state == State::value ? std::optional(read.bytes) : std::nullopt;
    co_await entries_.fill(copy, token, ttl, bytes);
    if (ttl == Duration::zero()) co_return std::nullopt;
  }
  const std::optional<Value> value = read.is_hit() ? decode(read) : std::nullopt;
  if (!value || invalidator_.owes(key)) co_return std::nullopt;
  local.keep(*value, read.bytes.size(), {});
  ++redis_hits_;
  co_return Found{*value, Source::redis};
}

Task<std::optional<CacheBase::Engine::Found>> CacheBase::Engine::from_entry(const Miss& miss) {
  const std::string_view key = miss.key;
  const Key entry = entries_.key_of(key);
  // With a guard, a key is claimed only after the guard has been asked.
  std::string token = options_.guard ? "" : new_token();
  Duration least_ttl{};
  for (Polling polling(timers_of(entries_.client()), miss.deadline);;) {
    const LocalTier::Read local(*tier_, key);
    const Entries::Read read = co_await entries_.read(entry, token, least_ttl);
    // A failed invalidation may have come since the read began.
    if (read.state == State::down || invalidator_.owes(key)) {
      if (read.state == State::claimed) co_await entries_.withdraw(entry, token);
      co_return std::nullopt;
    }
    // Redis has no value, so one that is kept here is not to be served.
    if (read.state == State::full || read.state == State::uncacheable)
      co_return co_await load_unshared(miss, read.bytes);
    if (read.is_hit()) {
      const std::optional<Value> value = decode(read);
      if (!value) {
        least_ttl = kAnyTtl;
        continue;
      }
      const Duration left = time_to_refresh(read);
      if (left <= Duration::zero()) refresh_soon(key);
      const bool kept = options_.local == Local::all || (options_.local == Local::hot_keys && miss.hot);
      local.keep(*value, read.bytes.size(), kept ? std::min(left, options_.local_ttl) : Duration::zero());
      ++redis_hits_;
      co_return Found{*value, Source::redis};
    }
    if (read.state == State::missing) {
      const bool denied = co_await entries_.guard_denies(key);
      if (denied) {
        ++guarded_;
        co_return Found{nullptr, Source::guard};
      }
      token = new_token();
      continue;
    }
    std::optional<Value> value;
    if (read.state == State::claimed) {
      value = co_await load_claimed(miss, token);
    } else {
      value = co_await flights_.join(key, read.bytes, miss.deadline);
    }
    if (value) {
      ++misses_;
      co_return Found{*value, Source::loader};
    }
    const bool paused = co_await polling.pause();
    if (!paused) throw Timeout("another reader's load outlasted wait");
    least_ttl = {};
  }
}

Task<CacheBase::Engine::Found> CacheBase::Engine::load_unshared(const Miss& miss, std::string token) {
  ++misses_;
  const Flights::Load load = [&](Flights::Flight& flight) { return load_here(miss, flight); };
  Value value = co_await flights_.fly(miss.key, token, miss.deadline, load);
  co_return Found{std::move(value), Source::loader};
}

Task<CacheBase::Value> CacheBase::Engine::load_here(const Miss& miss, Flights::Flight& flight) {
  const LocalTier::Read local(*tier_, miss.key);
  Value value = co_await run_loader(miss, flight);
  if (options_.stale_for == Duration::zero()) co_return value;
  const std::optional<std::string> bytes = encode(value);
  if (ttl_for(bytes) > Duration::zero()) local.keep(value, bytes ? bytes->size() : 0, {});
  co_return value;
}

Task<CacheBase::Value> CacheBase::Engine::load_claimed(const Miss& miss, const std::string& token) {
  const Flights::Load load = [&](Flights::Flight& flight) { return load_and_fill(miss, token, flight); };
  co_return co_await flights_.fly(miss.key, token, miss.deadline, load);
}

Task<CacheBase::Value> CacheBase::Engine::load_and_fill(const Miss& miss, const std::string& token,
                                                        Flights::Flight& flight) {
  const Key entry = entries_.key_of(miss.key);
  const LocalTier::Read local(*tier_, miss.key);
  Value value;
  std::optional<std::string> bytes;
  std::exception_ptr failure;
  try {
    const Lease lease(entries_.client(), options_.load_lease, now(), entries_.renewal(entry, token),
                      Lease::Lapse::recovers);
    value = co_await run_loader(miss, flight);
    bytes = encode(value);
  } catch (...) {
    failure = std::current_exception();
  }
  if (failure) {
    co_await entries_.withdraw(entry, token);
    std::rethrow_exception(failure);
  }
  const Duration ttl = ttl_for(bytes);
  if (ttl == Duration::zero()) {
    co_await entries_.mark_uncacheable(entry, token);
    co_return value;
  }
  // The server's news of this very write would end its freshness, so the next read makes it local.
  const bool stored = co_await entries_.fill(entry, token, ttl, bytes);
  if (stored) local.keep(value, bytes ? bytes->size() : 0, {});
  co_return value;
}

Task<CacheBase::Value> CacheBase::Engine::run_loader(const Miss& miss, Flights::Flight& flight) {
  bool started = false;
  const std::function<Task<Value>()> loader = [&] {
    ++loads_;
    started = true;
    return miss.load(miss.key);
  };
  try {
    co_return co_await flights_.in_turn(flight, miss.deadline, loader);
  } catch (...) {
    if (started) ++load_failures_;
    throw;
  }
}

std::optional<std::string> CacheBase::Engine::encode(const Value& value) const {
  return value ? std::optional(type_.encode(value.get())) : std::nullopt;
}

Duration CacheBase::Engine::ttl_for(const std::optional<std::string>& bytes) {
  if (!bytes) return options_.absent_ttl;
  if (bytes->size() <= options_.max_value_bytes)
    return options_.ttl + Duration{random_below(options_.jitter.count() + 1)};
  ++oversized_;
  return Duration::zero();
}

void CacheBase::Engine::refresh_soon(std::string_view key) {
  const std::lock_guard lock(refreshing_mutex_);
  if (refreshing_.size() >= kMostWaitingRefreshes || !refreshing_.emplace(key).second) return;
  refresher_.post([this, own = std::string(key)] {
    try {
      const std::string token = new_token();
      if (!closing_ &&
          entries_.read(entries_.key_of(own), token, options_.refresh_ahead).get().state == State::claimed) {
        const AsyncLoad blocking = std::bind_front(run_blocking, std::cref(own_loader_));
        load_claimed({own, blocking, false, after(options_.wait)}, token).get();
        ++refreshes_;
      }
    } catch (...) {
      warn(entries_.client(), entries_.stem() + " cannot refresh a value: " + current_exception_text());
    }
    const std::lock_guard done(refreshing_mutex_);
    refreshing_.erase(own);
  });
}

Task<> CacheBase::Engine::store(std::string_view key, const void* value) try {
  return shielded(put(std::string(key), type_.encode(value), nullptr));
} catch (...) {
  return shielded(put(std::string(key), {}, std::current_exception()));
}

Task<> CacheBase::Engine::put(std::string key, std::string bytes, std::exception_ptr failure) {
  const std::vector<std::string> keys(1, key);
  try {
    if (failure) std::rethrow_exception(failure);
    const Duration ttl = ttl_for(bytes);
    require(ttl > Duration::zero(), "value", "is larger than max_value_bytes");
    const std::uint64_t debts_until = invalidator_.last_debt();
    co_await entries_.put(key, ttl, bytes);
    invalidator_.settle(key, debts_until);
    invalidator_.forget(keys);
    co_return;
  } catch (...) {
    failure = std::current_exception();
  }
  co_await invalidator_.invalidate(keys);
  std::rethrow_exception(failure);
}

CacheStats CacheBase::Engine::stats() const {
  const auto [entries, bytes] = tier_->entries_and_bytes();
  return {local_hits_,
          redis_hits_,
          stale_hits_,
          guarded_,
          misses_,
          loads_,
          load_failures_,
          refreshes_,
          oversized_,
          undecodable_,
          entries_.failures(),
          entries,
          bytes,
          invalidator_.debts()};
}

}  // namespace redkit
