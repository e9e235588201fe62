#pragma once

#include <functional>
#include <vector>

#include "counting/figures.hpp"
#include "counting/replay.hpp"

namespace headcount {

/// Turns what a replay does into figures, one window after another.
class Tally final : public Observer {
 public:
  struct Closed {
    Window window;
    Sheet sheet;
    absl::flat_hash_map<Subject, std::string> details;  ///< Packed.
  };

  /// Which doors get figures. In a fleet every device is a door, and all their figures would be most of the
  /// memory that a replay takes.
  struct Doors {
    std::size_t first;  ///< So many of them, in the order that the replay meets them.
    std::string only;   ///< Or else the door with this id, if it is not empty.
  };

  /// The first window starts at the replay's time.
  explicit Tally(Replay& replay, Doors doors = {});
  Tally(const Tally&) = delete;
  Tally& operator=(const Tally&) = delete;

  /// Ends the window at the replay's time and starts the next. `detailed` picks the subjects whose
  /// details are wanted too.
  Closed close(const std::function<bool(const Subject&)>& detailed = nullptr);

  void entered(ZoneIndex zone, PersonIndex person, Cause cause) override;
  void left(OpenVisit visit, PersonIndex person, Instant time, Cause cause) override;
  void seen(ZoneIndex zone, PersonIndex person, Instant time) override;
  void passed(DoorIndex door, PersonIndex person, Direction direction, bool crossed_zone) override;
  void unmatched(ZoneIndex zone, DoorIndex door) override;
  void crossed(ZoneIndex zone, bool top_level, DoorIndex door, const Crossed& crossed) override;
  void counted(ZoneIndex zone, Instant time, std::int64_t count) override;

 private:
  /// One subject's window so far. The lists of people hold repeats.
  struct Line {
    Figures figures;
    std::vector<PersonIndex> been;  ///< Those who were within the zone and left.
    std::vector<PersonIndex> seen;
    std::vector<std::int64_t> dwell_seconds;
    std::int64_t count = 0;
    Traffic traffic;
    Use use = Use::idle;
    Instant count_since;
    bool open = false;
    bool lists_inside = false;  ///< While closing: `been` takes in those who are still inside.
  };

  struct Lines {
    std::vector<Line> all;
    std::vector<Names::Index> open;
  };

  Line& line(Lines& lines, Names::Index index);
  /// Null for a door that gets no figures.
  Line* door_line(DoorIndex door);
  void start(Instant time);
  static void hold_count(Line& line, Instant until);
  void drop_repeats(std::vector<PersonIndex>& people);
  void close_line(Line& line, Subject subject, std::optional<ZoneIndex> zone, bool detailed, Closed& closed);

  const Replay& replay_;
  Doors wanted_doors_;
  Instant from_;
  Lines zones_;
  Lines doors_;
  std::vector<bool> listed_;  ///< By person; all false between calls of drop_repeats.
};

}  // namespace headcount
