#include "sites/redis_needs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

using Right = RedisNeeds::Right;

/// ARGV holds commands, each after its number of words. The reply has the numbers, from 0, of those that the
/// user may not run. It is nil before Redis 7, which brought acl_check_cmd.
constexpr const char* kCheckRights = R"(
if not redis.acl_check_cmd then return false end
local refused, at, number = {}, 1, 0
while at <= #ARGV do
  local last = at + ARGV[at]
  if not redis.acl_check_cmd(unpack(ARGV, at + 1, last)) then refused[#refused + 1] = number end
  at, number = last + 1, number + 1
end
return refused)";

/// A script may use only the declared keys that its user may both read and write.
Right right_to_keys(const std::string& pattern, const std::string& key, bool always = true) {
  return {"~" + pattern, {"eval", "", "1", key}, always};
}

/// `examples` are commands in which K stands for `key`. A name such as xinfo|groups has a subcommand.
void add_commands(RedisNeeds& needs, const std::string& key, bool always,
                  std::initializer_list<std::string_view> examples) {
  for (const std::string_view example : examples) {
    Right right{fmt::format("+{}", example.substr(0, example.find(' '))), {}, always};
    for (const std::string_view word : files::split(example, " ")) {
      for (const std::string_view part : files::split(word, "|"))
        right.example.emplace_back(part == "K" ? key : part);
    }
    needs.commands.push_back(std::move(right));
  }
}

RedisNeeds needs_of_queue(const std::string& key) {
  // redkit keeps a queue's leases and dead letters under this name.
  std::string stem = "queue:";
  for (const char letter : key) {
    stem += std::string_view("%:{}").find(letter) == std::string_view::npos ? std::string(1, letter)
                                                                            : fmt::format("%{:02x}", letter);
  }
  RedisNeeds needs{{right_to_keys(key, key), right_to_keys(stem + ":*", stem + ":{0}:dead", false)}, {}};
  add_commands(needs, key, true, {"evalsha 0 0", "xlen K"});
  add_commands(needs, key, false, {"ping", "xadd K * f v"});
  return needs;
}

bool is_about_a_right(std::string_view error) { return error.find("NOPERM") != std::string_view::npos; }

RedisShortfall too_old(const redkit::Client& client, const redkit::Address& server) {
  std::string version = "older than 7.0";
  try {
    constexpr std::string_view kField = "redis_version:";
    const std::string info = client.call(redkit::Command("INFO", "server").idempotent().on(server)).string();
    if (const std::size_t at = info.find(kField); at != std::string::npos)
      version = info.substr(at + kField.size(), info.find('\r', at) - at - kField.size());
  } catch (const redkit::ServerError&) {  // NOLINT(bugprone-empty-catch): INFO is no right that is needed.
  }
  return {.too_old = true,
          .cause = fmt::format("the Redis at {} is {}, and headcount needs Redis 7.0 or later, or Valkey",
                               server.text(), version)};
}

RedisShortfall lack_of(std::span<const Right> missing, const redkit::Address& server) {
  if (missing.empty()) return {};
  std::vector<std::string_view> rules;
  for (const Right& right : missing) rules.push_back(right.rule);
  return {.stops_work = std::ranges::any_of(missing, &Right::always),
          .cause =
              fmt::format("the ACL user of the Redis at {} lacks rights; grant them with ACL SETUSER NAME {}",
                          server.text(), fmt::join(rules, " "))};
}

RedisShortfall check_rights(const redkit::Client& client, const redkit::Address& server,
                            std::span<const Right> rights) {
  static const redkit::Script script(kCheckRights);
  redkit::Command command(script);
  for (const Right& right : rights) {
    command.add(right.example.size());
    for (const std::string& word : right.example) command.add(word);
  }
  std::vector<Right> missing;
  try {
    const redkit::Reply refused = client.call(command.idempotent().on(server));
    if (refused.is_nil()) return too_old(client, server);
    for (const redkit::Reply& number : refused.array())
      missing.push_back(rights[static_cast<std::size_t>(number.integer())]);
  } catch (const redkit::ServerError& error) {
    if (!is_about_a_right(error.what())) throw;
    missing.push_back({"+eval +evalsha", {}});
  }
  return lack_of(missing, server);
}

}  // namespace

RedisNeeds RedisNeeds::of_live_store(const std::string& prefix) {
  const std::string key = prefix + "live:{1}:head";
  // Without the database's own part, so that the rule outlasts a move to another database.
  const std::string pattern = prefix.substr(0, prefix.rfind(':', prefix.size() - 2) + 1) + "*";
  RedisNeeds needs{{right_to_keys(pattern, key)}, {}};
  add_commands(needs, key, true, {"evalsha 0 0",  "time",       "multi",      "exec",         "exists K",
                                  "unlink K",     "rename K K", "persist K",  "expire K 1",   "pexpire K 1",
                                  "pttl K",       "get K",      "set K v",    "hget K f",     "hmget K f",
                                  "hgetall K",    "hset K f v", "hdel K f",   "zadd K 1 m",   "zrem K m",
                                  "zrange K 0 0", "rpush K v",  "lindex K 0", "lrange K 0 0", "hscan K 0"});
  add_commands(needs, key, false, {"ping", "unsubscribe"});
  // Redis does not tell whether it is the command or the channel that it refuses.
  needs.commands.push_back({"+publish", {"publish", prefix + "news", ""}});
  needs.commands.push_back({"+subscribe", {"subscribe", prefix + "news"}});
  needs.commands.push_back({"&" + pattern, {"subscribe", prefix + "news"}});
  return needs;
}

RedisNeeds RedisNeeds::of_stream(const std::string& key) {
  RedisNeeds needs = needs_of_queue(key);
  add_commands(needs, key, true,
               {"exists K", "xack K g 0", "xautoclaim K g c 0 0", "xinfo|groups K", "xpending K g",
                "xrange K - +", "xread streams K 0", "xreadgroup group g c streams K >", "xrevrange K + -"});
  add_commands(needs, key, false, {"xgroup|create K g 0"});
  return needs;
}

RedisNeeds RedisNeeds::of_list(const std::string& key, bool pushed_right) {
  RedisNeeds needs = needs_of_queue(key);
  add_commands(needs, key, true,
               {"time", "llen K", pushed_right ? "lpop K" : "rpop K", "blmove K K left left 0", "hset K f v",
                "hdel K f", "zadd K 1 m", "zrem K m", "zrange K 0 0", "zcard K"});
  add_commands(needs, key, false, {"hmget K f", "hincrby K f 1"});
  return needs;
}

RedisShortfall shortfall_of(const redkit::Client& client, const RedisNeeds& needs) {
  RedisShortfall found;
  for (const redkit::Address& server : client.primaries()) {
    // A command on a forbidden key is refused too, so commands are judged only once the keys are allowed.
    for (const std::vector<Right>* rights : {&needs.keys, &needs.commands}) {
      RedisShortfall shortfall = check_rights(client, server, *rights);
      shortfall.cause = printable(shortfall.cause);
      if (shortfall.too_old || shortfall.stops_work) return shortfall;
      if (found.cause.empty()) found = std::move(shortfall);
    }
  }
  return found;
}

std::string explain(const redkit::Error& error, const redkit::Client& client, const RedisNeeds& needs) {
  const auto* refusal = dynamic_cast<const redkit::ServerError*>(&error);
  // ERR is the code of a failed script, and of a command or an option that Redis does not know.
  if (!is_about_a_right(error.what()) && !(refusal && refusal->code() == "ERR")) return error.what();
  try {
    const std::string cause = shortfall_of(client, needs).cause;
    return cause.empty() ? error.what() : fmt::format("{} (Redis said: {})", cause, error.what());
  } catch (const redkit::Error&) {
    return error.what();
  }
}

void throw_explained(const redkit::Error& error, const redkit::Client& client) {
  const std::string cause = explain(error, client, RedisNeeds::of_live_store(client.prefix()));
  if (cause == error.what()) throw StoreError("Redis: " + cause);
  throw RedisUnfit(cause);
}

}  // namespace headcount
