#include "presence/shared_leases.hpp"

#include <fmt/format.h>

#include "sites/redis_needs.hpp"

namespace headcount {
namespace {

using redkit::Command;

/// Lua can pass only so many values to one command, and Redis does nothing else meanwhile.
constexpr std::size_t kFieldsACommand = 1000;
constexpr int kHeardSeconds = 2 * 24 * 3600;
constexpr int kDataSeconds = 60;

/// ARGV holds fields, each followed by a time. Times have the same number of digits, so they compare as text.
constexpr const char* kKeepLatest = R"(
for at = 1, #ARGV, 2 do
  if (redis.call('HGET', KEYS[1], ARGV[at]) or '') < ARGV[at + 1] then redis.call('HSET', KEYS[1], ARGV[at], ARGV[at + 1]) end
end)";

constexpr const char* kKeepHeard = R"(
local since = redis.call('HGET', KEYS[1], '')
if not since then redis.call('HSET', KEYS[1], '', ARGV[1]) end
redis.call('EXPIRE', KEYS[1], ARGV[2])
return since or ARGV[1])";

std::string text_of_time(Instant time) { return fmt::format("{:016x}", (time - kMinTime).count()); }
Instant time_of_text(const std::string& text) {
  return kMinTime + Duration{std::strtoll(text.c_str(), nullptr, 16)};
}

// No id holds a NUL.
std::string field_of(std::string_view zone_id, std::string_view person_id, Lease lease = {}) {
  return fmt::format("{}{}{}{}{}", lease.number, '\0', zone_id, '\0', person_id);
}

/// Returns copies of `command` that have all the items between them. `add` adds one item's arguments.
std::vector<Command> in_parts(const Command& command, const auto& items, const auto& add) {
  std::vector<Command> commands;
  for (std::size_t at = 0; at < items.size(); ++at) {
    if (at % kFieldsACommand == 0) commands.push_back(command);
    add(commands.back(), items[at]);
  }
  return commands;
}

}  // namespace

SharedLeases::SharedLeases(const redkit::Client& client, SiteKey site)
    : client_(client.with_timeout(std::chrono::seconds{1})), stem_(fmt::format("presence:{{{}}}:", site)) {}

std::vector<redkit::Reply> SharedLeases::send(std::vector<Command> commands) const {
  if (commands.empty()) return {};
  for (Command& command : commands) command.idempotent();
  try {
    std::vector<redkit::Reply> replies = client_.pipeline(commands);
    for (const redkit::Reply& reply : replies) reply.check();
    return replies;
  } catch (const redkit::Error& error) {
    throw_explained(error, client_);
  }
}

// Two heartbeats of one id that overtake each other are too close together to matter.
void SharedLeases::hear(const std::string& zone_id, std::span<const std::string> ids, Lease lease,
                        Instant time) const {
  const std::string prefix = field_of(zone_id, "", lease), text = text_of_time(time);
  send(in_parts(Command("HSET", heard_key()), ids,
                [&](Command& command, const std::string& id) { command.add(prefix + id, text); }));
}

void SharedLeases::hear(std::span<const Heartbeats::Beat> beats) const {
  static const redkit::Script script(kKeepLatest);
  send(in_parts(Command(script, heard_key()), beats, [](Command& command, const Heartbeats::Beat& beat) {
    command.add(field_of(beat.zone_id, beat.person_id, beat.lease), text_of_time(beat.heard));
  }));
}

std::vector<std::optional<Instant>> SharedLeases::heard(std::span<const Heartbeats::Beat> beats) const {
  const auto ask = [](Command& command, const Heartbeats::Beat& beat) {
    command.add(field_of(beat.zone_id, beat.person_id, beat.lease));
  };
  std::vector<std::optional<Instant>> times;
  for (const redkit::Reply& reply : send(in_parts(Command("HMGET", heard_key()), beats, ask))) {
    for (const redkit::Reply& time : reply.array())
      times.push_back(time.is_nil() ? std::nullopt : std::optional(time_of_text(time.string())));
  }
  return times;
}

void SharedLeases::forget(std::span<const LeaseChange> ended) const {
  send(in_parts(Command("HDEL", heard_key()), ended, [](Command& command, const LeaseChange& change) {
    command.add(field_of(change.zone_id, change.person_id, change.lease));
  }));
}

std::vector<Heartbeats::Beat> SharedLeases::scan(std::string& cursor) const {
  const redkit::Reply page = send({Command("HSCAN", heard_key(), cursor, "COUNT", kFieldsACommand)}).front();
  const std::span<const redkit::Reply> items = page[1].array();
  std::vector<Heartbeats::Beat> beats;
  for (std::size_t at = 0; at + 1 < items.size(); at += 2) {
    const std::string& field = items[at].string();
    const std::size_t zone = field.find('\0') + 1, person = field.rfind('\0') + 1;
    if (zone == person) continue;
    beats.push_back({field.substr(zone, person - zone - 1), field.substr(person),
                     Lease{Lease::Kind::heartbeat, std::strtoll(field.c_str(), nullptr, 10)},
                     time_of_text(items[at + 1].string())});
  }
  cursor = page[0].string();
  return beats;
}

Instant SharedLeases::keep_heartbeats(Instant if_lost) const {
  static const redkit::Script script(kKeepHeard);
  return time_of_text(
      send({Command(script, heard_key(), text_of_time(if_lost), kHeardSeconds)}).front().string());
}

void SharedLeases::put_data(NodeId node, Data data) const {
  if (data.empty()) return;
  std::vector<Command> commands;
  for (const auto& [key, text] : data) {
    const std::string field = field_of(key.first, key.second);
    commands.push_back(text.empty() ? Command("HDEL", data_key(node), field)
                                    : Command("HSET", data_key(node), field, text));
  }
  commands.emplace_back("EXPIRE", data_key(node), kDataSeconds);
  send(std::move(commands));
}

std::vector<std::string> SharedLeases::data_of(std::span<const LeaseChange> changes) const {
  std::vector<Command> commands;
  commands.reserve(changes.size());
  for (const LeaseChange& change : changes)
    commands.emplace_back("HGET", data_key(change.lease.node()), field_of(change.zone_id, change.person_id));
  std::vector<std::string> data;
  for (const redkit::Reply& reply : send(std::move(commands)))
    data.push_back(reply.optional_string().value_or(""));
  return data;
}

bool SharedLeases::keep_data(NodeId node) const {
  return send({Command("EXPIRE", data_key(node), kDataSeconds)}).front().integer() == 1;
}

}  // namespace headcount
