#include "sites/fault.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/log.hpp"
#include "formats/ids.hpp"
#include "sites/alerting.hpp"

namespace headcount {
namespace {

/// In the order of Fault::Kind.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kAlerts{
    {{"live_state_unreachable", "Live state cannot be reached, so counts are stale; events are still stored"},
     {"live_state_lost", "Live state was lost, and is rebuilt from the journal"},
     {"live_state_rolled_back", "Live state was rolled back, and is repaired from the journal"},
     {"live_state_behind", "Live state missed events, and gets them from the journal"},
     {"journal_rolled_back", "The journal has gone back, so acknowledged events are lost; send them again"}}};

}  // namespace

Fault Fault::of(const std::exception& error) {
  const Kind kind = dynamic_cast<const LiveStateLost*>(&error)         ? Kind::lost
                    : dynamic_cast<const RulebookOutdated*>(&error)    ? Kind::lost
                    : dynamic_cast<const LiveStateRolledBack*>(&error) ? Kind::rolled_back
                                                                       : Kind::unreachable;
  return {kind, printable(error.what())};
}

bool is_about_a_fault(const Alert& alert) {
  return std::ranges::any_of(kAlerts, [&](const auto& known) { return known.first == alert.kind; });
}

void raise_alert(const Stores& stores, const SiteHead& site, const Fault& fault) {
  const auto [kind, meaning] = kAlerts.at(static_cast<std::size_t>(fault.kind));
  const Alert alert{.kind = std::string(kind), .message = fmt::format("{}: {}", meaning, fault.cause)};
  try {
    raise_alert(stores, site, alert);
  } catch (const StoreError& error) {
    log::error(fmt::format("site={} alert={} {} (it cannot be stored: {})", in_quotes(site.id), alert.kind,
                           alert.message, error.what()));
  }
}

}  // namespace headcount
