#include "redkit/presence.hpp"

#include <map>

#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/presence.hpp"

namespace redkit {

Presence::Presence(Client client, std::string_view name, PresenceOptions options)
    : client_(std::move(client)), key_(stem_of("presence", name)), options_(options) {
  check_positive("ttl", options.ttl);
  check_range("limit", options.limit.value_or(0), 0);
}

Task<Presence::Entry> Presence::async_enter(std::string_view id) const {
  return then(call_idempotent(client_, lua::presence::touch(), Key(key_), id, options_.ttl.count(),
                              options_.limit.value_or(-1)),
              [](const Reply& reply) {
                return Entry{reply[0].integer() == 1, reply[1].integer() == 1, reply[2].integer()};
              });
}

Task<bool> Presence::async_heartbeat(std::string_view id) const {
  return then(call_idempotent(client_, lua::presence::touch(), Key(key_), id, options_.ttl.count(), 0),
              [](const Reply& reply) { return reply[0].integer() == 1; });
}

Task<> Presence::async_leave(std::string_view id) const {
  return call_idempotent<void>(client_, "ZREM", Key(key_), id);
}

Task<bool> Presence::async_contains(std::string_view id) const {
  return read<bool>(client_, lua::presence::look(), Key(key_), id);
}

Task<std::int64_t> Presence::async_count() const {
  return read<std::int64_t>(client_, lua::presence::look(), Key(key_));
}

Task<std::vector<Presence::Member>> Presence::async_members() const {
  constexpr std::size_t kMembersPerPart = 1'000;
  std::map<std::string, Time> found;  // One that is renewed meanwhile comes again.
  for (std::int64_t deadline = 0;;) {
    const Reply part = co_await read(client_, lua::presence::list(), Key(key_), deadline, kMembersPerPart);
    for (std::size_t index = 0; index < part.array().size(); index += 2) {
      deadline = static_cast<std::int64_t>(part[index + 1].real());
      found[part[index].string()] = Time{Duration{deadline}};
    }
    if (part.array().size() < 2 * kMembersPerPart) break;
  }
  std::vector<Member> members;
  members.reserve(found.size());
  for (const auto& [id, deadline] : found) members.push_back({id, deadline});
  co_return members;
}

}  // namespace redkit
