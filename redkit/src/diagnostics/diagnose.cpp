#include <sstream>

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "diagnostics/facts.hpp"

namespace redkit {
namespace {

constexpr int kSlowLogEntries = 128;

Reply ask(const Client& client, const ServerFacts& facts, Command command) {
  return client.call(command.idempotent().on(facts.address));
}

void read_info(const Client& client, ServerFacts& facts, const Command& command) {
  std::istringstream lines(ask(client, facts, command).string());
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    const std::size_t colon = line.find(':');
    if (colon != std::string::npos && !line.starts_with('#'))
      facts.info[line.substr(0, colon)] = line.substr(colon + 1);
  }
}

void read_settings(const Client& client, ServerFacts& facts) {
  const Reply settings = ask(client, facts, Command("CONFIG", "GET", "save", "appendfsync"));
  for (std::size_t index = 0; index < settings.array().size(); index += 2)
    facts.info[settings[index].string()] = settings[index + 1].string();
}

void read_slow_log(const Client& client, ServerFacts& facts) {
  for (const Reply& entry : ask(client, facts, Command("SLOWLOG", "GET", kSlowLogEntries)).array()) {
    std::string command = printable(upper_case(entry[3][0].string()));
    if (entry[3].array().size() > 1) command.append(" ").append(quoted_key(entry[3][1].string()));
    rank_in(facts.slow_commands,
            {command, std::chrono::microseconds{entry[2].integer()},
             Time{std::chrono::seconds{entry[1].integer()}}},
            &ServerFacts::SlowCommand::took);
  }
}

ServerFacts examine(const Client& client, const Address& address, const DiagnosisOptions& options) {
  ServerFacts facts{.address = address};
  // Hosted servers often forbid some of these, which must not cost the rest.
  const auto attempt = [&](const char* what, const auto& step) {
    if (facts.unchecked.contains("connection")) return;
    try {
      step();
    } catch (const ConnectionError& error) {
      facts.unchecked["connection"] = error.what();
    } catch (const Error& error) {
      facts.unchecked[what] = error.what();
    }
  };
  attempt("INFO", [&] { read_info(client, facts, Command("INFO")); });
  if (number_in(facts, "cluster_enabled") == 1)
    attempt("CLUSTER INFO", [&] { read_info(client, facts, Command("CLUSTER", "INFO")); });
  attempt("CONFIG", [&] { read_settings(client, facts); });
  attempt("SLOWLOG", [&] { read_slow_log(client, facts); });
  attempt("the keys", [&] { scan_keys(client, options, facts); });
  return facts;
}

}  // namespace

Diagnosis diagnose(const Client& client, const DiagnosisOptions& options) {
  check_range("scan_keys", options.scan_keys, 0);
  check_not_negative("scan_pause", options.scan_pause);
  check_range("big_bytes", options.big_bytes, 1);
  check_range("big_items", options.big_items, 1);
  require(options.monitor >= Duration::zero() && options.monitor <= std::chrono::minutes{1}, "monitor",
          "must be from 0 to a minute");

  Diagnosis diagnosis;
  std::vector<Address> primaries = client.primaries();
  std::ranges::sort(primaries);
  for (const Address& primary : primaries) diagnosis.servers.push_back(examine(client, primary, options));
  if (options.monitor > Duration::zero()) sample_traffic(client, options.monitor, diagnosis.servers);
  for (const ServerFacts& facts : diagnosis.servers)
    std::ranges::move(findings_of(facts), std::back_inserter(diagnosis.findings));
  std::ranges::stable_sort(diagnosis.findings, std::greater{}, &Finding::severity);
  return diagnosis;
}

}  // namespace redkit
