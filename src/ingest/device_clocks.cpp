#include "ingest/device_clocks.hpp"

#include <fmt/format.h>

#include "formats/ids.hpp"
#include "formats/times.hpp"

namespace headcount {

Result<void> DeviceClocks::check(const Event& event, std::span<const Event> held, const SiteHead& head,
                                 Instant now) {
  // No device's latest time is after now, so recent events need no look.
  if (event.stamped || event.device_id.empty() || now - event.timestamp <= kLongestDelay) return {};
  for (; held_seen_ < held.size(); ++held_seen_) {
    const Event& taken = held[held_seen_];
    if (taken.device_id.empty()) continue;
    Instant& time = latest_[taken.device_id].time;
    time = std::max(time, own_time_of(taken).value_or(kMinTime));
  }
  Latest& latest = latest_[event.device_id];
  if (!latest.asked_journal) {
    latest = {std::max(latest.time, journal_.latest_time_of(head.key, event.device_id).value_or(kMinTime)),
              true};
  }
  if (latest.time - event.timestamp <= kLongestDelay) return {};
  const TimeZone& zone = head.rulebook->timezone();
  return refuse(std::string(kClockFellBack),
                fmt::format("the clock of device {} has fallen back from {} to {}; the event waits among the "
                            "rejected for a replay",
                            in_quotes(event.device_id), format_time(latest.time, zone),
                            format_time(event.timestamp, zone)));
}

}  // namespace headcount
