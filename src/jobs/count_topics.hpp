#pragma once

// The retained MQTT messages that show a site's counts, and that have Home Assistant make a sensor of each.

#include <map>
#include <string>

#include "counting/occupancy.hpp"

namespace headcount {

class CountTopics {
 public:
  /// `discovery` is the start of Home Assistant's topics, or empty for none.
  CountTopics(const std::string& prefix, std::string site_id, std::string discovery);

  /// Holds "online" or "offline".
  std::string status_topic() const { return stem_ + "/status"; }
  /// Returns the messages that differ from those that it returned before, with the sensors' descriptions
  /// first.
  std::vector<std::pair<std::string, std::string>> changes(const Occupancy& occupancy,
                                                           const std::string& site_name);
  /// The next `changes` gives everything again.
  void forget() { sent_.clear(); }

 private:
  std::string state_topic(const std::string& zone_id) const;
  std::pair<std::string, std::string> description(const ZoneCount& zone, const std::string& site_name) const;

  std::string site_id_, stem_, discovery_, site_name_;
  std::map<std::string, ZoneCount> sent_;  ///< By zone id. `silent` stands for any doubt.
};

}  // namespace headcount
