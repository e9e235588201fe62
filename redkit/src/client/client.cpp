#include "redkit/client.hpp"

#include <utility>

#include "base/checks.hpp"
#include "client/background.hpp"
#include "client/calls.hpp"
#include "client/core.hpp"

namespace redkit {
namespace {

/// The loop only passes `done` on, so that whatever it owns is let go on the other thread.
std::function<void(Call&)> handing_over(std::function<void(Reply)> done, auto post) {
  return [post, waiting = std::move(done)](Call& call) mutable {
    if (!waiting) return;
    post([run = std::exchange(waiting, {}), reply = std::move(call.replies[0])]() mutable {
      run(std::move(reply));
    });
  };
}

}  // namespace

Client::Client(std::string_view url, ClientOptions options)
    : core_(std::make_shared<Core>(read_config(url, std::move(options)))),
      prefix_(core_->config().prefix),
      timeout_(core_->config().timeout) {}

Client Client::with_prefix(std::string prefix) const {
  check_prefix(prefix);
  Client copy = *this;
  copy.prefix_ = std::move(prefix);
  return copy;
}

Client Client::with_timeout(Duration timeout) const {
  check_positive("timeout", timeout);
  Client copy = *this;
  copy.timeout_ = timeout;
  return copy;
}

Reply Client::outcome_of(const Command& command, Deadline deadline, const std::stop_token& stop) const {
  RunningCall call(*this, lent_call(*this, {&command, 1}, deadline));
  call.block(stop);
  return std::move(call->replies[0]);
}

Task<Reply> Client::async_outcome_of(Command command, Deadline deadline) const {
  RunningCall call(*this, owning_call(*this, std::move(command), deadline));
  co_await call;
  co_return std::move(call->replies[0]);
}

std::future<Reply> Client::call_async(Command command, Deadline deadline) const {
  auto promise = std::make_shared<std::promise<Reply>>();
  std::future<Reply> future = promise->get_future();
  start_call(*this, std::move(command), deadline, [promise](Call& call) {
    try {
      call.replies[0].check();
      promise->set_value(std::move(call.replies[0]));
    } catch (const Error&) {
      promise->set_exception(std::current_exception());
    }
  });
  return future;
}

void Client::call_async(Command command, std::function<void(Reply)> done, Deadline deadline) const {
  Core* core = core_.get();
  if (core->callbacks().backlog() >= core->config().max_pending)
    throw Unavailable("more than max_pending callbacks are waiting");
  const auto post = [core](TaskThread::Task task) { core->call_back(std::move(task)); };
  start_call(*this, std::move(command), deadline, handing_over(std::move(done), post));
}

std::vector<Reply> Client::pipeline(std::span<const Command> commands, Deadline deadline) const {
  if (commands.empty()) return {};
  const std::shared_ptr<Call> call = lent_call(*this, commands, deadline);
  core_->driver().run(call);
  return std::move(call->replies);
}

std::vector<Reply> Client::transaction(std::span<const Command> commands, Deadline deadline) const {
  if (commands.empty()) return {};
  const std::shared_ptr<Call> call = lent_call(*this, commands, deadline, /*atomic=*/true);
  core_->driver().run(call);
  return std::move(call->replies[0]).array();
}

Task<std::vector<Reply>> Client::async_pipeline(std::vector<Command> commands, Deadline deadline) const {
  if (commands.empty()) co_return {};
  RunningCall call(*this, owning_call(*this, std::move(commands), deadline));
  co_await call;
  co_return std::move(call->replies);
}

Task<std::vector<Reply>> Client::async_transaction(std::vector<Command> commands, Deadline deadline) const {
  if (commands.empty()) co_return {};
  RunningCall call(*this, owning_call(*this, std::move(commands), deadline, /*atomic=*/true));
  co_await call;
  co_return std::move(call->replies[0]).array();
}

Task<> Client::async_publish(std::string_view channel, std::string_view message) const {
  return async_call<void>("PUBLISH", std::string(prefix_).append(channel), message);
}

Task<std::vector<Address>> Client::async_primaries() const {
  // Any answer shows that the topology is known, a refusal too.
  const Reply reply = co_await async_outcome_of(Command("PING").read_only());
  if (!reply.failure().starts_with("NOPERM")) reply.check();
  co_return core_->primaries();
}

Task<Time> Client::async_now() const {
  if (const std::optional<Time> known = core_->server_time()) co_return *known;
  const Reply reply = co_await read(*this, "TIME");
  co_return core_->note_server_time(
      Time{std::chrono::seconds{reply[0].integer()} + std::chrono::microseconds{reply[1].integer()}});
}

TaskThread& timers_of(const Client& client) { return Core::of(client).timers(); }

void send(const Client& client, Command command, Deadline deadline, std::function<void(Reply)> done) {
  const auto post = [timers = &timers_of(client)](TaskThread::Task task) { timers->post(std::move(task)); };
  start_call(client, std::move(command), deadline, handing_over(std::move(done), post));
}

std::uint8_t shard_of(const Client& client, std::string_view key) {
  return Core::of(client).shard_of(client.prefix(), key);
}

bool is_one_server(const Client& client) { return Core::of(client).is_one_server(); }

bool same_servers(const Client& one, const Client& other) {
  const Config& first = Core::of(one).config();
  const Config& second = Core::of(other).config();
  return first.seeds == second.seeds && first.primary_name == second.primary_name;
}

void warn(const Client& client, std::string message) { Core::of(client).warn(std::move(message)); }

std::string current_exception_text() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  } catch (...) {
    return "an exception of an unknown type";
  }
}

Task<> call_in_turn(const Client& client, std::vector<Command> commands) {
  for (Command& command : commands) co_await client.async_call(std::move(command));
}

Task<std::vector<Reply>> call_all(const Client& client, std::vector<Command> commands) {
  std::vector<Reply> replies = co_await client.async_pipeline(std::move(commands));
  for (const Reply& reply : replies) reply.check();
  co_return replies;
}

}  // namespace redkit
