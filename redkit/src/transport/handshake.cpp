#include "transport/handshake.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "transport/reaction.hpp"
#include "transport/wire.hpp"

namespace redkit {
namespace {

bool is_unknown_command(std::string_view error) {
  const std::string text = upper_case(error);
  return text.starts_with("NOPROTO") || text.find("UNKNOWN COMMAND") != std::string::npos ||
         text.find("UNSUPPORTED COMMAND") != std::string::npos;
}

}  // namespace

void Handshake::ask(std::string& out, Step step, const Command& command) {
  due_.push_back(step);
  encode(out, command);
}

void Handshake::begin(std::string& out) {
  if (!config_.hello) return begin_without_hello(out);
  Command hello("HELLO", 2);
  if (!login_.user.empty() || !login_.password.empty())
    hello.add("AUTH", login_.user.empty() ? "default" : login_.user, login_.password);
  if (!config_.name.empty()) hello.add("SETNAME", config_.name);
  ask(out, Step::hello, hello);
  select_database(out);
}

void Handshake::begin_without_hello(std::string& out) {
  if (!login_.user.empty()) {
    ask(out, Step::required, Command("AUTH", login_.user, login_.password));
  } else if (!login_.password.empty()) {
    ask(out, Step::required, Command("AUTH", login_.password));
  }
  ask(out, Step::required, Command("PING"));
  select_database(out);
  // Such a proxy would hang up on these too.
  if (!config_.hello) return;
  ask(out, Step::info, Command("INFO"));
  ask(out, Step::id, Command("CLIENT", "ID"));
  if (!config_.name.empty()) ask(out, Step::ignored, Command("CLIENT", "SETNAME", config_.name));
}

void Handshake::select_database(std::string& out) {
  if (!to_sentinel_ && config_.database != 0) ask(out, Step::required, Command("SELECT", config_.database));
}

Handshake::Outcome Handshake::take(const Reply& reply, const std::function<std::string&()>& output) try {
  const Step step = due_.front();
  due_.pop_front();
  if (reply.failed() && step == Step::hello && is_unknown_command(reply.failure())) {
    std::ranges::fill(due_, Step::ignored);
    begin_without_hello(output());
    return {};
  }
  // A user with no right to PING has logged in all the same.
  const bool denied_ping =
      reply.failure().starts_with("NOPERM") && reply.failure().find("'ping'") != std::string_view::npos;
  if (reply.failed() && step <= Step::required && !denied_ping) {
    // Not the server's words, which repeat the arguments and so the password.
    if (is_unknown_command(reply.failure()))
      return {.problem = "it knows no command to log in with", .lasting = true};
    const bool passing = reaction_to(reply.failure()).kind != Reaction::Kind::deliver ||
                         reply.failure().starts_with("ERR max number of clients");
    return passing ? Outcome{.problem = std::string(reply.failure())} : Outcome{.refusal = reply};
  }
  if (step == Step::hello) {
    for (std::size_t index = 0; index + 1 < reply.array().size(); index += 2) {
      const std::string& field = reply[index].string();
      if (field == "id") hello_.id = reply[index + 1].integer();
      if (field == "mode") hello_.mode = reply[index + 1].string();
      if (field == "role") role_ = reply[index + 1].string();
    }
  } else if (step == Step::info && reply.kind() == Reply::Kind::string) {
    hello_.mode = info_field(reply.string(), "redis_mode");
    if (hello_.mode.empty()) hello_.mode = info_field(reply.string(), "server_mode");
    role_ = info_field(reply.string(), "role");
    version_ = info_field(reply.string(), "redis_version");
  } else if (step == Step::id && reply.kind() == Reply::Kind::integer) {
    hello_.id = reply.integer();
  }
  return due_.empty() ? conclude() : Outcome{};
} catch (const Error&) {
  return {.problem = "its answer to HELLO is not that of Redis", .lasting = true};
}

Handshake::Outcome Handshake::conclude() {
  if (version_.size() > 1 && version_[1] == '.' && version_[0] < '7')
    return {.problem = "it is Redis " + version_ + "; Redis 7.0 or later is needed", .lasting = true};
  if (hello_.mode.empty()) hello_.mode = to_sentinel_ ? "sentinel" : "standalone";
  if (hello_.mode == "sentinel" && !to_sentinel_)
    return {.problem = "it is a Sentinel; use redis+sentinel://host:port/primary", .lasting = true};
  if (hello_.mode != "sentinel" && to_sentinel_) return {.problem = "it is no Sentinel", .lasting = true};
  // HELLO tells the role as ROLE does, and needs no permission.
  if (config_.uses_sentinel() && !to_sentinel_ && !role_.empty() && role_ != "master")
    return {.problem = "it is not the primary"};
  return {.done = true};
}

}  // namespace redkit
