#pragma once

#include <absl/container/flat_hash_set.h>

#include "counting/figures.hpp"
#include "counting/rulebook.hpp"

namespace headcount {

/// Says which rooms a query of figures has to look at. A site may have a million a day, whose figures are
/// stored apart and left out of archives, so most queries look at none.
class RoomFilter {
 public:
  /// The query is for `subject`, or else for every zone and for the rooms below `rooms_below`, if that is
  /// given. The arguments must outlive the filter.
  RoomFilter(const Rulebook& rulebook, Window window, const std::optional<Subject>& subject,
             std::string_view rooms_below);

  /// Whether the stored rows of rooms must be read.
  bool reads_rooms() const { return wants_rooms_ || second_pass_; }
  /// Whether the archive of a period with these settings has all that the query wants.
  bool is_served_by_archive(const SiteSettings& settings) const {
    return subject_ ? settings.rule_for(subject_->id) == nullptr
                    : !wants_rooms_ || settings.zone_rules.empty();
  }
  /// Whether the query's subject is a room all through its time, and so has no zone below it.
  bool is_for_one_room() const { return for_one_room_; }
  /// Whether the zone or door belongs in the result.
  bool wants(const Subject& subject);
  /// Whether these figures of a part of a window belong in its sums, from which footfall is worked out.
  bool sums(const Subject& subject, const Figures& figures);

  /// Footfall needs all the figures of a room that has had sensors at any time. Returns true if the query has
  /// met such rooms, and must be run again with this filter.
  bool needs_another_pass();
  bool has_too_many_rooms() const { return too_many_; }

 private:
  bool is_room(const Subject& subject) const {
    return !subject.door && last_->rule_for(subject.id) != nullptr;
  }

  const std::optional<Subject>& subject_;
  std::string_view rooms_below_;
  const SiteSettings* last_;                ///< Those at the end of the query's time.
  std::vector<const SiteSettings*> ruled_;  ///< Those of its time that have rules.
  bool wants_rooms_ = false, for_one_room_ = false, second_pass_ = false, too_many_ = false;
  absl::flat_hash_set<std::string> listed_, sensed_;
};

}  // namespace headcount
