#include "ingest/intake/device_alerts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/ids.hpp"
#include "formats/profiles/profile.hpp"
#include "sites/alerting.hpp"

namespace headcount {
namespace {

constexpr std::chrono::hours kLasts{24};
constexpr std::ptrdiff_t kMostOpen = 100;

}  // namespace

bool means_unknown_payload(std::string_view code) {
  return code == profiles::kUnknownPayload || code == "not_json" || code == "not_xml" ||
         code == "not_an_object" || code == "unknown_field";
}

void alert_unknown_payload(const Stores& stores, const SiteHead& site, const std::string& source) {
  const Instant lapses = stores.now() + kLasts;
  const std::vector<Alert> open = stores.alerts.open();
  if (const Alert* standing = find_alert(open, site.key, profiles::kUnknownPayload, source)) {
    if (lapses - standing->lapses > std::chrono::minutes{1}) stores.alerts.extend(standing->id, lapses);
    return;
  }
  // The message quotes nothing of the payload, which may name a person.
  raise_alert(
      stores, site,
      Alert{.kind = std::string(profiles::kUnknownPayload),
            .message = fmt::format("Messages from {} are not understood, and so not counted. They wait "
                                   "among the rejected until they are replayed",
                                   in_quotes(source)),
            .subject = source,
            .lapses = lapses});
}

void review_unknown_payloads(const Stores& stores, SiteKey site) {
  std::vector<Alert> over = stores.alerts.open();
  std::erase_if(over, [&](const Alert& alert) {
    return alert.site != site || alert.kind != profiles::kUnknownPayload;
  });
  for (Page page{INT64_MAX, 1000}; !over.empty();) {
    const std::vector<Rejection> rows = stores.rejections.list(site, page, "");
    if (rows.empty()) break;
    for (const Rejection& row : rows) {
      if (means_unknown_payload(row.problem.code))
        std::erase_if(over, [&](const Alert& alert) { return alert.subject == row.source; });
    }
    page.before = rows.back().id;
  }
  for (const Alert& alert : over) resolve_alert(stores, alert);
}

void report_availability(const Stores& stores, const SiteHead& site, const std::string& device_id,
                         bool online) {
  const std::string kind = "device_offline";
  const std::vector<Alert> open = stores.alerts.open();
  if (const Alert* standing = find_alert(open, site.key, kind, device_id)) {
    if (online) resolve_alert(stores, *standing);
    return;
  }
  const auto is_alike = [&](const Alert& alert) { return alert.site == site.key && alert.kind == kind; };
  if (online || std::ranges::count_if(open, is_alike) >= kMostOpen) return;
  raise_alert(stores, site,
              Alert{.kind = kind,
                    .message = fmt::format("Device {} has gone offline, so its counts are set to 0",
                                           in_quotes(device_id)),
                    .subject = device_id,
                    .lapses = stores.now() + 7 * kLasts});
}

}  // namespace headcount
