#include "formats/figures_json.hpp"

#include <cmath>

#include "counting/hyperloglog.hpp"
#include "formats/times.hpp"

namespace headcount {

json::value decimal(double number) { return std::round(number * 1000) / 1000; }

json::value minutes_of(Duration time) {
  return decimal(std::chrono::duration<double, std::ratio<60>>(time).count());
}

json::object to_json(const Bucket& bucket, const TimeZone& zone) {
  const Figures& figures = bucket.figures;
  json::object out(24);
  out[bucket.subject.door ? "device_id" : "zone_id"] = text_or_null(bucket.subject.id);
  out["from"] = format_time(bucket.window.from, zone);
  out["to"] = format_time(bucket.window.to, zone);
  out["footfall"] = figures.footfall;
  out["entries"] = figures.entries;
  out["exits"] = figures.exits;
  out["unmatched_exits"] = figures.unmatched_exits;
  out["sensor_in"] = figures.sensor_in;
  out["sensor_out"] = figures.sensor_out;
  out["flagged"] = figures.flagged;
  out["seen"] = figures.seen;
  if (!bucket.subject.door) {
    out["unique"] = figures.unique;
    out["expired"] = figures.expired;
    out["peak"] = figures.peak;
    out["peak_at"] = format_time(bucket.peak_at(), zone);
    out["average"] = decimal(bucket.average());
    const Dwell& dwell = figures.dwell;
    const auto seconds = [&](std::int64_t sum, std::int64_t parts) {
      return dwell.visits == 0 ? json::value()
                               : decimal(static_cast<double>(sum) / static_cast<double>(parts));
    };
    out["dwell_mean"] = seconds(dwell.total, dwell.visits);
    out["dwell_median"] = seconds(dwell.twice_median, 2);
    out["dwell_p90"] = seconds(dwell.p90, 1);
  }
  for (const char* key : {"seen", "unique", "dwell_median", "dwell_p90"}) {
    if (figures.lacks_details && out.contains(key)) out[key] = nullptr;
  }
  out["estimated"] = figures.estimated;
  out["standard_error"] = figures.estimated ? json::value(HyperLogLog::kStandardError) : json::value();
  return out;
}

json::object to_json(const ZoneCount& zone) {
  json::object out(7);
  out["zone_id"] = zone.zone_id;
  out["parent_id"] = text_or_null(zone.parent_id);
  out["name"] = text_or_null(zone.name);
  out["count"] = zone.count;
  out["identified"] = zone.identified;
  out["capacity"] = zone.capacity ? json::value(*zone.capacity) : json::value();
  out["silent"] = zone.silent;
  return out;
}

json::object to_json(const Occupancy& occupancy, std::string_view site_id, const TimeZone& zone) {
  json::object out(8);
  out["site_id"] = site_id;
  out["timestamp"] = format_time(occupancy.timestamp, zone);
  out["version"] = occupancy.version;
  out["stale"] = occupancy.stale;
  out["silent"] = occupancy.silent;
  out["count"] = occupancy.count;
  out["identified"] = occupancy.identified;
  json::array& zones = out["zones"].emplace_array();
  for (const ZoneCount& each : occupancy.zones) zones.emplace_back(to_json(each));
  return out;
}

}  // namespace headcount
