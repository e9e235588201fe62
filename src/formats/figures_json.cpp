#include "formats/figures_json.hpp"

#include <cmath>

#include "counting/hyperloglog.hpp"
#include "formats/times.hpp"

namespace headcount {

json::value decimal(double number) { return std::round(number * 1000) / 1000; }

json::value minutes_of(Duration time) {
  return decimal(std::chrono::duration<double, std::ratio<60>>(time).count());
}

json::object to_json(const Bucket& bucket, const TimeZone& zone, json::storage_ptr storage) {
  const Figures& figures = bucket.figures;
  json::object out(28, std::move(storage));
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
  if (bucket.subject.door) return out;
  // After the older fields, so that their columns in a CSV stay where they were.
  out["coverage"] = decimal(figures.coverage());
  out["utilisation"] = bucket.utilisation ? decimal(*bucket.utilisation) : json::value();
  out["in_use"] = bucket.share_in_use ? decimal(*bucket.share_in_use) : json::value();
  if (bucket.open) out["open_minutes"] = minutes_of(*bucket.open);
  return out;
}

Result<Bucket> read_bucket(const json::value& row) {
  const json::object* fields = row.if_object();
  const auto field = [&](std::string_view key) {
    return fields && fields->contains(key) ? fields->at(key) : json::value();
  };
  const auto number = [&](std::string_view key) {
    return field(key).is_number() ? field(key).to_number<double>() : 0;
  };
  Bucket bucket{.subject = {id_in(row, "zone_id")}};
  Figures& figures = bucket.figures;
  for (const auto& [key, time] :
       {std::pair{"from", &bucket.window.from}, {"to", &bucket.window.to}, {"peak_at", &figures.peak_at}}) {
    if (const Result<void> read = store(*time, read_time(field(key), {}, key)); !read)
      return refuse(read.error());
  }
  for (const auto& [key, figure] : {std::pair{"footfall", &figures.footfall},
                                    {"entries", &figures.entries},
                                    {"exits", &figures.exits},
                                    {"unmatched_exits", &figures.unmatched_exits},
                                    {"sensor_in", &figures.sensor_in},
                                    {"sensor_out", &figures.sensor_out},
                                    {"flagged", &figures.flagged},
                                    {"seen", &figures.seen},
                                    {"unique", &figures.unique},
                                    {"expired", &figures.expired},
                                    {"peak", &figures.peak},
                                    {"dwell_p90", &figures.dwell.p90}})
    *figure = std::llround(number(key));
  if (number("open_minutes") > 0) bucket.open = Duration{std::llround(number("open_minutes") * 60e6)};
  const auto length = static_cast<double>(bucket.length().count());
  figures.area = absl::uint128(number("average") * length);
  if (!field("utilisation").is_null()) bucket.utilisation = number("utilisation");
  if (!field("in_use").is_null()) bucket.share_in_use = number("in_use");
  // A row has only the ratios, to three decimals.
  constexpr std::int64_t kParts = 1000;
  figures.dwell.visits = field("dwell_mean").is_null() ? 0 : kParts;
  figures.dwell.total = std::llround(number("dwell_mean") * kParts);
  figures.dwell.twice_median = std::llround(2 * number("dwell_median"));
  figures.usual_traffic = kParts;
  figures.lost_traffic = std::llround((1 - number("coverage")) * kParts);
  figures.estimated = field("estimated") == true;
  figures.lacks_details = field("seen").is_null();
  return bucket;
}

std::string to_json_text(const Occupancy& occupancy, std::string_view site_id, const TimeZone& zone,
                         std::span<const std::string> removed) {
  std::string out;
  constexpr std::size_t kUsualBytes = 200;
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

  const auto forms = [&](const Heads& heads) {
    number(R"(,"low":)", heads.low);
    number(R"(,"high":)", heads.high);
    number(R"(,"counted":)", heads.counted);
    if (occupancy.past) number(R"(,"as_shown":)", heads.as_shown);
  };

  text(R"({"site_id":)", site_id);
  text(R"(,"timestamp":)", format_time(occupancy.timestamp, zone));
  number(R"(,"version":)", occupancy.version);
  flag(R"(,"stale":)", occupancy.stale);
  flag(R"(,"silent":)", occupancy.silent);
  number(R"(,"count":)", occupancy.count);
  number(R"(,"identified":)", occupancy.identified);
  forms(occupancy.heads);
  out += R"(,"zones":[)";
  for (const ZoneCount& each : occupancy.zones) {
    text(&each == occupancy.zones.data() ? R"({"zone_id":)" : R"(,{"zone_id":)", each.zone_id);
    text(R"(,"parent_id":)", each.parent_id);
    text(R"(,"name":)", each.name);
    number(R"(,"count":)", each.count);
    number(R"(,"identified":)", each.identified);
    number(R"(,"capacity":)", each.capacity);
    flag(R"(,"silent":)", each.silent);
    forms(each.heads);
    out += '}';
  }
  for (const std::string& zone_id : removed)
    text(&zone_id == removed.data() ? R"(],"removed":[)" : ",", zone_id);
  out += "]}";
  return out;
}

}  // namespace headcount
