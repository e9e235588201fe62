#include "jobs/count_topics.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "counting/level.hpp"
#include "formats/json.hpp"

namespace headcount {
namespace {

/// Makes an id one level of a topic.
std::string topic_level(std::string_view id) {
  std::string level;
  for (const char c : id) {
    const bool special =
        c == '/' || c == '+' || c == '#' || c == '%' || static_cast<unsigned char>(c) < ' ' || c == '\x7f';
    level += special ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return level;
}

/// Home Assistant takes only ASCII letters, digits, - and _ in a discovery topic.
std::string discovery_id(const std::string& topic) {
  return fmt::format("headcount_{:016x}", XXH3_64bits(topic.data(), topic.size()));
}

std::string state_of(const ZoneCount& zone) {
  const auto number = [&](std::int64_t value) { return zone.silent ? json::value() : json::value(value); };
  json::object state{
      {"count", number(zone.count)}, {"low", number(zone.heads.low)}, {"high", number(zone.heads.high)}};
  if (zone.capacity) {
    state["capacity"] = *zone.capacity;
    state["level"] = name_of(zone.silent || zone.entries_only
                                 ? Level::unknown
                                 : level_of(static_cast<double>(zone.count), zone.capacity, 0));
  }
  return to_text(state);
}

}  // namespace

CountTopics::CountTopics(const std::string& prefix, std::string site_id, std::string discovery)
    : site_id_(std::move(site_id)),
      stem_(prefix + "/" + topic_level(site_id_)),
      discovery_(std::move(discovery)) {}

std::string CountTopics::state_topic(const std::string& zone_id) const {
  return zone_id.empty() ? stem_ + "/total" : stem_ + "/zones/" + topic_level(zone_id);
}

std::pair<std::string, std::string> CountTopics::description(const ZoneCount& zone,
                                                             const std::string& site_name) const {
  const std::string topic = state_topic(zone.zone_id);
  const json::object device{{"identifiers", json::array{discovery_id(stem_)}},
                            {"name", site_name.empty() ? "headcount " + site_id_ : site_name},
                            {"manufacturer", "headcount"}};
  const json::object sensor{{"name", zone.zone_id.empty() ? "Total"
                                     : zone.name.empty()  ? zone.zone_id
                                                          : zone.name},
                            {"unique_id", discovery_id(topic)},
                            {"state_topic", topic},
                            {"value_template", "{{ value_json.count }}"},
                            {"json_attributes_topic", topic},
                            {"availability_topic", status_topic()},
                            {"state_class", "measurement"},
                            {"unit_of_measurement", "people"},
                            {"icon", "mdi:account-group"},
                            {"device", device}};
  return {fmt::format("{}/sensor/{}/config", discovery_, discovery_id(topic)), to_text(sensor)};
}

std::vector<std::pair<std::string, std::string>> CountTopics::changes(const Occupancy& occupancy,
                                                                      const std::string& site_name) {
  if (std::exchange(site_name_, site_name) != site_name) forget();
  std::map<std::string, ZoneCount> now;
  now[""] = {.count = occupancy.count, .silent = occupancy.silent, .heads = occupancy.heads};
  for (const ZoneCount& zone : occupancy.zones) now[zone.zone_id] = zone;

  std::vector<std::pair<std::string, std::string>> messages;
  for (auto& [zone_id, zone] : now) {
    zone.silent |= occupancy.stale;
    const auto sent = sent_.extract(zone_id);
    if (!discovery_.empty() && (!sent || sent.mapped().name != zone.name))
      messages.push_back(description(zone, site_name));
    if (sent && sent.mapped() == zone) continue;
    if (!sent || state_of(sent.mapped()) != state_of(zone))
      messages.emplace_back(state_topic(zone_id), state_of(zone));
  }
  // A zone that is no longer listed is empty.
  for (const auto& [zone_id, zone] : std::exchange(sent_, std::move(now)))
    messages.emplace_back(state_topic(zone_id), state_of({}));
  return messages;
}

}  // namespace headcount
