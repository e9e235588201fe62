#pragma once

#include "counting/register.hpp"
#include "history/history_reader.hpp"

namespace headcount {

/// Works out what the doors know of lessons, with one replay for all the lessons of a day. For one thread.
class SwipeReader {
 public:
  /// `lessons` are all that will be asked for. Both arguments must outlive the reader.
  SwipeReader(HistoryReader& past, std::span<const Lesson> lessons);
  ~SwipeReader();

  /// Whether the settings name the zone, or any pass or roll call in the days around the lessons. It is known
  /// only for a lesson with no class.
  bool knows_zone(const std::string& zone_id) const;

  /// Returns an entry for each lesson. Days must come in order, for the replay to go on from one to the next.
  std::vector<LessonSwipes> read(std::span<const Lesson* const> day);

 private:
  class ReaderUse;
  class Recorder;

  HistoryReader& past_;
  std::unique_ptr<ReaderUse> use_;
  std::unique_ptr<Replay> replay_;
  std::unique_ptr<Recorder> recorder_;
};

}  // namespace headcount
