#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <string>

namespace headcount::files {

/// Finds two ids that a reader would take for one: "Lab" and "LAB", or one with a no-break space or a full
/// stop at its end. They stay two, since ids are compared byte for byte, but the user should hear of it.
class Lookalikes {
 public:
  /// `what` is the kind of id, as in "zones".
  explicit Lookalikes(std::string what) : what_(std::move(what)) {}

  /// Stops looking after the first pair, or once there are too many ids for a file that people typed.
  void add(const std::string& id);

  const std::optional<std::string>& note() const { return note_; }

 private:
  std::string what_;
  absl::flat_hash_set<std::string> ids_;
  absl::flat_hash_map<std::string, std::string> by_look_;
  std::optional<std::string> note_;
};

}  // namespace headcount::files
