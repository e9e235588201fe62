#include "cli/status.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <map>
#include <thread>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

std::string zones_table(const json::value& occupancy, std::size_t most_rows = SIZE_MAX) {
  const json::array& zones = rows_in(occupancy, "zones");
  if (zones.empty()) return "No zone has had an event yet. Try: headcount send in ann --zone lab\n";
  TextTable table({{"Zone"}, {"Name"}, {"Inside", true}, {"Capacity", true}, {""}});
  std::map<std::string, std::size_t> depths;
  for (const json::value& zone : std::span(zones.data(), std::min(zones.size(), most_rows))) {
    const auto parent = depths.find(text_in(zone, "parent_id"));
    const std::size_t depth = depths[text_in(zone, "zone_id")] =
        parent == depths.end() ? 0 : parent->second + 1;
    const std::string count = text_in(zone, "count");
    const std::string capacity = text_in(zone, "capacity");
    const bool full =
        !capacity.empty() && std::pair(count.size(), count) >= std::pair(capacity.size(), capacity);
    const char* fullness = count == capacity ? "full" : "over capacity";
    table.add({std::string(2 * depth, ' ') + text_in(zone, "zone_id"), text_in(zone, "name"), count, capacity,
               fmt::format("{}{}", flag_in(zone, "silent") ? "device silent  " : "", full ? fullness : "")});
  }
  return table.text() + (zones.size() > most_rows
                             ? fmt::format("and {} more; --zone narrows it\n", zones.size() - most_rows)
                             : "");
}

std::string doubt_of(const json::value& occupancy) {
  if (flag_in(occupancy, "stale")) return "The count is stale: it may lack some events.";
  return flag_in(occupancy, "silent") ? "A device is silent, so the count may be stuck." : "";
}

/// Sentences on what needs attention.
Result<json::array> warnings_of(SiteClient& client, const StatusOptions& options,
                                const json::value& occupancy) {
  json::array warnings;
  if (const std::string doubt = doubt_of(occupancy); !doubt.empty()) warnings.emplace_back(doubt);
  const Result<json::value> alerts = client.call("GET", "/alerts?open");
  // A key that is only for counts.
  if (!alerts && alerts.error().code == "forbidden") return warnings;
  const Result<json::value> sources = client.call_server("GET", "/v1/sources");
  if (!alerts || !sources) return refuse(alerts ? sources.error() : alerts.error());
  for (const json::value& alert : rows_in(*alerts, "alerts")) {
    warnings.emplace_back(
        fmt::format("Alert since {}: {}", time_in(alert, "raised_at"), text_in(alert, "message")));
  }
  for (const json::value& source : rows_in(*sources, "sources")) {
    if (text_in(source, "site_id") == options.server.site && !text_in(source, "error").empty())
      warnings.emplace_back(fmt::format("Source {} is {}: {}", text_in(source, "name"),
                                        text_in(source, "state"), text_in(source, "error")));
  }
  return warnings;
}

/// Such as "gym 0, lab 3": the zones whose count is not what it was.
std::string changes_between(const json::value& before, const json::value& after) {
  std::map<std::string, std::array<std::string, 2>> counts;
  for (std::size_t side = 0; side < 2; ++side) {
    for (const json::value& zone : rows_in(side == 0 ? before : after, "zones"))
      counts.insert({text_in(zone, "zone_id"), {"0", "0"}}).first->second.at(side) = text_in(zone, "count");
  }
  std::string text;
  for (const auto& [zone_id, sides] : counts) {
    if (sides[0] != sides[1]) text += fmt::format("{}{} {}", text.empty() ? "" : ", ", zone_id, sides[1]);
  }
  return printable(text);
}

/// All of a terminal, or else one line.
std::string view_of(const json::value& occupancy, const json::value& before, const StatusOptions& options) {
  if (options.server.format == "json") return to_text(occupancy) + '\n';
  const std::string doubt = doubt_of(occupancy);
  const std::string line = fmt::format("{}  {} inside{}{}", time_in(occupancy, "timestamp"),
                                       text_in(occupancy, "count"), doubt.empty() ? "" : "  ", doubt);
  constexpr unsigned kOtherRows = 5;
  winsize terminal{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) != 0 || terminal.ws_row <= kOtherRows) {
    const std::string changes = changes_between(before, occupancy);
    return fmt::format("{}{}{}\n", line, changes.empty() ? "" : "  ", changes);
  }
  return fmt::format("\x1b[H\x1b[2J{}\n\n{}", line, zones_table(occupancy, terminal.ws_row - kOtherRows));
}

}  // namespace

int run_status(const StatusOptions& options) {
  SiteClient client(options.server);
  Result<json::value> occupancy = client.call("GET", with_query("/occupancy", {{"zone_id", options.zone}}));
  if (!occupancy) return fail(occupancy.error().message);
  const Result<json::value> stats =
      client.call("GET", with_query("/stats", {{"zone_id", options.zone}, {"by", "all"}}));
  if (!stats) return fail(stats.error().message);
  const Result<json::array> warnings = warnings_of(client, options, *occupancy);
  if (!warnings) return fail(warnings.error().message);
  warn_of_unknown_zone(client, options.zone);

  const json::array& buckets = rows_in(*stats, "buckets");
  const json::value today = buckets.empty() ? json::value() : buckets.front();
  TextTable numbers({{(options.zone.empty() ? options.server.site : options.zone) + " at " +
                      time_in(*occupancy, "timestamp")},
                     {"", true}});
  numbers.add({"Inside now", text_in(*occupancy, "count")});
  numbers.add({"Footfall today", text_in(today, "footfall")});
  numbers.add(
      {"Different people today", (flag_in(today, "estimated") ? "about " : "") + text_in(today, "unique")});
  std::string text = fmt::format("{}\n{}", numbers.text(), zones_table(*occupancy));
  if (flag_in(*stats, "pending")) text += "\nToday's figures are still being worked out.\n";
  if (!warnings->empty()) text += '\n';
  for (const json::value& warning : *warnings) text += printable(warning.get_string()) + '\n';

  occupancy->as_object()["today"] = today;
  occupancy->as_object()["pending"] = flag_in(*stats, "pending");
  occupancy->as_object()["warnings"] = *warnings;
  return answer(options.server, *occupancy, text, warnings->empty() ? kDone : kProblemFound);
}

int run_watch(const StatusOptions& options) {
  SiteClient client(options.server);
  std::string last;
  json::value before;
  for (std::size_t shown = 0;; std::this_thread::sleep_for(std::chrono::milliseconds{250})) {
    const Result<json::value> occupancy =
        client.call("GET", with_query("/occupancy", {{"zone_id", options.zone}}));
    if (!occupancy && (shown == 0 || occupancy.error().code != "unavailable"))
      return fail(occupancy.error().message);
    const std::string state = occupancy ? text_in(*occupancy, "zones") + doubt_of(*occupancy) : "";
    if (std::exchange(last, state) == state || !occupancy) continue;
    const int status = answer(view_of(*occupancy, before, options), kDone);
    if (shown == 0) warn_of_unknown_zone(client, options.zone);
    before = *occupancy;
    if (status != kDone || ++shown == options.changes) return status;
  }
}

}  // namespace headcount
