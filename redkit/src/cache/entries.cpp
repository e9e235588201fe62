#include "cache/entries.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/bytes.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/cache.hpp"

namespace redkit {
namespace {

constexpr std::size_t kKeysPerPipeline = 500;

}  // namespace

Entries::Entries(const Client& client, std::string_view name, const CacheOptions& options)
    : client_(client.with_timeout(options.timeout)),
      options_(options),
      guard_(options.guard ? std::optional(options.guard->with_timeout(options.timeout)) : std::nullopt),
      stem_(stem_of("cache", name) + ':'),
      copy_stem_(stem_of("cache-copy", name) + ':') {}

Key Entries::copy_of(std::string_view key, std::int64_t copy) const {
  // A tag of its own comes first, so that one in the key cannot keep the copies together.
  const std::string tag = std::to_string(slot_of({}, key)) + '-' + std::to_string(copy);
  return Key(std::string(copy_stem_).append("{").append(tag).append("}").append(key));
}

std::vector<Key> Entries::copies_of(std::string_view key) const {
  std::vector<Key> copies;
  for (int copy = 0; options_.copies > 1 && copy < options_.copies; ++copy)
    copies.push_back(copy_of(key, copy));
  return copies;
}

bool Entries::worth_trying(std::string_view key) {
  return outage_.worth_trying(redkit::shard_of(client_, key_of(key).name));
}

std::uint8_t Entries::shard_of(const Command& command) const {
  return redkit::shard_of(client_, std::ranges::find_if(command.arguments(), &Argument::is_key)->text);
}

void Entries::note_failure(std::uint8_t shard, std::string_view cause) {
  ++failures_;
  if (outage_.note_failure(shard))
    warn(client_, std::string(stem_).append(" goes on without Redis: ").append(cause));
}

Reply Entries::call(Command command) {
  command.idempotent();
  Reply reply = std::move(client_.pipeline({&command, 1})[0]);
  if (!is_outage(reply)) reply.check();
  // A server that refuses writes still serves the values that it has.
  if (reply.kind() == Reply::Kind::server_error) ++failures_;
  if (reply.failed() && reply.kind() != Reply::Kind::server_error) {
    note_failure(shard_of(command), reply.failure());
  } else {
    outage_.note_success(shard_of(command));
  }
  return reply;
}

Entries::Read Entries::read(const Key& entry, std::string_view token, Duration least_ttl) {
  Reply reply =
      call(Command(lua::cache::read(), entry, token, options_.load_lease.count(), least_ttl.count()));
  if (reply.kind() == Reply::Kind::outcome_unknown && !token.empty())
    send(client_, Command(lua::cache::withdraw(), entry, token).idempotent(), options_.load_lease);
  using enum Read::State;
  if (reply.failed()) return {reply.kind() == Reply::Kind::server_error ? full : down};
  const std::string& word = reply[0].string();
  return {word == "value"     ? value
          : word == "absent"  ? absent
          : word == "loading" ? loading
          : word == "claimed" ? claimed
                              : missing,
          Duration{reply[1].integer()}, reply.array().size() > 2 ? std::move(reply.array()[2]).string() : ""};
}

Lease::Renew Entries::renewal(const Key& entry, std::string_view token) const {
  return Lease::by_command(client_, Command(lua::cache::renew(), entry, token, options_.load_lease.count()));
}

bool Entries::fill(const Key& entry, std::string_view token, Duration ttl,
                   const std::optional<std::string>& bytes) {
  Command command(lua::cache::fill(), entry, token, ttl.count());
  if (bytes && ttl > Duration::zero()) command.add(*bytes);
  const Reply reply = call(std::move(command));
  if (!reply.failed()) return reply.integer() == 1;
  send(client_, Command(lua::cache::withdraw(), entry, token).idempotent(), options_.load_lease);
  return false;
}

void Entries::put(std::string_view key, Duration ttl, const std::string& bytes) {
  if (guard_) guard_->add(key);
  // Not sent again: the copy could land after someone's later invalidation.
  client_.call(lua::cache::fill(), key_of(key), "", ttl.count(), bytes);
  if (std::ranges::count(unlink(copies_of(key), true), false) > 0)
    throw OutcomeUnknown("the value is stored, but old copies of it may remain");
}

void Entries::withdraw(const Key& entry, std::string_view token) {
  call(Command(lua::cache::withdraw(), entry, token));
}

bool Entries::guard_denies(std::string_view key) {
  if (!guard_outage_.worth_trying(0)) return false;
  try {
    const BloomFilter::Answer answer = guard_->check(key);
    guard_outage_.note_success(0);
    return answer == BloomFilter::Answer::absent;
  } catch (const ConnectionError&) {
    ++failures_;
    guard_outage_.note_failure(0);
    return false;
  }
}

/// A change may have made the row.
bool Entries::tell_guard(std::span<const std::string> keys, bool insist) try {
  if (!guard_) return true;
  if (!insist && !guard_outage_.worth_trying(0)) return false;
  try {
    guard_->add_all(keys);
  } catch (const ServerError&) {
    // A full server takes no more bits, but can drop the filter.
    guard_->clear();
  }
  guard_outage_.note_success(0);
  return true;
} catch (const Error&) {
  ++failures_;
  guard_outage_.note_failure(0);
  return false;
}

std::vector<bool> Entries::unlink(const std::vector<Key>& keys, bool insist) {
  std::map<std::uint8_t, bool> tried;
  std::vector<Command> commands;
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const auto [shard, is_new] = tried.try_emplace(redkit::shard_of(client_, keys[place].name));
    if (is_new) shard->second = insist || outage_.worth_trying(shard->first);
    if (!shard->second) continue;
    commands.emplace_back("UNLINK", keys[place]).idempotent();
    places.push_back(place);
  }
  std::vector<bool> gone(keys.size());
  const std::vector<Reply> replies = client_.pipeline(commands);
  for (std::size_t index = 0; index < replies.size(); ++index) {
    const std::uint8_t shard = shard_of(commands[index]);
    replies[index].failed() ? note_failure(shard, replies[index].failure()) : outage_.note_success(shard);
    gone[places[index]] = !replies[index].failed();
  }
  return gone;
}

std::vector<std::string> Entries::erase(std::span<const std::string> keys, bool insist) {
  std::vector<std::string> left;
  in_parts(keys, kKeysPerPipeline, [&](std::span<const std::string> part) {
    // One wait for a server that is down is enough.
    insist &= left.empty();
    const bool guarded = tell_guard(part, insist);
    std::vector<Key> entries;
    std::vector<Key> copies;
    for (const std::string& key : part) {
      entries.push_back(key_of(key));
      std::ranges::move(copies_of(key), std::back_inserter(copies));
    }
    std::vector<bool> gone = unlink(entries, insist);
    // Only now, since a copy is filled from the entry.
    const std::vector<bool> copies_gone = unlink(copies, insist);
    for (std::size_t copy = 0; copy < copies.size(); ++copy) {
      if (!copies_gone[copy]) gone[copy / options_.copies] = false;
    }
    for (std::size_t place = 0; place < part.size(); ++place) {
      if (!guarded || !gone[place]) left.push_back(part[place]);
    }
  });
  return left;
}

void Entries::erase_matching(const std::string& stem) const {
  const std::string pattern = glob_of(client_.prefix() + stem) + '*';
  for (const Address& primary : client_.primaries()) {
    std::string cursor = "0";
    std::optional<std::int64_t> connection;
    do {
      const std::vector<Reply> replies = call_all(
          client_,
          std::vector{Command("SCAN", cursor, "MATCH", pattern, "COUNT", kKeysPerPipeline).on(primary),
                      Command("CLIENT", "ID").on(primary)});
      // A cursor means nothing to a server that has restarted.
      if (std::exchange(connection, replies[1].integer()).value_or(replies[1].integer()) !=
          replies[1].integer())
        throw Unavailable("the connection broke during a scan");
      std::vector<Command> commands;
      for (const Reply& key : replies[0][1].array())
        commands.emplace_back("UNLINK", Key(std::string_view(key.string()).substr(client_.prefix().size())))
            .idempotent();
      call_all(client_, commands);
      cursor = replies[0][0].string();
    } while (cursor != "0");
  }
}

bool Entries::erase_all(bool with_guard) try {
  if (guard_ && with_guard) guard_->clear();
  erase_matching(stem_);
  if (options_.copies > 1) erase_matching(copy_stem_);
  return true;
} catch (const Error&) {
  ++failures_;
  return false;
}

}  // namespace redkit
