#include "cache/invalidator.hpp"

#include <algorithm>

#include "client/background.hpp"

namespace redkit {
namespace {

constexpr Duration kRetryPause{200};
/// Past this, the whole cache is owed instead.
constexpr std::size_t kMostDebts = 100'000;

}  // namespace

Invalidator::~Invalidator() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  thread_.reset();
  repeat(Moment::max());
  if (repeats_of_all_ > 0) erase_all(false);
  if (in_debt_) pay();
  if (in_debt_)
    warn(entries_.client(), entries_.stem() + " is closed with invalidations that Redis never got");
}

void Invalidator::forget(std::span<const std::string> keys) {
  for (const std::string& key : keys) {
    tier_.forget(key);
    flights_.close(key);
  }
}

bool Invalidator::invalidate(std::span<const std::string> keys) {
  if (keys.empty()) return true;
  const std::vector<std::string> left = entries_.erase(keys);
  if (!left.empty()) owe(left, false);
  // Only now, or a reader could bring the old value back from Redis.
  forget(keys);
  if (second_delete_ > Duration::zero()) {
    const std::lock_guard lock(mutex_);
    const Moment due = after(second_delete_);
    if (repeats_.empty()) thread_->at(due, [this] { repeat(now()); });
    for (const std::string& key : keys) repeats_.emplace_back(due, key);
  }
  return left.empty();
}

bool Invalidator::invalidate_all() {
  const bool done = erase_all(true);
  if (second_delete_ > Duration::zero()) {
    ++repeats_of_all_;
    // The guard is spared, as its rebuild may have begun.
    thread_->at(after(second_delete_), [this] {
      if (--repeats_of_all_ == 0) erase_all(false);
    });
  }
  return done;
}

bool Invalidator::erase_all(bool with_guard) {
  const bool done = entries_.erase_all(with_guard);
  if (!done) owe({}, true);
  tier_.forget_all();
  flights_.close_all();
  return done;
}

void Invalidator::repeat(Moment due_by) {
  std::vector<std::string> keys;
  {
    const std::lock_guard lock(mutex_);
    for (; !repeats_.empty() && repeats_.front().first <= due_by; repeats_.pop_front())
      keys.push_back(std::move(repeats_.front().second));
    if (!repeats_.empty() && !closing_) thread_->at(repeats_.front().first, [this] { repeat(now()); });
  }
  if (keys.empty()) return;
  if (const std::vector<std::string> left = entries_.erase(keys); !left.empty()) owe(left, false);
  forget(keys);
}

void Invalidator::owe(std::span<const std::string> keys, bool all) {
  const std::lock_guard lock(mutex_);
  if (all || all_owed_ != 0 || owed_.size() + keys.size() > kMostDebts) {
    all_owed_ = ++serial_;
    owed_.clear();
  } else {
    for (const std::string& key : keys) owed_[key] = ++serial_;
  }
  if (!in_debt_.exchange(true) && !closing_) thread_->at(after(kRetryPause), [this] { pay(); });
}

void Invalidator::pay() {
  std::unique_lock lock(mutex_);
  const std::uint64_t serial = serial_;
  const bool all = all_owed_ != 0;
  std::vector<std::string> keys;
  keys.reserve(owed_.size());
  for (const auto& [key, number] : owed_) keys.push_back(key);
  lock.unlock();

  const bool all_paid = all && entries_.erase_all(true);
  std::vector<std::string> left = entries_.erase(keys, true);
  std::ranges::sort(left);
  lock.lock();
  std::erase_if(owed_, [&](const auto& debt) {
    return debt.second <= serial && !std::ranges::binary_search(left, debt.first);
  });
  if (all_paid && all_owed_ <= serial) all_owed_ = 0;
  in_debt_ = all_owed_ != 0 || !owed_.empty();
  if (in_debt_ && !closing_) thread_->at(after(kRetryPause), [this] { pay(); });
}

bool Invalidator::owes(std::string_view key) const {
  if (!in_debt_) return false;
  const std::lock_guard lock(mutex_);
  return all_owed_ != 0 || owed_.contains(key);
}

std::size_t Invalidator::debts() const {
  const std::lock_guard lock(mutex_);
  return all_owed_ != 0 ? 1 : owed_.size();
}

}  // namespace redkit
