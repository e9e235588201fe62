#include <array>
#include <charconv>
#include <cmath>
#include <iomanip>
#include <sstream>

#include "base/bytes.hpp"
#include "diagnostics/facts.hpp"

namespace redkit {
namespace {

void describe(std::ostream& out, const ServerFacts& facts) {
  const auto number = [&](const char* field) { return number_in(facts, field); };
  const auto text = [&](const char* field) { return printable(text_in(facts, field)); };
  const auto line = [&](const char* title) -> std::ostream& {
    return out << "  " << std::left << std::setw(13) << title;
  };
  out << printable(facts.address.text()) << '\n';
  if (facts.info.contains("redis_version")) {
    const bool valkey = facts.info.contains("valkey_version");
    line("server") << (valkey ? "Valkey " + text("valkey_version") : "Redis " + text("redis_version"))
                   << ", replicas: " << count_text(number("connected_slaves")) << '\n';
    line("memory") << size_text(number("used_memory")) << " of "
                   << (number("maxmemory") > 0 ? size_text(number("maxmemory")) : "no limit") << ", "
                   << text("maxmemory_policy") << '\n';
    line("clients") << count_text(number("connected_clients")) << " of " << count_text(number("maxclients"))
                    << ", " << count_text(number("blocked_clients")) << " blocked\n";
    const double reads = number("keyspace_hits") + number("keyspace_misses");
    line("hit rate") << (reads > 0
                             ? percent_text(number("keyspace_hits") / reads) + " of " + count_text(reads)
                             : "no")
                     << " reads\n";
    line("persistence") << (number("aof_enabled") == 1     ? "an append-only file"
                            : !facts.info.contains("save") ? "no append-only file"
                            : text("save").empty()         ? "none"
                                                           : "snapshots")
                        << '\n';
  }
  line("keys scanned") << count_text(static_cast<double>(facts.keys_scanned))
                       << (facts.scanned_all ? ", which is all\n" : ", which may not be all\n");
  for (const ServerFacts::SlowCommand& slow : facts.slow_commands)
    line("slow") << std::chrono::ceil<Duration>(slow.took).count() << " ms  " << slow.command << '\n';
  for (const ServerFacts::HotKey& hot : facts.hot_keys) {
    line("hot") << count_text(static_cast<double>(hot.heat))
                << (facts.commands_sampled > 0 ? " commands  " : " by LFU  ") << quoted_key(hot.key) << '\n';
  }
  if (facts.commands_sampled == 0 && !text("maxmemory_policy").ends_with("lfu"))
    line("hot") << "unknown without an LFU policy or a MONITOR sample of traffic\n";
  out << '\n';
}

}  // namespace

std::string text_in(const ServerFacts& facts, const std::string& field) {
  const auto found = facts.info.find(field);
  return found == facts.info.end() ? "" : found->second;
}

double number_in(const ServerFacts& facts, const std::string& field) {
  const std::string text = text_in(facts, field);
  double number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string size_text(double bytes) {
  constexpr std::array kUnits{" bytes", " KiB", " MiB", " GiB", " TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  std::ostringstream out;
  out << std::fixed << std::setprecision(unit > 0 && bytes < 100 ? 1 : 0) << bytes << kUnits.at(unit);
  return out.str();
}

std::string count_text(double count) {
  std::string text = std::to_string(std::llround(count));
  for (auto at = std::ssize(text) - 3; at > 0; at -= 3) text.insert(text.begin() + at, ',');
  return text;
}

std::string percent_text(double share) { return count_text(std::floor(100 * share)) + '%'; }

std::string printable(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~') {
      text += byte;
    } else {
      text.append("\\x").append(hex_of({&byte, 1}));
    }
  }
  return text;
}

std::string quoted_key(std::string_view key) {
  constexpr std::size_t kLongestShown = 100;
  std::ostringstream out;
  out << std::quoted(key.substr(0, kLongestShown)) << (key.size() > kLongestShown ? "..." : "");
  return printable(out.str());
}

std::string Diagnosis::text() const {
  std::ostringstream out;
  for (const ServerFacts& facts : servers) describe(out, facts);
  constexpr std::array kSeverities{"note", "warning", "problem"};
  for (const Finding& finding : findings) {
    out << std::left << std::setw(9) << kSeverities.at(static_cast<std::size_t>(finding.severity))
        << (servers.size() > 1 ? printable(finding.server.text()) + ": " : "") << finding.what
        << "\n         " << finding.advice << '\n';
  }
  if (findings.empty()) out << "Nothing needs attention.\n";
  return out.str();
}

}  // namespace redkit
