#include "client/calls.hpp"

#include <charconv>
#include <unordered_map>

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "client/core.hpp"

namespace redkit {
namespace {

enum class Manner : std::uint8_t {
  ordinary,
  seconds_last,
  seconds_first,
  block_option,
  client,
  nests_deeply,
  subscribes,
  transacts,
  waits,
  changes_connection
};

Manner manner_of(std::string_view name) {
  using enum Manner;
  static const auto* const kManners =
      new std::unordered_map<std::string, Manner>{{"BLPOP", seconds_last},
                                                  {"BRPOP", seconds_last},
                                                  {"BLMOVE", seconds_last},
                                                  {"BRPOPLPUSH", seconds_last},
                                                  {"BZPOPMIN", seconds_last},
                                                  {"BZPOPMAX", seconds_last},
                                                  {"BLMPOP", seconds_first},
                                                  {"BZMPOP", seconds_first},
                                                  {"XREAD", block_option},
                                                  {"XREADGROUP", block_option},
                                                  {"CLIENT", client},
                                                  {"COMMAND", nests_deeply},
                                                  {"SUBSCRIBE", subscribes},
                                                  {"PSUBSCRIBE", subscribes},
                                                  {"SSUBSCRIBE", subscribes},
                                                  {"UNSUBSCRIBE", subscribes},
                                                  {"PUNSUBSCRIBE", subscribes},
                                                  {"SUNSUBSCRIBE", subscribes},
                                                  {"MULTI", transacts},
                                                  {"EXEC", transacts},
                                                  {"DISCARD", transacts},
                                                  {"WATCH", transacts},
                                                  {"WAIT", waits},
                                                  {"WAITAOF", waits},
                                                  {"SELECT", changes_connection},
                                                  {"AUTH", changes_connection},
                                                  {"HELLO", changes_connection},
                                                  {"RESET", changes_connection},
                                                  {"QUIT", changes_connection},
                                                  {"MONITOR", changes_connection},
                                                  {"SYNC", changes_connection},
                                                  {"PSYNC", changes_connection},
                                                  {"REPLCONF", changes_connection},
                                                  {"READONLY", changes_connection},
                                                  {"ASKING", changes_connection}};
  const auto found = kManners->find(upper_case(name));
  return found == kManners->end() ? ordinary : found->second;
}

/// kLongest for ever. What is no number is left for Redis to refuse.
Duration block_in(const Argument& argument, double unit_ms) {
  double number = -1;
  std::from_chars(argument.text.data(), argument.text.data() + argument.text.size(), number);
  if (number == 0 || number * unit_ms >= static_cast<double>(kLongest.count())) return kLongest;
  return Duration{number > 0 ? static_cast<std::int64_t>(number * unit_ms) + 1 : 0};
}

std::optional<Duration> block_option_of(const std::vector<Argument>& words) {
  for (std::size_t index = 1; index + 1 < words.size(); ++index) {
    const std::string word = upper_case(words[index].text);
    if (word == "STREAMS") break;
    if (word == "BLOCK") return block_in(words[index + 1], 1);
    if (word == "GROUP") index += 2;
  }
  return std::nullopt;
}

/// How long the server may hold the command, if it blocks.
std::optional<Duration> checked_block_of(const Command& command) {
  const std::vector<Argument>& words = command.arguments();
  const auto refuse = [&](std::string_view problem) {
    throw BadOption("command", upper_case(words[0].text).append(problem));
  };
  switch (command.script() ? Manner::ordinary : manner_of(words[0].text)) {
    case Manner::ordinary:
      break;
    case Manner::seconds_last:
      return block_in(words.back(), 1000);
    case Manner::seconds_first:
      return block_in(words[words.size() > 1 ? 1 : 0], 1000);
    case Manner::block_option:
      return block_option_of(words);
    case Manner::client:
      if (const std::string what = upper_case(words[words.size() > 1 ? 1 : 0].text);
          what == "REPLY" || what == "TRACKING")
        refuse(" would change a connection that all callers share");
      break;
    case Manner::nests_deeply:
      // hiredis 0.14 gives up at a depth of 7, and takes the connection with it.
      return Duration::zero();
    case Manner::subscribes:
      refuse(" needs a connection of its own; use Client::subscribe");
      break;
    case Manner::transacts:
      refuse(" would take in other callers' commands; use Client::transaction, Client::watch or a Script");
      break;
    case Manner::waits:
      refuse(" covers only its own connection; use Command::replicated");
      break;
    case Manner::changes_connection:
      refuse(" would change a connection that all callers share");
  }
  return std::nullopt;
}

void prepare(Call& call, const Client& client, Deadline deadline) {
  Duration held{};
  for (const Command& command : call.commands) {
    const std::optional<Duration> block = checked_block_of(command);
    const bool replicated = command.traits().replicas > 0;
    // Within a transaction nothing blocks.
    if (!replicated && (!block || call.atomic)) continue;
    require(call.commands.size() == 1 && !call.atomic, "commands",
            "must not block or wait for replicas; send such a command alone");
    require(block != kLongest || deadline.moment(), "deadline",
            "is needed for a command that blocks for ever");
    call.blocks = true;
    held = block.value_or(Duration::zero()) + command.traits().replica_timeout;
  }
  call.prefix = client.prefix();
  call.deadline = deadline.moment() ? *deadline.moment() : after(held + client.timeout());
}

}  // namespace

std::shared_ptr<Call> lent_call(const Client& client, std::span<const Command> commands, Deadline deadline,
                                bool atomic) {
  auto call = std::make_shared<Call>();
  call->commands = commands;
  call->atomic = atomic;
  prepare(*call, client, deadline);
  return call;
}

std::shared_ptr<Call> owning_call(const Client& client, std::vector<Command> commands, Deadline deadline,
                                  bool atomic) {
  auto call = std::make_shared<Call>();
  call->owned_commands = std::move(commands);
  call->commands = call->owned_commands;
  call->atomic = atomic;
  prepare(*call, client, deadline);
  return call;
}

std::shared_ptr<Call> owning_call(const Client& client, Command command, Deadline deadline) {
  std::vector<Command> commands;
  commands.push_back(std::move(command));
  return owning_call(client, std::move(commands), deadline);
}

void start_call(const Client& client, Command command, Deadline deadline, std::function<void(Call&)> finish) {
  std::shared_ptr<Call> call = owning_call(client, std::move(command), deadline);
  call->finish = std::move(finish);
  // A copy, since the call may finish and destroy the original before `start` returns.
  Core::of(Client(client)).driver().start(std::move(call));
}

void RunningCall::Cancel::operator()() const {
  Core::of(running->client_).driver().post([call = running->call_](Network& network) {
    network.router.cancel(*call, "it was cancelled");
  });
}

void RunningCall::block(const std::stop_token& stop) {
  on_stop_.emplace(stop, Cancel{this});
  Core::of(client_).driver().run(call_);
  on_stop_.reset();
}

bool RunningCall::start(const Context& context, std::coroutine_handle<> task) {
  if (!context.executor) {
    block(context.stop);
    return false;
  }
  on_stop_.emplace(context.stop, Cancel{this});
  call_->finish = [executor = context.executor, task](Call&) { executor->post(task); };
  // A copy, since the task may end on another thread before `start` returns.
  Core::of(Client(client_)).driver().start(call_);
  return true;
}

}  // namespace redkit
