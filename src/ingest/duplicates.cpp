#include "ingest/duplicates.hpp"

#include <algorithm>

namespace headcount {
namespace {

using namespace std::chrono_literals;

Minute::rep key_of(Minute minute) { return minute.time_since_epoch().count(); }

/// The more fingerprints are held, the sooner a minute counts as idle.
Duration patience(std::size_t held) {
  constexpr std::size_t kFew = 1'000'000;
  constexpr std::size_t kTooMany = 30'000'000;
  if (held < kFew) return 10min;
  return held < kTooMany ? 10s : 1s;
}

constexpr std::size_t kQuietMinute = 2048;
constexpr Duration kPartOfAMinute = 20ms;

std::size_t part_of(Instant time) { return (time - minute_of(time)) / kPartOfAMinute; }

}  // namespace

bool Duplicates::Bucket::insert(Instant time, Fingerprint fingerprint) {
  if (first_.size() >= kQuietMinute) by_time_.resize(1min / kPartOfAMinute);
  bool added = false;
  if (by_time_.empty()) {
    added = first_.insert(fingerprint).second;
    first_until_ = std::max(first_until_, time);
  } else if (time > first_until_ || !first_.contains(fingerprint)) {
    const std::size_t part = part_of(time);
    // It will likely be about as busy as the one before.
    if (part > 0 && by_time_[part].empty()) by_time_[part].reserve(by_time_[part - 1].size());
    added = by_time_[part].insert(fingerprint).second;
  }
  size_ += added;
  return added;
}

void Duplicates::Bucket::erase(const Event& event) {
  const Fingerprint fingerprint = fingerprint_of(event);
  size_ -= first_.erase(fingerprint);
  if (!by_time_.empty()) size_ -= by_time_[part_of(event.timestamp)].erase(fingerprint);
}

bool Duplicates::add(const Event& event, Fingerprint fingerprint, const Standpoint& head) {
  if (!event.has_identity()) return true;
  if (!event.stamped) return bucket_of(minute_of(event.timestamp), head).insert(event.timestamp, fingerprint);
  const auto [known, added] = stamped(event.timestamp, head).try_emplace(fingerprint, event.timestamp);
  if (!added && event.timestamp - known->second <= kStampedMemory) return false;
  known->second = event.timestamp;
  return true;
}

void Duplicates::remove(const Event& event) {
  if (!event.has_identity()) return;
  if (event.stamped) {
    stamped_->erase(fingerprint_of(event));
  } else {
    minutes_.at(key_of(minute_of(event.timestamp))).erase(event);
  }
}

void Duplicates::note(const Event& event) {
  if (event.stamped) {
    if (stamped_ && event.has_identity()) (*stamped_)[fingerprint_of(event)] = event.timestamp;
  } else if (const auto found = minutes_.find(key_of(minute_of(event.timestamp))); found != minutes_.end()) {
    found->second.insert(event.timestamp, fingerprint_of(event));
  }
}

void Duplicates::clear() {
  minutes_.clear();
  stamped_.reset();
}

Duplicates::Bucket& Duplicates::bucket_of(Minute minute, const Standpoint& head) {
  auto found = minutes_.find(key_of(minute));
  if (found == minutes_.end()) {
    Bucket bucket;
    journal_.scan(head, {{minute, minute + 1min}}, [&](const Event& event) {
      if (!event.stamped) bucket.insert(event.timestamp, fingerprint_of(event));
      return true;
    });
    found = minutes_.emplace(key_of(minute), std::move(bucket)).first;
  }
  found->second.used_at = kNever;  // Until the next trim, which knows the time.
  return found->second;
}

Duplicates::Stamped& Duplicates::stamped(Instant now, const Standpoint& head) {
  if (stamped_) return *stamped_;
  Stamped loaded;
  journal_.scan(head, {{now - kStampedMemory, kNever}, Among::stamped_ids}, [&](const Event& event) {
    loaded[fingerprint_of(event)] = event.timestamp;
    return true;
  });
  return stamped_.emplace(std::move(loaded));
}

void Duplicates::trim(Instant now) {
  std::size_t held = 0;
  for (auto& [minute, bucket] : minutes_) {
    held += bucket.size();
    bucket.used_at = std::min(bucket.used_at, now);
  }
  absl::erase_if(minutes_, [&](const auto& entry) { return now - entry.second.used_at > patience(held); });
  if (!stamped_ || now - swept_at_ < 1h) return;
  swept_at_ = now;
  absl::erase_if(*stamped_, [&](const auto& entry) { return now - entry.second > kStampedMemory; });
}

}  // namespace headcount
