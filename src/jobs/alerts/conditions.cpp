#include "jobs/alerts/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "sites/alerting.hpp"

namespace headcount::alerts {
namespace {

/// One site's open alerts of one kind.
class OpenAlerts {
 public:
  OpenAlerts(const Stores& stores, const SiteHead& site, std::span<const Alert> open, std::string kind)
      : stores_(stores), site_(site), kind_(std::move(kind)) {
    for (const Alert& alert : open) {
      if (alert.site == site.key && alert.kind == kind_) by_subject_[alert.subject] = &alert;
    }
  }

  void raise(const std::string& subject, const auto& message) {
    // A power cut silences every device, and more alerts would say nothing new.
    constexpr std::size_t kMostOpen = 100;
    if (by_subject_.contains(subject) || by_subject_.size() + raised_ >= kMostOpen) return;
    ++raised_;
    raise_alert(stores_, site_, Alert{.kind = kind_, .message = message(), .subject = subject});
  }

  void resolve_if(const auto& is_over) const {
    for (const auto& [subject, alert] : by_subject_) {
      if (is_over(subject)) resolve_alert(stores_, *alert);
    }
  }

 private:
  const Stores& stores_;
  const SiteHead& site_;
  std::string kind_;
  std::map<std::string, const Alert*> by_subject_;
  std::size_t raised_ = 0;
};

std::string called(const std::string& id, const std::string& name) {
  return in_quotes(name.empty() ? id : name);
}

}  // namespace

void review_capacities(const Stores& stores, const Site& site, std::span<const Alert> open) {
  const Site::SharedState state = site.state();
  if (state->lags() || state->live->sensors_stale_from()) return;
  const SiteSettings& settings = state->head.rulebook->settings();
  OpenAlerts standing(stores, state->head, open, "over_capacity");
  for (const auto& zone : settings.zones) {
    const std::optional<std::int64_t> capacity = zone.second.capacity;
    const std::int64_t count = capacity ? state->live->count(zone.first) : 0;
    if (count <= capacity.value_or(0)) continue;
    standing.raise(zone.first, [&] {
      return fmt::format("Zone {} has {} inside, and a capacity of {}", called(zone.first, zone.second.name),
                         count, *capacity);
    });
  }
  standing.resolve_if([&](const std::string& zone_id) {
    const auto zone = settings.zones.find(zone_id);
    return zone == settings.zones.end() || !zone->second.capacity ||
           100 * static_cast<double>(state->live->count(zone_id)) <=
               settings.alerts.capacity_clear_percent * static_cast<double>(*zone->second.capacity);
  });
}

void review_devices(const Stores& stores, const Site& site, std::span<const Alert> open,
                    Instant listening_since) {
  const Site::SharedState state = site.state();
  const SiteSettings& settings = state->head.rulebook->settings();
  OpenAlerts standing(stores, state->head, open, "device_silent");
  const auto watched = [&](const std::string& id) {
    const auto device = settings.devices.find(id);
    return device != settings.devices.end() && device->second.silent_after ? &device->second : nullptr;
  };
  const auto is_marked = [&](const std::string& id) {
    return state->silence && state->silence->devices.contains(id);
  };
  // The marks may be a second old, and a node that has just started has none. The stored contacts decide.
  std::optional<DeviceCounts> counts;
  const auto is_heard = [&](const std::string& id) {
    if (!counts) counts = stores.devices.read(site.key(), "", INT32_MAX);
    return stores.now() < (*counts)[{site.key(), id}].contact.time + *watched(id)->silent_after;
  };
  for (const auto& device : settings.devices) {
    const std::string& id = device.first;
    if (!is_marked(id) || !watched(id) || stores.now() < listening_since + *watched(id)->silent_after ||
        find_alert(open, site.key(), "device_silent", id) || is_heard(id))
      continue;
    standing.raise(id, [&] {
      return fmt::format("Device {} has not been heard for {}, so its count may be stuck",
                         called(id, device.second.name), format_duration(*device.second.silent_after));
    });
  }
  standing.resolve_if(
      [&](const std::string& id) { return !watched(id) || (!is_marked(id) && is_heard(id)); });
}

void review_counters(const Stores& stores, const Site& site, std::span<const Alert> open) {
  const Site::SharedState state = site.state();
  if (state->lags() || state->live->sensors_stale_from()) return;
  const SiteSettings& settings = state->head.rulebook->settings();
  const auto bases = state->live->bases();
  const auto review = [&](const char* kind, std::vector<std::string> Basis::* faulty, bool may_raise,
                          const char* what) {
    OpenAlerts standing(stores, state->head, open, kind);
    std::set<std::string> subjects;
    for (const auto& entry : bases) {
      const std::string& zone_id = entry.first;
      for (const std::string& id : (*entry.second).*faulty) {
        // The far side of a door is the same counter.
        if (id.ends_with(kFarSide)) continue;
        const std::string& subject = *subjects.insert(id.empty() ? zone_id : id).first;
        if (!may_raise) continue;
        standing.raise(subject, [&] {
          const auto zone = settings.zones.find(zone_id);
          const DeviceSettings* device = settings.device(id);
          return fmt::format("{} of zone {} {}",
                             id.empty() ? "The counter" : "Counter " + called(id, device ? device->name : ""),
                             called(zone_id, zone == settings.zones.end() ? "" : zone->second.name), what);
        });
      }
    }
    standing.resolve_if([&](const std::string& subject) { return !subjects.contains(subject); });
  };
  review("counter_silent", &Basis::silent, !state->head.rulebook->is_closed_at(stores.now()),
         "has seen nobody through hours in which it always does, so the count may be wrong");
  review("counter_unbalanced", &Basis::unbalanced, true,
         "had a very different balance of entries and exits on its last day than usual; it may be blocked or "
         "misaligned");
}

void review_device_clocks(const Stores& stores, const Site& site, std::span<const Alert> open,
                          const std::set<std::string>& held) {
  const SiteHead head = site.state()->head;
  OpenAlerts standing(stores, head, open, "device_clock");
  for (const std::string& id : held) {
    standing.raise(id, [&] {
      const DeviceSettings* device = head.rulebook->settings().device(id);
      return fmt::format(
          "The clock of device {} has fallen back by over a year. Set it; its events wait among the "
          "rejected until they are replayed",
          called(id, device ? device->name : ""));
    });
  }
  standing.resolve_if([&](const std::string& id) { return !held.contains(id); });
}

void review_rejections(const Stores& stores, const Site& site, std::span<const Alert> open,
                       std::map<std::string, std::int64_t> by_code) {
  // That is `admit` at work, and no fault of a sender's.
  by_code.erase("no_room");
  std::int64_t rejected = 0;
  for (const auto& [code, count] : by_code) rejected += count;
  const SiteHead head = site.state()->head;
  const std::int64_t burst = head.rulebook->settings().alerts.rejects_per_minute;
  OpenAlerts standing(stores, head, open, "reject_burst");
  if (rejected >= burst) {
    standing.raise("", [&] {
      const auto commonest =
          std::ranges::max_element(by_code, {}, [](const auto& entry) { return entry.second; });
      return fmt::format("At least {} events were rejected within a minute, most of them as {}", rejected,
                         commonest->first);
    });
  }
  standing.resolve_if([&](const std::string&) { return 2 * rejected < burst; });
}

}  // namespace headcount::alerts
