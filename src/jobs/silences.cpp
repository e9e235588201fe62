#include "jobs/silences.hpp"

#include <algorithm>

namespace headcount {
namespace {

void mark_with_those_above(std::string zone_id, const SiteSettings& settings, Silence& silence) {
  while (silence.zones.insert(zone_id).second) zone_id = settings.parent_of(zone_id);
}

}  // namespace

void Silences::review() {
  const std::vector<std::shared_ptr<Site>> sites = sites_.all();
  std::erase_if(watches_,
                [&](const auto& watch) { return std::ranges::count(sites, watch.first, &Site::key) == 0; });
  for (const std::shared_ptr<Site>& site : sites) review(*site, watches_[site->key()]);
}

void Silences::review(Site& site, Watch& watch) const {
  const Site::SharedState state = site.state();
  const std::shared_ptr<const SiteSettings> settings = state->head.rulebook->epochs().back().settings;
  // Another node stores what it has heard only once a second.
  const Instant now = stores_.now() - std::chrono::seconds{stores_.peers ? 1 : 0};
  if (watch.under == settings && now < watch.quiet_until) return;

  Watch next{settings, kNever};
  Silence silence;
  std::optional<DeviceCounts> heard;
  for (const auto& [id, device] : settings->devices) {
    if (!device.silent_after) continue;
    if (!heard) heard = stores_.devices.read(site.key(), "", INT32_MAX);
    Contact contact = (*heard)[{site.key(), id}].contact;
    if (contact.time == kMinTime)
      contact.time = next.expected_since[id] = watch.expected_since.try_emplace(id, now).first->second;
    next.quiet_until = std::min(next.quiet_until, contact.time + *device.silent_after);
    if (now < contact.time + *device.silent_after) continue;
    silence.devices.insert(id);
    mark_with_those_above(device.zone_id.empty() ? contact.zone_id : device.zone_id, *settings, silence);
    mark_with_those_above(device.other_zone_id, *settings, silence);
  }
  watch = std::move(next);
  if (silence == (state->silence ? *state->silence : Silence{})) return;
  site.change([&](Site::State& marked) {
    marked.silence = silence.devices.empty() ? nullptr : std::make_shared<const Silence>(silence);
  });
}

}  // namespace headcount
