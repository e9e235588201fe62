#include "ingest/device_tally.hpp"

#include <utility>

namespace headcount {

void DeviceTally::note(const Event& event, const SiteSettings& settings,
                       std::int64_t DeviceCount::* outcome) {
  if (event.device_id.empty()) return;
  auto found = confirmed_.find(event.device_id);
  if (found == confirmed_.end()) {
    if (confirmed_.size() >= kMostDevices && !settings.devices.contains(event.device_id)) return;
    found = confirmed_.try_emplace(event.device_id).first;
  }
  noted_.emplace_back(&found->second, outcome);
}

void DeviceTally::confirm() {
  for (const auto& [count, outcome] : noted_) ++(count->*outcome);
  noted_.clear();
}

void DeviceTally::take(SiteKey site, DeviceCounts& counts) {
  for (auto& [device_id, count] : confirmed_) {
    if (count != DeviceCount{}) counts[{site, device_id}] += std::exchange(count, {});
  }
}

}  // namespace headcount
