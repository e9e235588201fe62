// Transactions with WATCH.

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "client/background.hpp"
#include "client/calls.hpp"
#include "client/core.hpp"

namespace redkit {
namespace {

std::shared_ptr<Call> in_session(std::shared_ptr<Call> call, const std::shared_ptr<Session>& session) {
  call->session = session;
  call->blocks = true;
  return call;
}

std::shared_ptr<Call> watch_call(const Client& client, const std::vector<Key>& keys, Moment deadline) {
  // Made as another command, since callers may not send WATCH themselves.
  std::shared_ptr<Call> call = owning_call(client, Command("PING"), deadline);
  Command& watch = call->owned_commands[0] = Command("WATCH");
  for (const Key& key : keys) watch.add(key);
  watch.read_only();
  return call;
}

}  // namespace

std::vector<Reply> Client::watch(std::vector<Key> keys, const std::function<std::vector<Command>()>& prepare,
                                 Deadline deadline) const {
  return async_watch(std::move(keys), returning_task(prepare), deadline).get();
}

Task<std::vector<Reply>> Client::async_watch(std::vector<Key> keys,
                                             std::function<Task<std::vector<Command>>()> prepare,
                                             Deadline deadline) const {
  require(!keys.empty(), "keys", "must not be empty");
  const Moment end = deadline.moment().value_or(after(timeout_));
  // Of those who watch the same keys at once only one can win, so this client's callers take turns.
  std::string name = "watch " + prefix_;
  for (const Key& key : keys) name.append(key.name).append(" ");
  const std::shared_ptr<Turns> line = core_->lines().line_for(name);
  const auto bell = std::make_shared<Bell>();
  const Turns::Ticket ticket(*line, bell);
  co_await bell->wait_for(timers_of(*this), end, [&] { return ticket.granted(); });
  throw_if_cancelled(co_await ThisContext());
  for (std::int64_t longest_pause = 1; redkit::now() < end;
       longest_pause = std::min<std::int64_t>(2 * longest_pause, 100)) {
    {
      const auto session = std::make_shared<Session>();
      RunningCall watch(*this, in_session(watch_call(*this, keys, std::max(end, after(timeout_))), session));
      co_await watch;
      watch->replies[0].check();
      std::vector<Command> commands;
      try {
        commands = co_await prepare();
      } catch (const OutcomeUnknown& error) {
        throw Unavailable(std::string("the transaction was not sent, since a read failed: ") + error.what());
      }
      if (commands.empty()) co_return {};
      // It gets the whole timeout, so that a deadline never leaves the outcome unknown.
      RunningCall exec(*this,
                       in_session(owning_call(*this, std::move(commands), {}, /*atomic=*/true), session));
      co_await exec;
      if (!exec->replies[0].is_nil()) co_return std::move(exec->replies[0]).array();
    }
    // At random, or rivals would collide again.
    co_await sleep_until(timers_of(*this), std::min(end, after(Duration{random_below(longest_pause + 1)})));
  }
  throw Timeout("the watched keys kept changing until the deadline");
}

}  // namespace redkit
