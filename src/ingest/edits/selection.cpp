#include "ingest/edits/selection.hpp"

#include <fmt/format.h>

#include <charconv>

#include "formats/ids.hpp"

namespace headcount {
namespace {

constexpr std::size_t kRefHashDigits = 8;

std::string_view door_of(const Event& event) {
  std::string_view id = event.device_id;
  if (id.ends_with(kFarSide)) id.remove_suffix(1);
  return id;
}

bool is_from(const Event& event, std::string_view device_id) {
  const std::string_view door = door_of(event);
  return event.device_id == device_id || door == device_id || door.substr(0, door.rfind('/')) == device_id;
}

/// Whether one is the other's copy for the far side of a door.
bool are_two_sides(const Event& one, const Event& other) {
  if (one.device_id == other.device_id || door_of(one) != door_of(other)) return false;
  const bool is_near = !one.device_id.ends_with(kFarSide);
  const Event& far = is_near ? other : one;
  SiteSettings as_then;
  as_then.devices[std::string(door_of(one))].other_zone_id = far.zone_id;
  const std::optional<Event> copy = far_side_of(is_near ? one : other, as_then);
  return copy && fingerprint_of(*copy) == fingerprint_of(far);
}

std::optional<Event> find_by_ref(Journal& journal, const SiteHead& site, std::string_view ref) {
  const std::string_view digits = ref.substr(0, ref.size() - std::min(ref.size(), kRefHashDigits));
  std::uint64_t since_min_time = 0;
  std::from_chars(digits.begin(), digits.end(), since_min_time, 16);
  if (std::cmp_greater_equal(since_min_time, (kNever - kMinTime).count())) return std::nullopt;
  const Instant time = kMinTime + Duration{since_min_time};
  std::optional<Event> found;
  journal.scan(site, {.window = {time, time + kMoment}, .with_voided = true}, [&](const Event& event) {
    if (ref_of(event) == ref) found = event;
    return !found;
  });
  return found;
}

}  // namespace

std::string ref_of(const Event& event) {
  return fmt::format("{:x}{:0{}x}", (event.timestamp - kMinTime).count(),
                     static_cast<std::uint32_t>(fingerprint_of(event).first), kRefHashDigits);
}

Result<Selection> select_events(Journal& journal, const SiteHead& site, const EventSelector& selector) {
  Scan scan{.window = selector.window, .with_voided = true};
  for (const std::string* id : {&selector.device_id, &selector.trace_id, &selector.event_id}) {
    if (!id->empty()) scan.mentioning = *id;
  }
  std::optional<Event> named;
  if (!selector.ref.empty()) {
    named = find_by_ref(journal, site, selector.ref);
    if (!named) return refuse("not_found", fmt::format("no event has the ref {}", in_quotes(selector.ref)));
    scan.window = {std::max(scan.window.from, named->timestamp),
                   std::min(scan.window.to, named->timestamp + kMoment)};
  }
  return Selection{
      scan, [selector, named](const Event& event) {
        return (selector.event_id.empty() || event.event_id == selector.event_id) &&
               (selector.trace_id.empty() || is_in_trace(event, selector.trace_id)) &&
               (selector.device_id.empty() || is_from(event, selector.device_id)) &&
               (!named || fingerprint_of(event) == fingerprint_of(*named) || are_two_sides(event, *named));
      }};
}

void EventExtent::add(const Event& event) {
  ++(event.device_id.ends_with(kFarSide) ? far_sides_ : near_sides_);
  span_ = {std::min(span_.from, event.timestamp), std::max(span_.to, event.timestamp + kMoment)};
  zones_.insert(event.zone_id);
}

}  // namespace headcount
