#include <map>
#include <thread>
#include <utility>

#include "base/clock.hpp"
#include "diagnostics/facts.hpp"

namespace redkit {
namespace {

constexpr int kKeysPerStep = 200;
/// With the default lfu-log-factor, a counter reaches this after about a thousand uses.
constexpr std::int64_t kHotCounter = 18;

/// Whether one of redkit's kinds of key follows some prefix. "blog:" is no prefix with "log:" after it.
bool has_kind(std::string_view key, std::initializer_list<std::string_view> kinds) {
  for (const std::string_view kind : kinds) {
    for (std::size_t at = key.find(kind); at != std::string_view::npos; at = key.find(kind, at + 1)) {
      if (at == 0 || key[at - 1] < 'a' || key[at - 1] > 'z') return true;
    }
  }
  return false;
}

/// Whether eviction would break what is kept under this key. A stream is taken to be a queue.
bool holds_state(std::string_view key, std::string_view type) {
  if (type == "stream") return true;
  return !has_kind(key, {"cache:", "cache-copy:"}) &&
         has_kind(key, {"lock:", "redlock:", "once:", "board:{", "counter:", "window:", "shards:", "behind:{",
                        "distinct:{", "presence:", "queue:", "log:", "limit:"});
}

const char* length_command(const std::string& type) {
  static const std::map<std::string_view, const char*> kByType{
      {"list", "LLEN"}, {"set", "SCARD"}, {"zset", "ZCARD"}, {"hash", "HLEN"}, {"stream", "XLEN"}};
  const auto found = kByType.find(type);
  return found == kByType.end() ? nullptr : found->second;
}

/// A key may go, or move to another server, between two commands.
std::int64_t number_or_zero(const Reply& reply) {
  if (reply.kind() != Reply::Kind::server_error || reply.failure().starts_with("NOPERM"))
    return reply.is_nil() ? 0 : reply.integer();
  return 0;
}

void examine(const Client& client, const std::vector<Reply>& keys, const DiagnosisOptions& options,
             ServerFacts& facts) {
  const bool counted = text_in(facts, "maxmemory_policy").ends_with("lfu");
  std::vector<Command> commands;
  const auto ask = [&](const auto&... words) {
    commands.emplace_back(words...).idempotent().on(facts.address);
  };
  for (const Reply& key : keys) {
    ask("TYPE", key.string());
    ask("MEMORY", "USAGE", key.string());
    if (counted) ask("OBJECT", "FREQ", key.string());
  }
  const std::vector<Reply> replies = client.pipeline(std::exchange(commands, {}));

  std::vector<ServerFacts::BigKey> found;
  for (auto reply = replies.begin(); const Reply& key : keys) {
    const std::string type = reply->failed() ? "" : reply->string();
    ++reply;
    found.push_back({key.string(), type, number_or_zero(*reply++)});
    const std::int64_t heat = counted ? number_or_zero(*reply++) : 0;
    if (heat >= kHotCounter &&
        std::ranges::count(facts.hot_keys, key.string(), &ServerFacts::HotKey::key) == 0)
      rank_in(facts.hot_keys, {key.string(), heat}, &ServerFacts::HotKey::heat);
    if (facts.state_key.empty() && holds_state(key.string(), type)) facts.state_key = key.string();
    // To ask for a length counts as a use of the key, so those too small to hold so many are spared.
    if (!length_command(type) || found.back().bytes < std::min(options.big_items, options.big_bytes)) {
      if (found.back().bytes >= options.big_bytes) continue;
      found.pop_back();
    }
  }

  for (const ServerFacts::BigKey& key : found)
    ask(length_command(key.type) ? length_command(key.type) : "EXISTS", key.key);
  const std::vector<Reply> lengths = client.pipeline(commands);
  for (auto length = lengths.begin(); ServerFacts::BigKey & key : found) {
    key.items = number_or_zero(*length++);
    const bool big = key.bytes >= options.big_bytes || key.items >= options.big_items;
    if (big && std::ranges::count(facts.big_keys, key.key, &ServerFacts::BigKey::key) == 0)
      rank_in(facts.big_keys, std::move(key), &ServerFacts::BigKey::bytes);
  }
}

}  // namespace

void scan_keys(const Client& client, const DiagnosisOptions& options, ServerFacts& facts) {
  std::string cursor = "0";
  while (facts.keys_scanned < options.scan_keys && !facts.scanned_all) {
    if (cursor != "0") std::this_thread::sleep_for(options.scan_pause);
    const std::int64_t count = std::min<std::int64_t>(kKeysPerStep, options.scan_keys - facts.keys_scanned);
    const Reply part = client.call(Command("SCAN", cursor, "COUNT", count).idempotent().on(facts.address));
    examine(client, part[1].array(), options, facts);
    facts.keys_scanned += std::ssize(part[1].array());
    cursor = part[0].string();
    facts.scanned_all = cursor == "0";
  }
}

}  // namespace redkit
