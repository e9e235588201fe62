// How a site's devices are doing.

#include "api/routes.hpp"
#include "formats/figures_json.hpp"
#include "formats/times.hpp"
#include "ingest/intake/camera_views.hpp"

namespace headcount {
namespace {

json::object row_of(const std::string& id, const DeviceCount& count, const Site::State& state) {
  const Rulebook& rulebook = *state.head.rulebook;
  const DeviceSettings* device = rulebook.settings().device(id);
  const auto& [time, skew, zone_id] = count.contact;
  return {{"device_id", id},
          {"name", text_or_null(device ? device->name : "")},
          {"zone_id", text_or_null(device && !device->zone_id.empty() ? device->zone_id : zone_id)},
          {"accepted", count.accepted},
          {"duplicates", count.duplicates},
          {"rejected", count.rejected},
          {"last_contact", text_or_null(time == kMinTime ? "" : format_time(time, rulebook.timezone()))},
          {"clock_skew", skew ? decimal(std::chrono::duration<double>(*skew).count()) : json::value()},
          {"silent", state.silence && state.silence->devices.contains(rulebook.settings().declared_as(id))}};
}

Answer devices(Call& call) {
  const Site::SharedState state = call.site()->state();
  const SiteKey site = state->head.key;
  const std::size_t limit = call.limit(1000);
  const std::string after = call.id_cursor();
  DeviceCounts counts = call.services.stores.devices.read(site, after, limit + 1);
  for (const auto& [id, device] : state->head.rulebook->settings().devices) {
    if (id > after) counts[{site, id}];
  }
  json::array rows;
  std::string last;
  std::size_t passed = 0;
  for (auto device = counts.begin(); device != counts.end() && passed < limit; ++device, ++passed) {
    last = device->first.second;
    if (!is_camera_mark(last, device->second) || state->head.rulebook->settings().devices.contains(last))
      rows.emplace_back(row_of(last, device->second, *state));
  }
  return call.listing(
      {{"devices", std::move(rows)}, {"next_cursor", cursor_after(counts.size() > limit ? last : "")}},
      "devices",
      {"device_id", "name", "zone_id", "accepted", "duplicates", "rejected", "last_contact", "clock_skew",
       "silent"});
}

}  // namespace

Routes device_routes() {
  using enum Callers;
  return {{"GET",
           "/v1/sites/{site}/devices",
           staff,
           {"limit", "cursor", "format"},
           Route::Runs::on_worker,
           devices}};
}

}  // namespace headcount
