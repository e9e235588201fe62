#include "cli/doctor.hpp"

#include <fmt/core.h>

#include <array>
#include <redkit/diagnostics.hpp>

#include "cli/exit_status.hpp"
#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"

namespace headcount {
namespace {

json::object to_json(const redkit::ServerFacts& facts) {
  json::object info;
  for (const auto& [field, value] : facts.info) info[printable(field)] = printable(value);
  json::array slow;
  for (const auto& one : facts.slow_commands)
    slow.push_back({{"command", one.command}, {"microseconds", one.took.count()}});
  json::array big;
  for (const auto& one : facts.big_keys)
    big.push_back({{"key", printable(one.key)},
                   {"type", printable(one.type)},
                   {"bytes", one.bytes},
                   {"items", one.items}});
  json::array hot;
  for (const auto& one : facts.hot_keys) hot.push_back({{"key", printable(one.key)}, {"heat", one.heat}});
  return {{"server", printable(facts.address.text())},
          {"keys_scanned", facts.keys_scanned},
          {"scanned_all", facts.scanned_all},
          {"commands_sampled", facts.commands_sampled},
          {"slow_commands", std::move(slow)},
          {"big_keys", std::move(big)},
          {"hot_keys", std::move(hot)},
          {"info", std::move(info)}};
}

std::string as_json(const redkit::Diagnosis& diagnosis) {
  constexpr std::array kSeverities{"note", "warning", "problem"};
  json::array findings;
  for (const redkit::Finding& finding : diagnosis.findings) {
    findings.push_back({{"severity", kSeverities.at(static_cast<std::size_t>(finding.severity))},
                        {"topic", finding.topic},
                        {"server", printable(finding.server.text())},
                        {"what", finding.what},
                        {"advice", finding.advice}});
  }
  json::array servers;
  for (const redkit::ServerFacts& facts : diagnosis.servers) servers.emplace_back(to_json(facts));
  return to_text(json::object{{"findings", std::move(findings)}, {"servers", std::move(servers)}}) + '\n';
}

}  // namespace

int run_doctor(const DoctorOptions& options) {
  const Result<Duration> monitor =
      options.monitor.empty() ? Duration::zero() : parse_duration(options.monitor, "--monitor");
  if (!monitor) return fail(monitor.error().message);
  if (*monitor > std::chrono::minutes{1}) return fail("--monitor must be at most a minute");
  if (options.scan_keys < 0) return fail("--scan-keys must not be negative");
  try {
    const redkit::Diagnosis diagnosis = redkit::diagnose(
        redkit::Client(options.redis, {.name = "headcount-doctor"}),
        {.scan_keys = options.scan_keys, .monitor = std::chrono::ceil<redkit::Duration>(*monitor)});
    const bool ill = std::ranges::count(diagnosis.findings, redkit::Finding::Severity::problem,
                                        &redkit::Finding::severity) > 0;
    return answer(options.format == "json" ? as_json(diagnosis) : diagnosis.text(),
                  ill ? kProblemFound : kDone);
  } catch (const redkit::BadOption& error) {
    return fail(fmt::format("--redis: {}", printable(error.what())));
  } catch (const redkit::Error& error) {
    return fail(fmt::format("cannot examine Redis: {}", printable(error.what())));
  }
}

}  // namespace headcount
