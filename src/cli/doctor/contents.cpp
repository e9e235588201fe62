// What the database says of keys, sites and devices.

#include <fmt/format.h>

#include "cli/doctor/checks.hpp"
#include "counting/limits.hpp"
#include "formats/durations.hpp"
#include "formats/times.hpp"
#include "storage/sql_journal.hpp"
#include "storage/tables.hpp"
#include "storage/transfer.hpp"

namespace headcount::doctor {
namespace {

using namespace std::chrono_literals;

std::string roughly(Duration time) {
  return format_duration(std::chrono::round<std::chrono::seconds>(std::chrono::abs(time)));
}

void check_servers_clock(Report& report, sql::Database& database, const std::function<Instant()>& now) {
  const Instant before = now();
  const Instant theirs = database.server_time().value();
  if (theirs > before - 2s && theirs < now() + 2s)
    return report.pass("PostgreSQL's clock agrees with this machine's");
  report.add(Severity::warning, "clock",
             fmt::format("PostgreSQL's clock is {} away from this machine's.", roughly(theirs - before)),
             "One of them is wrong, and a node that is 30 seconds off does not write. Synchronise both.");
}

void check_site_settings(Report& report, const SiteHead& site, const std::string& name) {
  const SiteSettings& settings = site.rulebook->settings();
  if (!settings.retention && site.events > 0) {
    report.add(Severity::warning, "settings",
               fmt::format("{} has no retention, so it keeps where everyone was for ever.", name),
               R"(Set `retention`, such as "90d", or "forever" if you mean that.)");
  }
  if (settings.timezone == "UTC" && site.events > 0)
    report.add(Severity::note, "settings", fmt::format("{} counts its days in UTC.", name),
               "Set `timezone` if its people keep another time.");
  const auto check_zone = [&](const std::string& zone_id, const char* table, const std::string& id) {
    if (zone_id.empty() || settings.zones.empty() || settings.zone(zone_id)) return;
    report.add(
        Severity::warning, "settings",
        fmt::format("{}: {}.{} names the zone {}, which is not among its zones.", name, table, id,
                    in_quotes(zone_id)),
        "If that is mistyped, people are counted in a zone of their own. Correct it, or declare the zone.");
  };
  for (const auto& [id, device] : settings.devices) {
    check_zone(device.zone_id, "devices", id);
    check_zone(device.other_zone_id, "devices", id);
  }
  for (const auto& [id, lesson] : settings.classes) check_zone(lesson.zone_id, "classes", id);
}

void check_site_clocks(Report& report, const DeviceStore& devices, const SiteHead& site,
                       const std::string& name, Instant now) {
  if (site.clock > now + kMaxLead) {
    report.add(Severity::problem, "clock",
               fmt::format("{} last ran at {}, which is {} ahead of this machine's clock.", name,
                           format_time(site.clock, {}), roughly(site.clock - now)),
               "If the clock is wrong now, set it. If it is right, start the server, and if the alert stays, "
               "run `headcount clock --confirm`.");
  }
  for (const auto& [key, count] : devices.read(site.key, "", INT32_MAX)) {
    const DeviceSettings* device = site.rulebook->settings().device(key.second);
    const Duration skew = count.contact.clock_skew.value_or(0s);
    if (std::chrono::abs(skew) < 2min || (device && device->server_clock) || now - count.contact.time > 24h)
      continue;
    report.add(Severity::warning, "clock",
               fmt::format("{}: the last event of device {} was dated {} {} it came.", name,
                           in_quotes(key.second), roughly(skew), skew > 0s ? "after" : "before"),
               R"(Set its clock and time zone, or give it clock = "server".)");
  }
}

}  // namespace

bool check_contents(Report& report, sql::Database& database, bool on_a_server,
                    const std::function<Instant()>& now) {
  sql::require_whole(database);
  const Tables tables{database};
  if (on_a_server) check_servers_clock(report, database, now);
  const std::vector<Alert> open = tables.alerts.open();
  const std::vector<SiteHead> sites = sql::journal_in(database)->sites();
  for (const SiteHead& site : sites) {
    const std::string name = "The site " + in_quotes(site.id);
    check_site_settings(report, site, name);
    check_site_clocks(report, tables.devices, site, name, now());
    for (const Alert& alert : std::ranges::equal_range(open, site.key, {}, &Alert::site)) {
      const bool source = alert.kind == "source_down";
      report.add(source ? Severity::problem : Severity::warning, source ? "sources" : "alerts",
                 fmt::format("{}: {}.", name, alert.message),
                 fmt::format("The alert {} has been open since {}.", alert.kind,
                             format_time(std::chrono::floor<std::chrono::seconds>(alert.raised),
                                         site.rulebook->timezone())));
    }
  }
  const std::vector<Key> keys = tables.keys.contents().keys;
  const auto good = std::ranges::count_if(keys, [](const Key& key) { return !key.revoked; });
  if (!keys.empty() && good == 0)
    report.add(Severity::problem, "access", "Every key is revoked, so nobody can use the server.",
               "Make one with `headcount keys add`.");
  report.pass(fmt::format("the database {} opens; sites: {}, keys: {}", database.name(), sites.size(), good));
  return !keys.empty();
}

}  // namespace headcount::doctor
