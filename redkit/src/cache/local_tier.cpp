#include "cache/local_tier.hpp"

#include "base/clock.hpp"

namespace redkit {

LocalTier::Read::Read(LocalTier& tier, std::string_view key) : tier_(tier), key_(key) {
  if (!tier.in_use_) return;
  const std::lock_guard lock(tier.mutex_);
  ++tier.pending_[std::string(key)].readers;
  opened_at_ = now();
  changes_ = tier.changes_;
}

LocalTier::Read::~Read() {
  if (!tier_.in_use_) return;
  const std::lock_guard lock(tier_.mutex_);
  const auto pending = tier_.pending_.find(key_);
  if (--pending->second.readers == 0) tier_.pending_.erase(pending);
}

void LocalTier::Read::keep(const CachedValue& value, std::size_t bytes, Duration fresh_for) const {
  if (!tier_.in_use_) return;
  const std::lock_guard lock(tier_.mutex_);
  const Marks& marks = tier_.pending_.find(key_)->second;
  if (std::max(marks.forgotten, tier_.all_.forgotten) > changes_) return;
  const bool fresh = fresh_for > Duration::zero() && tier_.listening_ &&
                     std::max(marks.doubted, tier_.all_.doubted) <= changes_;
  const Moment current_until = fresh ? opened_at_ + fresh_for : opened_at_;
  if (const auto old = tier_.index_.find(key_); old != tier_.index_.end()) {
    if (!fresh && old->second->current_until > current_until) return;
    tier_.erase(old->second);
  }
  bytes += key_.size();
  if (bytes > tier_.most_bytes_ || (!fresh && tier_.stale_for_ == Duration::zero())) return;
  tier_.entries_.push_front({std::string(key_), value, bytes, current_until, fresh});
  tier_.index_.emplace(tier_.entries_.front().key, tier_.entries_.begin());
  tier_.bytes_ += bytes;
  while (tier_.entries_.size() > tier_.most_entries_ || tier_.bytes_ > tier_.most_bytes_)
    tier_.erase(std::prev(tier_.entries_.end()));
}

LocalTier::LocalTier(const CacheOptions& options)
    : most_entries_(options.local_entries),
      most_bytes_(options.local_bytes),
      stale_for_(options.stale_for),
      in_use_(options.local != CacheOptions::Local::off || stale_for_ > Duration::zero()) {}

std::optional<CachedValue> LocalTier::fresh(std::string_view key, Moment time) {
  if (!in_use_) return std::nullopt;
  const std::lock_guard lock(mutex_);
  const auto found = index_.find(key);
  if (found == index_.end() || !found->second->fresh || time >= found->second->current_until)
    return std::nullopt;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

std::optional<CachedValue> LocalTier::stale(std::string_view key) {
  if (stale_for_ == Duration::zero()) return std::nullopt;
  const std::lock_guard lock(mutex_);
  const auto found = index_.find(key);
  if (found == index_.end() || now() >= found->second->current_until + stale_for_) return std::nullopt;
  entries_.splice(entries_.begin(), entries_, found->second);
  return found->second->value;
}

std::pair<std::size_t, std::size_t> LocalTier::entries_and_bytes() const {
  const std::lock_guard lock(mutex_);
  return {entries_.size(), bytes_};
}

void LocalTier::demote(Entries::iterator entry) {
  if (stale_for_ == Duration::zero()) return erase(entry);
  entry->fresh = false;
  entry->current_until = std::min(entry->current_until, now());
}

void LocalTier::erase(Entries::iterator entry) {
  bytes_ -= entry->bytes;
  index_.erase(entry->key);
  entries_.erase(entry);
}

void LocalTier::doubt(std::string_view key) {
  const std::lock_guard lock(mutex_);
  if (const auto pending = pending_.find(key); pending != pending_.end())
    pending->second.doubted = ++changes_;
  if (const auto found = index_.find(key); found != index_.end()) demote(found->second);
}

void LocalTier::doubt_all() {
  const std::lock_guard lock(mutex_);
  all_.doubted = ++changes_;
  for (auto entry = entries_.begin(); entry != entries_.end();) demote(entry++);
}

void LocalTier::forget(std::string_view key) {
  const std::lock_guard lock(mutex_);
  if (const auto pending = pending_.find(key); pending != pending_.end())
    pending->second.forgotten = ++changes_;
  if (const auto found = index_.find(key); found != index_.end()) erase(found->second);
}

void LocalTier::forget_all() {
  const std::lock_guard lock(mutex_);
  all_.forgotten = ++changes_;
  while (!entries_.empty()) erase(entries_.begin());
}

void LocalTier::set_listening(bool listening) {
  {
    const std::lock_guard lock(mutex_);
    listening_ = listening;
    // A read that began while nobody listened proves nothing.
    all_.doubted = ++changes_;
  }
  if (!listening) doubt_all();
}

}  // namespace redkit
