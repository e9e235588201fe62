#include "sites/fault.hpp"

#include <fmt/core.h>

#include <array>

#include "formats/ids.hpp"
#include "log/log.hpp"

namespace headcount {
namespace {

constexpr std::string_view kLiveState = "live_state_";

/// In the order of Fault::Kind.
constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kAlerts{
    {{"unreachable", "Live state cannot be reached, so counts are stale; events are still stored"},
     {"lost", "Live state was lost, and is rebuilt from the journal"},
     {"rolled_back", "Live state was rolled back, and is repaired from the journal"},
     {"behind", "Live state missed events, and gets them from the journal"}}};

}  // namespace

Fault Fault::of(const std::exception& error) {
  const Kind kind = dynamic_cast<const LiveStateLost*>(&error)         ? Kind::lost
                    : dynamic_cast<const RulebookOutdated*>(&error)    ? Kind::lost
                    : dynamic_cast<const LiveStateRolledBack*>(&error) ? Kind::rolled_back
                                                                       : Kind::unreachable;
  return {kind, printable(error.what())};
}

bool is_about_live_state(const Alert& alert) { return alert.kind.starts_with(kLiveState); }

void raise_alert(const Stores& stores, const Standpoint& site, const Fault& fault) {
  const auto [kind, meaning] = kAlerts.at(static_cast<std::size_t>(fault.kind));
  const Alert alert{.site = site.key,
                    .kind = fmt::format("{}{}", kLiveState, kind),
                    .message = fmt::format("{}: {}", meaning, fault.cause),
                    .raised = stores.now()};
  try {
    if (!stores.alerts.raise(alert)) return;
    log::error(fmt::format("site={} alert={} {}", in_quotes(site.id), alert.kind, alert.message));
  } catch (const StoreError& error) {
    log::error(fmt::format("site={} alert={} {} (it cannot be stored: {})", in_quotes(site.id), alert.kind,
                           alert.message, error.what()));
  }
}

}  // namespace headcount
