#include "cache/entries.hpp"

#include "base/bytes.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/cache.hpp"

namespace redkit {
namespace {

namespace scripts = lua::cache;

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

void Entries::note_failure(std::string_view cause) {
  ++failures_;
  if (outage_.note_failure())
    warn(client_, std::string(stem_).append(" goes on without Redis: ").append(cause));
}

Reply Entries::call(Command command) {
  command.idempotent();
  Reply reply = std::move(client_.pipeline({&command, 1})[0]);
  // A full server still serves the values that it has.
  if (reply.failure().starts_with("OOM")) {
    ++failures_;
  } else if (is_outage(reply)) {
    note_failure(reply.failure());
  } else {
    outage_.note_success();
    reply.check();
  }
  return reply;
}

Entries::Read Entries::read(const Key& entry, std::string_view token, Duration least_ttl) {
  Reply reply = call(Command(scripts::read(), entry, token, options_.load_lease.count(), least_ttl.count()));
  if (reply.kind() == Reply::Kind::outcome_unknown && !token.empty())
    send(client_, Command(scripts::withdraw(), entry, token).idempotent(), options_.load_lease);
  if (reply.failed()) return {};
  using enum Read::State;
  const std::string& word = reply[0].string();
  return {word == "value"     ? value
          : word == "absent"  ? absent
          : word == "loading" ? loading
          : word == "claimed" ? claimed
                              : missing,
          Duration{reply[1].integer()}, reply.array().size() > 2 ? std::move(reply.array()[2]).string() : ""};
}

Lease::Renew Entries::renewal(const Key& entry, std::string_view token) const {
  return Lease::by_command(client_, Command(scripts::renew(), entry, token, options_.load_lease.count()));
}

bool Entries::fill(const Key& entry, std::string_view token, Duration ttl,
                   const std::optional<std::string>& bytes) {
  Command command(scripts::fill(), entry, token, ttl.count());
  if (bytes && ttl > Duration::zero()) command.add(*bytes);
  const Reply reply = call(std::move(command));
  if (!reply.failed()) return reply.integer() == 1;
  send(client_, Command(scripts::withdraw(), entry, token).idempotent(), options_.load_lease);
  return false;
}

void Entries::put(std::string_view key, Duration ttl, const std::string& bytes) {
  const std::string one(key);
  if (guard_) guard_->add(key);
  // Not sent again: the copy could land after someone's later invalidation.
  client_.call(scripts::fill(), key_of(key), "", ttl.count(), bytes);
  erase_copies({&one, 1});
}

void Entries::withdraw(const Key& entry, std::string_view token) {
  call(Command(scripts::withdraw(), entry, token));
}

bool Entries::guard_denies(std::string_view key) {
  try {
    return guard_->check(key) == BloomFilter::Answer::absent;
  } catch (const ConnectionError&) {
    ++failures_;
    return false;
  }
}

void Entries::erase_copies(std::span<const std::string> keys) const {
  if (options_.copies == 1) return;
  std::vector<Command> commands;
  for (const std::string& key : keys) {
    for (int copy = 0; copy < options_.copies; ++copy)
      commands.emplace_back("UNLINK", copy_of(key, copy)).idempotent();
  }
  call_all(client_, commands);
}

bool Entries::erase(std::span<const std::string> keys) try {
  in_parts(keys, kKeysPerPipeline, [&](std::span<const std::string> part) {
    // The change may have made the row. A full server takes no more bits, but can drop the filter.
    try {
      if (guard_) guard_->add_all(part);
    } catch (const ServerError&) {
      guard_->clear();
    }
    std::vector<Command> commands;
    for (const std::string& key : part) commands.emplace_back("UNLINK", key_of(key)).idempotent();
    call_all(client_, commands);
    // Only now, since a copy is filled from the entry.
    erase_copies(part);
  });
  outage_.note_success();
  return true;
} catch (const Error& error) {
  note_failure(error.what());
  return false;
}

void Entries::erase_matching(const std::string& stem) const {
  const std::string pattern = glob_of(client_.prefix() + stem) + '*';
  for (const Address& primary : client_.primaries()) {
    std::string cursor = "0";
    do {
      // Not sent again, as a cursor means nothing to a server that has restarted.
      const Reply part =
          client_.call(Command("SCAN", cursor, "MATCH", pattern, "COUNT", kKeysPerPipeline).on(primary));
      std::vector<Command> commands;
      for (const Reply& key : part[1].array())
        commands.emplace_back("UNLINK", Key(std::string_view(key.string()).substr(client_.prefix().size())))
            .idempotent();
      call_all(client_, commands);
      cursor = part[0].string();
    } while (cursor != "0");
  }
}

bool Entries::erase_all() try {
  if (guard_) guard_->clear();
  erase_matching(stem_);
  if (options_.copies > 1) erase_matching(copy_stem_);
  outage_.note_success();
  return true;
} catch (const Error& error) {
  note_failure(error.what());
  return false;
}

}  // namespace redkit
