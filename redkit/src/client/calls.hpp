#pragma once

// Checks commands and makes a Call of them. Each throws BadOption for what would harm a shared connection.

#include <functional>
#include <memory>
#include <span>

#include "redkit/client.hpp"
#include "routing/call.hpp"

namespace redkit {

/// For a caller who waits. There is at least one command.
std::shared_ptr<Call> lent_call(const Client& client, std::span<const Command> commands, Deadline deadline,
                                bool atomic = false);

/// Starts a call for a caller who does not wait. `finish` runs on the loop.
void start_call(const Client& client, Command command, Deadline deadline, std::function<void(Call&)> finish);

}  // namespace redkit
