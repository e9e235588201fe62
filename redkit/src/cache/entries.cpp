#include "cache/entries.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/bytes.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/cache.hpp"
#include "redkit/scan.hpp"

namespace redkit {
namespace {

constexpr std::size_t kKeysPerPipeline = 500;
/// Far longer than a waiting reader's pauses.
constexpr Duration kUncacheableFor{1000};

Command erasure_of(const Key& key, Entries::Erasing how) {
  return (how == Entries::Erasing::repeat ? Command(lua::cache::erase_loaded(), key) : Command("UNLINK", key))
      .idempotent();
}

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

Task<Reply> Entries::call(Command command) {
  const Context& context = co_await ThisContext();
  Reply reply = co_await client_.async_outcome_of(command.idempotent());
  if (!is_outage(reply)) reply.check();
  // A server that refuses writes still serves the values that it has.
  if (reply.kind() == Reply::Kind::server_error) ++failures_;
  if (!reply.failed() || reply.kind() == Reply::Kind::server_error) {
    outage_.note_success(shard_of(command));
  } else if (!context.stop.stop_requested()) {
    note_failure(shard_of(command), reply.failure());
  }
  co_return reply;
}

Task<Entries::Read> Entries::read(const Key& entry, std::string_view token, Duration least_ttl) {
  Reply reply = co_await call(
      Command(lua::cache::read(), entry, token, options_.load_lease.count(), least_ttl.count()));
  if (reply.kind() == Reply::Kind::outcome_unknown && !token.empty())
    send(client_, Command(lua::cache::withdraw(), entry, token).idempotent(), options_.load_lease);
  using enum Read::State;
  Read read;
  if (reply.failed()) {
    throw_if_cancelled(co_await ThisContext());
    read.state = reply.kind() == Reply::Kind::server_error ? full : down;
    co_return read;
  }
  const std::string& word = reply[0].string();
  read.state = word == "value"         ? value
               : word == "absent"      ? absent
               : word == "loading"     ? loading
               : word == "claimed"     ? claimed
               : word == "uncacheable" ? uncacheable
                                       : missing;
  read.ttl = Duration{reply[1].integer()};
  if (reply.array().size() > 2) read.bytes = std::move(reply.array()[2]).string();
  co_return read;
}

Lease::Renew Entries::renewal(const Key& entry, std::string_view token) const {
  return Lease::by_command(client_, Command(lua::cache::renew(), entry, token, options_.load_lease.count()));
}

Task<bool> Entries::end_load(Command command, Key entry, std::string token) {
  const Reply reply = co_await shielded(call(std::move(command)));
  if (!reply.failed()) co_return reply.integer() == 1;
  send(client_, Command(lua::cache::withdraw(), entry, token).idempotent(), options_.load_lease);
  co_return false;
}

Task<bool> Entries::fill(const Key& entry, std::string_view token, Duration ttl,
                         const std::optional<std::string>& bytes) {
  Command command(lua::cache::fill(), entry, token, ttl.count());
  if (bytes && ttl > Duration::zero()) command.add(*bytes);
  return end_load(std::move(command), entry, std::string(token));
}

Task<bool> Entries::mark_uncacheable(const Key& entry, std::string_view token) {
  return end_load(Command(lua::cache::uncacheable(), entry, token, kUncacheableFor.count()), entry,
                  std::string(token));
}

Task<Reply> Entries::withdraw(const Key& entry, std::string_view token) {
  return shielded(call(Command(lua::cache::withdraw(), entry, token)));
}

Task<> Entries::put(std::string_view key, Duration ttl, const std::string& bytes) {
  if (guard_) co_await guard_->async_add(key);
  // Not sent again: the copy could land after someone's later invalidation.
  co_await client_.async_call(lua::cache::fill(), key_of(key), "", ttl.count(), bytes);
  const std::vector<bool> gone = co_await unlink(copies_of(key), Erasing::owed);
  if (std::ranges::count(gone, false) > 0)
    throw OutcomeUnknown("the value is stored, but old copies of it may remain");
}

Task<bool> Entries::guard_denies(std::string_view key) {
  const Context& context = co_await ThisContext();
  if (!guard_outage_.worth_trying(0)) co_return false;
  try {
    const BloomFilter::Answer answer = co_await guard_->async_check(key);
    guard_outage_.note_success(0);
    co_return answer == BloomFilter::Answer::absent;
  } catch (const ConnectionError&) {
    throw_if_cancelled(context);
    ++failures_;
    guard_outage_.note_failure(0);
    co_return false;
  }
}

/// A change may have made the row.
Task<bool> Entries::tell_guard(std::span<const std::string> keys, bool insist) {
  if (!guard_) co_return true;
  if (!insist && !guard_outage_.worth_trying(0)) co_return false;
  bool refused = false;
  try {
    co_await guard_->async_add_all(keys);
    guard_outage_.note_success(0);
    co_return true;
  } catch (const ServerError&) {
    refused = true;
  } catch (const Error&) {
    ++failures_;
    guard_outage_.note_failure(0);
  }
  if (!refused) co_return false;
  // A full server takes no more bits, but can drop the filter.
  if (!told_of_guard_.exchange(true))
    warn(client_, stem_ + " drops its guard, which Redis refused an id; rebuild it");
  co_return co_await clear_guard();
}

Task<bool> Entries::clear_guard() {
  try {
    if (guard_) co_await guard_->async_clear();
    guard_outage_.note_success(0);
    co_return true;
  } catch (const Error&) {
    ++failures_;
    guard_outage_.note_failure(0);
    co_return false;
  }
}

Task<std::vector<bool>> Entries::unlink(const std::vector<Key>& keys, Erasing how) {
  std::map<std::uint8_t, bool> tried;
  std::vector<Command> commands;
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const auto [shard, is_new] = tried.try_emplace(redkit::shard_of(client_, keys[place].name));
    if (is_new) shard->second = how == Erasing::owed || outage_.worth_trying(shard->first);
    if (!shard->second) continue;
    commands.push_back(erasure_of(keys[place], how));
    places.push_back(place);
  }
  std::vector<bool> gone(keys.size());
  const std::vector<Reply> replies = co_await client_.async_pipeline(std::move(commands));
  for (std::size_t index = 0; index < replies.size(); ++index) {
    const std::uint8_t shard = redkit::shard_of(client_, keys[places[index]].name);
    replies[index].failed() ? note_failure(shard, replies[index].failure()) : outage_.note_success(shard);
    gone[places[index]] = !replies[index].failed();
  }
  co_return gone;
}

Task<std::vector<std::string>> Entries::erase(std::span<const std::string> keys, Erasing how) {
  std::vector<std::string> left;
  for (const std::span<const std::string> part : parts_of(keys, kKeysPerPipeline)) {
    // One wait for a server that is down is enough.
    if (how == Erasing::owed && !left.empty()) how = Erasing::first;
    const bool guarded = co_await tell_guard(part, how == Erasing::owed);
    std::vector<Key> entries;
    std::vector<Key> copies;
    for (const std::string& key : part) {
      entries.push_back(key_of(key));
      std::ranges::move(copies_of(key), std::back_inserter(copies));
    }
    std::vector<bool> gone = co_await unlink(entries, how);
    // Only now, since a copy is filled from the entry.
    const std::vector<bool> copies_gone = co_await unlink(copies, how);
    for (std::size_t copy = 0; copy < copies.size(); ++copy) {
      if (!copies_gone[copy]) gone[copy / options_.copies] = false;
    }
    for (std::size_t place = 0; place < part.size(); ++place) {
      if (!guarded || !gone[place]) left.push_back(part[place]);
    }
  }
  co_return left;
}

Task<> Entries::erase_matching(const std::string& stem, Erasing how) const {
  Scan scan = client_.scan(glob_of(stem) + '*');
  while (true) {
    const std::vector<std::string> keys = co_await scan.async_next();
    if (keys.empty()) co_return;
    std::vector<Command> commands;
    commands.reserve(keys.size());
    for (const std::string& key : keys) commands.push_back(erasure_of(Key(key), how));
    co_await call_all(client_, std::move(commands));
  }
}

Task<bool> Entries::erase_all(Erasing how) {
  try {
    co_await erase_matching(stem_, how);
    if (options_.copies > 1) co_await erase_matching(copy_stem_, how);
    co_return true;
  } catch (const ServerError& error) {
    if (!told_of_refusal_.exchange(true))
      warn(client_,
           stem_ + " cannot be cleared, so Redis is not read until its values have expired: " + error.what());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
  ++failures_;
  co_return false;
}

}  // namespace redkit
