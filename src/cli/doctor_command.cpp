#include "cli/doctor_command.hpp"

#include <fmt/format.h>

#include <array>
#include <filesystem>
#include <redkit/diagnostics.hpp>

#include "cli/doctor/checks.hpp"
#include "cli/exit_status.hpp"
#include "cli/serve_plan.hpp"
#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"
#include "sites/redis_needs.hpp"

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

std::string_view name_of(doctor::Severity severity) {
  return std::array{"note", "warning", "problem"}.at(static_cast<std::size_t>(severity));
}

std::string as_json(const doctor::Report& report, const redkit::Diagnosis& redis) {
  std::vector<redkit::Finding> all = report.findings;
  all.insert(all.end(), redis.findings.begin(), redis.findings.end());
  std::ranges::stable_sort(all, std::greater{}, &redkit::Finding::severity);
  json::array findings;
  for (const redkit::Finding& finding : all) {
    findings.push_back(
        {{"severity", name_of(finding.severity)},
         {"topic", finding.topic},
         {"server", text_or_null(finding.server.host.empty() ? "" : printable(finding.server.text()))},
         {"what", finding.what},
         {"advice", finding.advice}});
  }
  json::array servers;
  for (const redkit::ServerFacts& facts : redis.servers) servers.emplace_back(to_json(facts));
  return to_text(json::object{{"findings", std::move(findings)},
                              {"checked", json::array(report.checked.begin(), report.checked.end())},
                              {"servers", std::move(servers)}}) +
         '\n';
}

std::string as_text(doctor::Report report) {
  std::ranges::stable_sort(report.findings, std::greater{}, &redkit::Finding::severity);
  std::string text;
  for (const std::string& line : report.checked) text += fmt::format("ok: {}\n", line);
  for (const redkit::Finding& finding : report.findings)
    text += fmt::format("\n{} ({}): {}\n  {}\n", name_of(finding.severity), finding.topic, finding.what,
                        finding.advice);
  return text;
}

/// Where a server keeps its live state.
struct LiveRedis {
  std::string url;                      ///< Empty if there is no Redis.
  std::string prefix = "headcount:0:";  ///< A stand-in, unless the database could be read.
};

void check_rights(doctor::Report& report, const redkit::Client& client, const std::string& prefix) {
  const RedisShortfall shortfall = shortfall_of(client, RedisNeeds::of_live_store(client.prefix() + prefix));
  if (shortfall.cause.empty())
    return report.pass("Redis is recent enough, and its user has the rights that are needed");
  report.add(
      shortfall.too_old || shortfall.stops_work ? doctor::Severity::problem : doctor::Severity::warning,
      "redis", fmt::format("Live state cannot be relied on: {}.", shortfall.cause),
      shortfall.too_old ? "The server will not start until Redis is upgraded."
                        : "The server goes on by itself once the user has them.");
}

void check_database(doctor::Report& report, const DoctorOptions& options, const ServePlan& plan,
                    LiveRedis& redis) {
  const bool file = is_file_name(plan.db);
  const bool made = !file || std::filesystem::exists(plan.db);
  bool locked = false;
  // Someone who only asks about a Redis is seldom in the server's folder.
  if (!made && !options.server.given.contains("db") && !plan.redis.empty()) return;
  try {
    if (file) require_file_name(plan.db);
    if (file) doctor::check_disk(report, plan.db);
    if (made) {
      if (file && !options.quick) doctor::check_file(report, plan.db);
      const std::unique_ptr<sql::Database> database = open_database(plan.db, Sharing::guest, true);
      locked = doctor::check_contents(report, *database, !file, system_time);
      if (!redis.url.empty()) redis.prefix = redis_prefix_of(*database, plan.db);
    } else {
      report.add(doctor::Severity::note, "database", fmt::format("There is no {} yet.", plan.db),
                 "The first start makes it. If there should be one, give --db or --config.");
    }
  } catch (const std::runtime_error& error) {
    return report.add(doctor::Severity::problem, "database", error.what(),
                      file ? "If it is damaged, `headcount restore` puts a backup in its place."
                           : "Check the URL, and that PostgreSQL is up.");
  }
  doctor::check_exposure(report, plan.listen, locked || options.server.lan, plan.tls.get(),
                         !options.server.trusted_proxies.empty(), system_time());
}

/// Returns the Redis, if the settings can be read and name one.
LiveRedis check_server(doctor::Report& report, DoctorOptions& options) {
  const Result<void> completed = complete(options.server);
  profiles::Catalogue profiles(options.server.profiles);
  const Result<ServePlan> plan = completed.and_then([&] { return ServePlan::of(options.server, profiles); });
  if (!plan) {
    report.add(doctor::Severity::problem, "settings", plan.error().message,
               "The server will not start until that is put right.");
    return {};
  }
  report.pass("the server's settings are valid");
  LiveRedis redis{plan->redis};
  check_database(report, options, *plan, redis);
  doctor::check_machine_clock(report);
  for (const sources::Address& source : plan->sources) doctor::check_source(report, source);
  for (const alerts::Webhook& webhook : plan->webhooks) {
    if (options.test_webhooks) doctor::try_webhook(report, webhook, system_time());
  }
  return redis;
}

}  // namespace

int run_doctor(DoctorOptions options) {
  const Result<Duration> monitor =
      options.monitor.empty() ? Duration::zero() : parse_duration(options.monitor, "--monitor");
  if (!monitor) return fail(monitor.error().message);
  if (*monitor > std::chrono::minutes{1}) return fail("--monitor must be at most a minute");
  if (options.scan_keys < 0) return fail("--scan-keys must not be negative");
  doctor::Report report;
  const auto [redis_url, prefix] = check_server(report, options);
  redkit::Diagnosis redis;
  try {
    if (!redis_url.empty()) {
      const redkit::Client client(redis_url, {.name = "headcount-doctor"});
      redis = redkit::diagnose(
          client, {.scan_keys = options.scan_keys, .monitor = std::chrono::ceil<redkit::Duration>(*monitor)});
      check_rights(report, client, prefix);
    }
  } catch (const redkit::BadOption& error) {
    return fail(fmt::format("--redis: {}", printable(error.what())));
  } catch (const redkit::Error& error) {
    return fail(fmt::format("cannot examine Redis: {}", printable(error.what())));
  }
  const auto any_problem = [](const std::vector<redkit::Finding>& findings) {
    return std::ranges::count(findings, doctor::Severity::problem, &redkit::Finding::severity) > 0;
  };
  return answer(options.format == "json" ? as_json(report, redis)
                                         : as_text(report) + (redis_url.empty() ? "" : "\n" + redis.text()),
                any_problem(report.findings) || any_problem(redis.findings) ? kProblemFound : kDone);
}

}  // namespace headcount
