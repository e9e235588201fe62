#include "ingest/intake/camera_views.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/ids.hpp"
#include "formats/profiles/profile.hpp"

namespace headcount {
namespace {

constexpr std::string_view kCameraSuffix = "/camera";
constexpr std::size_t kMostRows = 1000;

std::string recorder_of(const std::string& view_id) { return view_id.substr(0, view_id.rfind('/')); }

std::string zone_of(const std::string& view_id, const SiteSettings& settings) {
  const DeviceSettings* device = settings.device(view_id);
  return device && !device->zone_id.empty() ? device->zone_id : view_id.substr(view_id.rfind('/') + 1);
}

bool is_below(const std::string& zone_id, const std::string& outer, const SiteSettings& settings) {
  return zone_id != outer && settings.is_within(zone_id, outer);
}

}  // namespace

bool is_camera_mark(const std::string& device_id, const DeviceCount& row) {
  return device_id.ends_with(kCameraSuffix) && row == DeviceCount{};
}

CameraViews::Recorder& CameraViews::recorder(const std::string& id) {
  if (const auto known = recorders_.find(id); known != recorders_.end()) return known->second;
  const std::string prefix = id + '/';
  Recorder stored;
  for (const auto& [key, row] : store_.read(site_, prefix, kMostRows)) {
    const std::string& device_id = key.second;
    if (!device_id.starts_with(prefix)) continue;
    if (device_id.find('/', prefix.size()) == std::string::npos) {
      if (!row.contact.zone_id.empty()) stored.zones[device_id] = row.contact.zone_id;
    } else if (device_id.ends_with(kCameraSuffix)) {
      stored.cameras.insert(recorder_of(device_id));
    }
  }
  return recorders_[id] = std::move(stored);
}

void CameraViews::add_camera(const std::string& view_id) {
  Recorder& own = recorder(recorder_of(view_id));
  if (own.cameras.size() < kMostRows / 2 && own.cameras.insert(view_id).second)
    learned_[{site_, view_id + std::string(kCameraSuffix)}];
}

Result<bool> CameraViews::judge(const Recorder& recorder, const Event& count, const SiteSettings& settings) {
  const std::string& id = count.device_id;
  if (settings.devices.contains(id)) return true;
  const bool zone_is_declared = settings.zones.contains(count.zone_id);
  const std::string prefix = recorder_of(id) + '/';
  const bool settings_name_a_part = std::ranges::any_of(settings.devices, [&](const auto& device) {
    return device.first.starts_with(prefix) && !recorder.cameras.contains(device.first);
  });
  const auto ask = [&](std::string_view doubt, std::string_view or_else) {
    return refuse(std::string(profiles::kUnknownPayload),
                  fmt::format("{} {}, so its people may be counted already. To count it, add it to the "
                              "settings' devices, or {}",
                              in_quotes(id), doubt, or_else));
  };

  if (recorder.cameras.empty()) {
    // A recorder publishes a camera's count before those of the camera's zones.
    const bool first = recorder.zones.empty() && !settings_name_a_part;
    if (first || zone_is_declared || recorder.zones.contains(id)) return true;
    return ask("may be a camera or a part of one", "pass on the topics by which the profile knows a camera");
  }
  if (recorder.cameras.contains(id)) return zone_is_declared || !settings_name_a_part;
  const bool nested = std::ranges::any_of(recorder.cameras, [&](const std::string& camera) {
    return is_below(count.zone_id, zone_of(camera, settings), settings);
  });
  if (nested || !zone_is_declared) return nested;
  return ask("is a part of a camera's picture", "make the camera's zone the parent of its zone");
}

Result<bool> CameraViews::counts(const Event& count, const SiteSettings& settings) {
  Recorder& own = recorder(recorder_of(count.device_id));
  Result<bool> verdict = judge(own, count, settings);
  if (verdict.value_or(false)) {
    if (std::exchange(own.zones[count.device_id], count.zone_id) != count.zone_id)
      learned_[{site_, count.device_id}].contact.zone_id = count.zone_id;
    return true;
  }
  const auto* number = std::get_if<Count>(&count.what);
  if (!number || number->count > 0) return verdict;
  // Nobody can be counted twice, and a view that used to count must not stay at its last number.
  const auto former = own.zones.find(count.device_id);
  return former != own.zones.end() &&
         std::ranges::count(own.zones, count.zone_id, [](const auto& view) { return view.second; }) == 1 &&
         former->second == count.zone_id;
}

}  // namespace headcount
