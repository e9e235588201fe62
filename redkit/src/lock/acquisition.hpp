#pragma once

#include "lock/claim.hpp"
#include "lock/hold_state.hpp"

namespace redkit {

/// Throws BadOption.
void check(const LockOptions& options);

/// Tries for a lock, a permit or a read-write lock, as Lock::acquire says. Null if it stays busy. The client
/// and the options must outlive the task.
Task<std::shared_ptr<Hold::State>> take(const Client& client, Claim claim, const LockOptions& options,
                                        Duration wait);

inline Attempt attempt_of(std::shared_ptr<Hold::State> state) {
  return state ? Attempt(Hold(std::move(state))) : Attempt();
}

}  // namespace redkit
