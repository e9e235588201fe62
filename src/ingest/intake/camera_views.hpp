#pragma once

// A video recorder such as Frigate publishes a count for each camera, and one for each zone within a camera's
// picture. Both are *views*, with ids such as RECORDER/NAME, and nothing in a count says which of the two it
// is. To add them up would count a person several times. So this class learns which views are cameras, and
// decides which views count.
//
// What it learns is kept in the table of devices, where all nodes and later starts find it: a view that has
// counted has a row with its zone, and a camera has the row RECORDER/NAME/camera.

#include <map>
#include <set>
#include <string>

#include "counting/settings.hpp"
#include "storage/devices.hpp"

namespace headcount {

/// Whether a row of the table of devices is no device, and only marks a view as a camera.
bool is_camera_mark(const std::string& device_id, const DeviceCount& row);

/// For one thread and one batch of messages. Each method may throw StoreError.
class CameraViews {
 public:
  CameraViews(const DeviceStore& store, SiteKey site) : store_(store), site_(site) {}

  void add_camera(const std::string& view_id);

  /// Returns whether the count of a view is to be stored, and false if a camera has the same people. Refuses
  /// a count that may or may not be of the same people, with a message that says what the settings must tell.
  Result<bool> counts(const Event& count, const SiteSettings& settings);

  /// Returns the zone of each of the recorder's views that has ever counted.
  const std::map<std::string, std::string>& counting_views(const std::string& recorder_id) {
    return recorder(recorder_id).zones;
  }

  /// Stores what was learned.
  void save() { store_.add(std::exchange(learned_, {})); }

 private:
  struct Recorder {
    std::set<std::string> cameras;
    std::map<std::string, std::string> zones;
  };

  Recorder& recorder(const std::string& id);
  static Result<bool> judge(const Recorder& recorder, const Event& count, const SiteSettings& settings);

  const DeviceStore& store_;
  SiteKey site_;
  std::map<std::string, Recorder> recorders_;
  DeviceCounts learned_;
};

}  // namespace headcount
