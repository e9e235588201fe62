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

std::string to_json_text(const Occupancy& occupancy, std::string_view site_id, const TimeZone& zone,
                         std::span<const std::string> removed) {
  std::string out;
  constexpr std::size_t kUsualBytes = 160;
  out.reserve(kUsualBytes * (1 + occupancy.zones.size()));
  const auto text = [&](std::string_view before, std::string_view value) {
    out += before;
    value.empty() ? static_cast<void>(out += "null") : write_json_string(out, value);
  };
  const auto number = [&](std::string_view before, std::optional<std::int64_t> value) {
    out += before;
    value ? write_json_number(out, *value) : static_cast<void>(out += "null");
  };
  const auto flag = [&](std::string_view before, bool value) { (out += before) += value ? "true" : "false"; };

  text(R"({"site_id":)", site_id);
  text(R"(,"timestamp":)", format_time(occupancy.timestamp, zone));
  number(R"(,"version":)", occupancy.version);
  flag(R"(,"stale":)", occupancy.stale);
  flag(R"(,"silent":)", occupancy.silent);
  number(R"(,"count":)", occupancy.count);
  number(R"(,"identified":)", occupancy.identified);
  out += R"(,"zones":[)";
  for (const ZoneCount& each : occupancy.zones) {
    text(&each == occupancy.zones.data() ? R"({"zone_id":)" : R"(,{"zone_id":)", each.zone_id);
    text(R"(,"parent_id":)", each.parent_id);
    text(R"(,"name":)", each.name);
    number(R"(,"count":)", each.count);
    number(R"(,"identified":)", each.identified);
    number(R"(,"capacity":)", each.capacity);
    flag(R"(,"silent":)", each.silent);
    out += '}';
  }
  for (const std::string& zone_id : removed)
    text(&zone_id == removed.data() ? R"(],"removed":[)" : ",", zone_id);
  out += "]}";
  return out;
}

}  // namespace headcount
