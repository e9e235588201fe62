#include "sites/alerting.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "formats/ids.hpp"

namespace headcount {

void raise_alert(const Stores& stores, const SiteHead& site, Alert alert) {
  if (site.rulebook->settings().alerts.ignore.contains(alert.kind)) return;
  alert.site = site.key;
  alert.raised = alert.resolved.value_or(stores.now());
  if (stores.alerts.raise(alert))
    log::error(fmt::format("site={} alert={} {}", in_quotes(site.id), alert.kind, alert.message));
}

void resolve_alert(const Stores& stores, const Alert& alert) {
  if (stores.alerts.resolve(alert.id, std::max(stores.now(), alert.raised + kMoment)))
    log::info(fmt::format("alert={} id={} is resolved", alert.kind, alert.id));
}

const Alert* find_alert(std::span<const Alert> alerts, SiteKey site, std::string_view kind,
                        std::string_view subject) {
  const auto found = std::ranges::find_if(alerts, [&](const Alert& alert) {
    return alert.site == site && alert.kind == kind && alert.subject == subject;
  });
  return found == alerts.end() ? nullptr : &*found;
}

void report_check(const Stores& stores, const SiteHead& site, Alert alert, bool off) {
  const std::vector<Alert> open = stores.alerts.open();
  const Alert* standing = find_alert(open, site.key, alert.kind, alert.subject);
  alert.lapses = stores.now() + std::chrono::hours{1};
  if (standing)
    return off ? stores.alerts.extend(standing->id, alert.lapses) : resolve_alert(stores, *standing);
  if (off) raise_alert(stores, site, std::move(alert));
}

}  // namespace headcount
