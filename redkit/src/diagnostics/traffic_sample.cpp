#include <charconv>
#include <mutex>
#include <set>
#include <thread>
#include <unordered_map>

#include "base/bell.hpp"
#include "base/bytes.hpp"
#include "base/clock.hpp"
#include "client/background.hpp"
#include "client/core.hpp"
#include "diagnostics/facts.hpp"

namespace redkit {
namespace {

constexpr std::size_t kMostKeys = 100'000;
constexpr std::int64_t kLeastUses = 10;

/// Takes the next word off a line of MONITOR, where it is quoted as a C string is.
std::optional<std::string> take_word(std::string_view& line) {
  std::size_t at = line.find('"');
  if (at == std::string_view::npos) return std::nullopt;
  std::string word;
  for (++at; at + 1 < line.size() && line[at] != '"'; ++at) {
    if (line[at] != '\\') {
      word += line[at];
      continue;
    }
    ++at;
    if (line[at] == 'x' && at + 2 < line.size()) {
      unsigned char byte = 0;
      std::from_chars(&line[at + 1], &line[at + 1] + 2, byte, 16);
      word += static_cast<char>(byte);
      at += 2;
    } else {
      const std::size_t control = std::string_view("nrtab").find(line[at]);
      word += control == std::string_view::npos ? line[at] : "\n\r\t\a\b"[control];
    }
  }
  line.remove_prefix(std::min(at + 1, line.size()));
  return word;
}

/// The first key of a command. Those that a script runs are left out, as it counts for its own first key.
std::optional<std::string> key_in(std::string_view line) {
  static const std::set<std::string_view> kKeyless{
      "ACL",      "AUTH",    "CLIENT",    "CLUSTER",    "COMMAND",     "CONFIG",      "ECHO",    "FUNCTION",
      "HELLO",    "INFO",    "KEYS",      "MEMORY",     "OBJECT",      "PING",        "PUBLISH", "PUBSUB",
      "REPLCONF", "SCAN",    "SCRIPT",    "SELECT",     "WAIT",        "BITOP",       "XINFO",   "XGROUP",
      "SPUBLISH", "SLOWLOG", "SUBSCRIBE", "PSUBSCRIBE", "UNSUBSCRIBE", "PUNSUBSCRIBE"};
  const std::string name = upper_case(take_word(line).value_or(""));
  if (kKeyless.contains(name)) return std::nullopt;
  if (name.starts_with("EVAL") || name.starts_with("FCALL")) {
    take_word(line);
    if (take_word(line) == "0") return std::nullopt;
  } else if (name.ends_with("MPOP")) {
    if (name.starts_with('B')) take_word(line);
    take_word(line);
  } else if (name.starts_with("XREAD")) {
    for (auto word = take_word(line); word && upper_case(*word) != "STREAMS";) word = take_word(line);
  }
  return take_word(line);
}

struct Sample {
  struct OfServer {
    std::int64_t commands = 0;
    std::unordered_map<std::string, std::int64_t> uses;
    std::string refusal;
  };

  void count(const Address& address, std::string_view line) {
    if (line.substr(0, line.find('"')).ends_with(" lua] ")) return;
    const std::optional<std::string> key = key_in(line);
    const std::lock_guard lock(mutex);
    OfServer& server = servers[address];
    ++server.commands;
    if (key && (server.uses.size() < kMostKeys || server.uses.contains(*key))) ++server.uses[*key];
  }

  Bell started;
  std::mutex mutex;
  std::map<Address, OfServer> servers;
};

}  // namespace

void sample_traffic(const Client& client, Duration length, std::vector<ServerFacts>& servers) {
  const auto sample = std::make_shared<Sample>();
  const auto pushed = [sample](const Address& address, const Reply& line) {
    if (line.kind() == Reply::Kind::string) sample->count(address, line.string());
  };
  const auto refused = [sample](const Address& address, std::string_view cause) {
    const std::lock_guard lock(sample->mutex);
    sample->servers[address].refusal = cause;
    sample->started.ring();
  };
  {
    const auto watching = Core::watch(client, {[](std::int64_t) { return std::vector{Command("MONITOR")}; },
                                               pushed, [sample](bool) { sample->started.ring(); }, refused});
    sample->started.wait_until(timers_of(client), after(std::min(length, client.timeout()))).get();
    std::this_thread::sleep_for(length);
  }

  const std::lock_guard lock(sample->mutex);
  for (ServerFacts& facts : servers) {
    const Sample::OfServer& seen = sample->servers[facts.address];
    if (!seen.refusal.empty()) facts.unchecked["MONITOR"] = seen.refusal;
    if (seen.commands == 0) continue;
    facts.commands_sampled = seen.commands;
    facts.hot_keys.clear();
    for (const auto& [key, uses] : seen.uses) {
      if (uses >= kLeastUses) rank_in(facts.hot_keys, {key, uses}, &ServerFacts::HotKey::heat);
    }
  }
}

}  // namespace redkit
