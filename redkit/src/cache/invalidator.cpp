#include "cache/invalidator.hpp"

#include <algorithm>

#include "client/background.hpp"

namespace redkit {
namespace {

using Erasing = Entries::Erasing;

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
  if (repeats_of_all_ > 0) erase_all(Erasing::repeat).get();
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

Task<bool> Invalidator::invalidate(std::vector<std::string> keys) {
  if (keys.empty()) co_return true;
  const std::vector<std::string> left = co_await entries_.erase(keys, Erasing::first);
  if (!left.empty()) owe(left, false);
  // Only now, or a reader could bring the old value back from Redis.
  forget(keys);
  if (second_delete_ > Duration::zero()) {
    const std::lock_guard lock(mutex_);
    const Moment due = after(second_delete_);
    if (repeats_.empty()) thread_->at(due, [this] { repeat(now()); });
    for (const std::string& key : keys) repeats_.emplace_back(due, key);
  }
  co_return left.empty();  // NOLINT(bugprone-standalone-empty): it is the result.
}

Task<bool> Invalidator::invalidate_all() {
  const bool done = co_await erase_all(Erasing::first);
  if (second_delete_ > Duration::zero()) {
    ++repeats_of_all_;

    thread_->at(after(second_delete_), [this] {
      if (--repeats_of_all_ == 0) erase_all(Erasing::repeat).get();
    });
  }
  co_return done;
}

Task<bool> Invalidator::erase_all(Erasing how) {
  bool done = true;
  // A repeat spares the guard, as its rebuild may have begun.
  if (how != Erasing::repeat) done = co_await entries_.clear_guard();
  if (done) done = co_await entries_.erase_all(how);
  if (!done) owe({}, true);
  tier_.forget_all();
  flights_.close_all();
  co_return done;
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
  if (const std::vector<std::string> left = entries_.erase(keys, Erasing::repeat).get(); !left.empty())
    owe(left, false);
  forget(keys);
}

void Invalidator::owe(std::span<const std::string> keys, bool all) {
  const std::lock_guard lock(mutex_);
  if (all || all_owed_ != 0 || owed_.size() + keys.size() > kMostDebts) {
    all_owed_ = ++serial_;
    all_expired_at_ = after(longest_life_);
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
  const bool all_expired = now() >= all_expired_at_;
  std::vector<std::string> keys;
  keys.reserve(owed_.size());
  for (const auto& [key, number] : owed_) keys.push_back(key);
  lock.unlock();

  const bool all_paid =
      all && entries_.clear_guard().get() && (all_expired || entries_.erase_all(Erasing::owed).get());
  std::vector<std::string> left = entries_.erase(keys, Erasing::owed).get();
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

std::uint64_t Invalidator::last_debt() const {
  const std::lock_guard lock(mutex_);
  return serial_;
}

void Invalidator::settle(std::string_view key, std::uint64_t last_debt) {
  const std::lock_guard lock(mutex_);
  if (const auto debt = owed_.find(key); debt != owed_.end() && debt->second <= last_debt) owed_.erase(debt);
}

std::size_t Invalidator::debts() const {
  const std::lock_guard lock(mutex_);
  return all_owed_ != 0 ? 1 : owed_.size();
}

}  // namespace redkit
