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
      flights_(options_.max_loaders),
      invalidator_(entries_, *tier_, flights_, options_.second_delete) {}

CacheBase::Engine::Found CacheBase::Engine::find(std::string_view key, const Load& load) {
  const Load& loader = load ? load : own_loader_;
  require(static_cast<bool>(loader), "loader", "must be given to the call or to the cache");
  const Moment start = now();
  const bool hot = hot_keys_.read(key, start);
  if (std::optional<Value> value = tier_->fresh(key, start)) {
    ++local_hits_;
    return {*std::move(value), Source::local};
  }
  const Moment deadline = start + options_.wait;
  std::optional<Found> found;
  if (!invalidator_.owes(key) && entries_.worth_trying(key)) {
    if (hot && options_.copies > 1) found = from_copy(key);
    if (!found) found = from_entry(key, loader, hot, deadline);
  }
  return found ? *std::move(found) : without_redis(key, loader, deadline);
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
std::optional<CacheBase::Engine::Found> CacheBase::Engine::from_copy(std::string_view key) {
  const Key copy = entries_.copy_of(key, random_below(options_.copies));
  const std::string token = new_token();
  const LocalTier::Read local(*tier_, key);
  Entries::Read read = entries_.read(copy, token);
  if (read.state == State::claimed) {
    read = entries_.read(entries_.key_of(key));
    const Duration ttl = read.is_hit() ? std::max(time_to_refresh(read), Duration::zero()) : Duration::zero();
    entries_.fill(copy, token, ttl, read.state == State::value ? std::optional(read.bytes) : std::nullopt);
    if (ttl == Duration::zero()) return std::nullopt;
  }
  const std::optional<Value> value = read.is_hit() ? decode(read) : std::nullopt;
  if (!value || invalidator_.owes(key)) return std::nullopt;
  local.keep(*value, read.bytes.size(), {});
  ++redis_hits_;
  return Found{*value, Source::redis};
}

std::optional<CacheBase::Engine::Found> CacheBase::Engine::from_entry(std::string_view key, const Load& load,
                                                                      bool hot, Moment deadline) {
  const Key entry = entries_.key_of(key);
  // With a guard, a key is claimed only after the guard has been asked.
  std::string token = options_.guard ? "" : new_token();
  Duration least_ttl{};
  for (Polling polling(deadline);;) {
    const LocalTier::Read local(*tier_, key);
    const Entries::Read read = entries_.read(entry, token, least_ttl);
    // A failed invalidation may have come since the read began.
    if (read.state == State::down || invalidator_.owes(key)) {
      if (read.state == State::claimed) entries_.withdraw(entry, token);
      return std::nullopt;
    }
    // Redis has no value, so one that is kept here is not to be served.
    if (read.state == State::full) return load_unshared(key, load, deadline);
    if (read.is_hit()) {
      const std::optional<Value> value = decode(read);
      if (!value) {
        least_ttl = kAnyTtl;
        continue;
      }
      const Duration left = time_to_refresh(read);
      if (left <= Duration::zero()) refresh_soon(key);
      const bool kept = options_.local == Local::all || (options_.local == Local::hot_keys && hot);
      local.keep(*value, read.bytes.size(), kept ? std::min(left, options_.local_ttl) : Duration::zero());
      ++redis_hits_;
      return Found{*value, Source::redis};
    }
    if (read.state == State::missing) {
      if (entries_.guard_denies(key)) {
        ++guarded_;
        return Found{nullptr, Source::guard};
      }
      token = new_token();
      continue;
    }
    const std::optional<Value> value = read.state == State::claimed
                                           ? load_claimed(key, token, load, deadline)
                                           : flights_.join(key, read.bytes, deadline);
    if (value) {
      ++misses_;
      return Found{*value, Source::loader};
    }
    if (!polling.pause()) throw Timeout("another reader's load outlasted wait");
    least_ttl = {};
  }
}

CacheBase::Engine::Found CacheBase::Engine::without_redis(std::string_view key, const Load& load,
                                                          Moment deadline) {
  if (std::optional<Value> value = tier_->stale(key)) {
    ++stale_hits_;
    return {*std::move(value), Source::stale};
  }
  return load_unshared(key, load, deadline);
}

CacheBase::Engine::Found CacheBase::Engine::load_unshared(std::string_view key, const Load& load,
                                                          Moment deadline) {
  ++misses_;
  const auto load_here = [&] {
    const LocalTier::Read local(*tier_, key);
    Value value = run_loader(key, load, deadline);
    if (options_.stale_for == Duration::zero()) return value;
    const std::optional<std::string> bytes = encode(value);
    if (ttl_for(bytes) > Duration::zero()) local.keep(value, bytes ? bytes->size() : 0, {});
    return value;
  };
  return {flights_.fly(key, {}, deadline, load_here), Source::loader};
}

CacheBase::Value CacheBase::Engine::load_claimed(std::string_view key, const std::string& token,
                                                 const Load& load, Moment deadline) {
  return flights_.fly(key, token, deadline, [&] {
    const Key entry = entries_.key_of(key);
    const LocalTier::Read local(*tier_, key);
    Value value;
    std::optional<std::string> bytes;
    try {
      const Lease lease(entries_.client(), options_.load_lease, now(), entries_.renewal(entry, token),
                        Lease::Lapse::recovers);
      value = run_loader(key, load, deadline);
      bytes = encode(value);
    } catch (...) {
      entries_.withdraw(entry, token);
      throw;
    }
    // The server's news of this very write would end its freshness, so the next read makes it local.
    const Duration ttl = ttl_for(bytes);
    if (entries_.fill(entry, token, ttl, bytes) && ttl > Duration::zero())
      local.keep(value, bytes ? bytes->size() : 0, {});
    return value;
  });
}

CacheBase::Value CacheBase::Engine::run_loader(std::string_view key, const Load& load, Moment deadline) {
  return flights_.in_turn(deadline, [&] {
    ++loads_;
    try {
      return load(key);
    } catch (...) {
      ++load_failures_;
      throw;
    }
  });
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
          entries_.read(entries_.key_of(own), token, options_.refresh_ahead).state == State::claimed) {
        load_claimed(own, token, own_loader_, after(options_.wait));
        ++refreshes_;
      }
    } catch (...) {
      warn(entries_.client(), entries_.stem() + " cannot refresh a value: " + current_exception_text());
    }
    const std::lock_guard done(refreshing_mutex_);
    refreshing_.erase(own);
  });
}

void CacheBase::Engine::store(std::string_view key, const void* value) {
  const std::string own(key);
  try {
    const std::optional<std::string> bytes = type_.encode(value);
    const Duration ttl = ttl_for(bytes);
    require(ttl > Duration::zero(), "value", "is larger than max_value_bytes");
    entries_.put(key, ttl, *bytes);
  } catch (...) {
    invalidator_.invalidate({&own, 1});
    throw;
  }
  invalidator_.forget({&own, 1});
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
