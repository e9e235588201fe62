#pragma once

// Checks commands and makes a Call of them. Each throws BadOption for what would harm a shared connection.

#include <functional>
#include <memory>
#include <span>

#include "redkit/client.hpp"
#include "routing/call.hpp"

namespace redkit {

/// For a caller who blocks. There is at least one command.
std::shared_ptr<Call> lent_call(const Client& client, std::span<const Command> commands, Deadline deadline,
                                bool atomic = false);
std::shared_ptr<Call> owning_call(const Client& client, std::vector<Command> commands, Deadline deadline,
                                  bool atomic = false);
std::shared_ptr<Call> owning_call(const Client& client, Command command, Deadline deadline);

/// Starts a call for a caller who does not wait. `finish` runs on the loop.
void start_call(const Client& client, Command command, Deadline deadline, std::function<void(Call&)> finish);

/// A call that `stop` ends as its deadline would. A task awaits it, and any other caller calls `block`.
class RunningCall {
 public:
  RunningCall(const Client& client, std::shared_ptr<Call> call) : client_(client), call_(std::move(call)) {}

  void block(const std::stop_token& stop);

  bool await_ready() const noexcept { return false; }
  template <class Promise>
  bool await_suspend(std::coroutine_handle<Promise> task) {
    return start(*task.promise().context, task);
  }
  void await_resume() const noexcept {}

  Call* operator->() const { return call_.get(); }

 private:
  struct Cancel {
    const RunningCall* running;
    void operator()() const;
  };

  bool start(const Context& context, std::coroutine_handle<> task);

  const Client& client_;
  std::shared_ptr<Call> call_;
  std::optional<std::stop_callback<Cancel>> on_stop_;
};

}  // namespace redkit
