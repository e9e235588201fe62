#include "history/replay_budget.hpp"

#include "base/allocator.hpp"
#include "base/thread.hpp"

namespace headcount {
namespace {

/// How soon a wait notices a stop, or a shorter log.
constexpr std::chrono::milliseconds kBudgetPoll{10};

}  // namespace

ReplayBudget::Lease::Lease(ReplayBudget& budget, std::string owner, std::stop_token stop)
    : budget_(budget), owner_(std::move(owner)), stop_(std::move(stop)) {
  // If the log stays long with no lease left, another reader holds it, such as a backup.
  constexpr std::chrono::seconds kTimeForCheckpoint{1};
  MutexLock lock(budget_.mutex_);
  for (Steady::time_point in_use = Steady::now();
       budget_.database_.log_is_long() && Steady::now() - in_use < kTimeForCheckpoint;) {
    throw_if_cancelled();
    if (!budget_.leases_.empty()) in_use = Steady::now();
    lock.wait_until(budget_.released_, Steady::now() + kBudgetPoll);
  }
  throw_if_cancelled();
  budget_.leases_.push_back(this);
}

ReplayBudget::Lease::~Lease() {
  if (bytes_ >= budget_.bytes_ / 8) release_freed_memory();
  const MutexLock lock(budget_.mutex_);
  budget_.leases_.remove(this);
  budget_.released_.notify_all();
}

void ReplayBudget::Lease::grow_to(std::size_t bytes) {
  const std::size_t half = budget_.bytes_ / 2;
  const bool oversized = bytes >= half;
  bytes = std::min(bytes, half);
  throw_if_cancelled();
  if (bytes <= bytes_) return;
  MutexLock lock(budget_.mutex_);
  oversized_ = oversized;
  while (!budget_.has_room(*this, bytes)) {
    lock.wait_until(budget_.released_, Steady::now() + kBudgetPoll);
    throw_if_cancelled();
  }
  bytes_ = bytes;
}

bool ReplayBudget::has_room(const Lease& lease, std::size_t bytes) const {
  std::size_t all = bytes, owned = bytes;
  bool older = true;
  for (const Lease* other : leases_) {
    older &= other != &lease;
    if (other == &lease) continue;
    if (lease.oversized_ && other->oversized_ && (older || other->bytes_ == bytes)) return false;
    all += other->bytes_;
    if (other->owner_ == lease.owner_) owned += other->bytes_;
  }
  return leases_.front() == &lease || bytes <= bytes_ / 128 || (all <= bytes_ && owned <= bytes_ / 2);
}

}  // namespace headcount
