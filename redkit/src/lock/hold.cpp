#include "base/tasks.hpp"
#include "lock/hold_state.hpp"

#include <utility>

namespace redkit {

bool Hold::State::enter_again() {
  if (!lease.held()) return false;
  int before = holds;
  while (before > 0 && !holds.compare_exchange_weak(before, before + 1)) {
  }
  return before > 0;
}

Hold::Hold(std::shared_ptr<State> state) : state_(std::move(state)) {}

// A hold that was moved from still answers, as one that is released.
Hold::Hold(Hold&& other) noexcept : released_(std::exchange(other.released_, true)) { state_ = other.state_; }

Hold& Hold::operator=(Hold&& other) noexcept {
  Hold taken(std::move(other));
  std::swap(state_, taken.state_);
  std::swap(released_, taken.released_);
  return *this;
}

Hold::~Hold() {
  if (released_) return;
  if (state_->release_soon) {
    state_->lease.end();
    state_->release_soon();
    return;
  }
  try {
    release();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the lease ends it.
  }
}

std::int64_t Hold::fence() const { return state_->fence; }
bool Hold::held() const { return !released_ && state_->lease.held(); }
std::stop_token Hold::lost() const { return state_->lease.lost(); }

Task<bool> Hold::async_release() {
  if (std::exchange(released_, true)) co_return false;
  if (--state_->holds > 0) co_return state_->lease.held();
  const bool was_held = state_->lease.end();
  const bool was_ours = co_await shielded(state_->release());
  co_return was_ours&& was_held;
}

}  // namespace redkit
