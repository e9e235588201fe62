#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace headcount::files {

/// What a column can mean.
enum class Field : std::uint8_t {
  // clang-format off
  // The fields of an event.
  person_id, card_id, zone_id, device_id, direction, timestamp, in, out, in_total, out_total, count, present,
  session_id, expires_at, ttl, seq, event_id, trace_id,
  // The fields that only a log has. `date` is the day of any time of day in its row, and `voided` is the flag
  // in an export of the journal.
  date, start, end, duration, still_open_at, people, voided,
  // The fields that only a roster has.
  name, first_name, last_name, groups, from, until,
  // The fields that only a timetable has.
  id, group, days, teacher, last_day, week, every, grace, early, evidence
  // clang-format on
};

inline constexpr std::size_t kFieldCount = static_cast<std::size_t>(Field::evidence) + 1;

std::string_view name_of(Field field);

/// A value for each field.
template <class T>
class PerField {
 public:
  T& operator[](Field field) { return values_[static_cast<std::size_t>(field)]; }
  const T& operator[](Field field) const { return values_[static_cast<std::size_t>(field)]; }

 private:
  std::array<T, kFieldCount> values_{};
};

/// What the cells of a column must look like for a name to mean a field: "In" may head numbers or times.
enum class Holds : std::uint8_t { anything, numbers, times, dates, clocks, durations, directions };

/// The names that people give the column of one field.
struct Synonyms {
  Field field;
  /// Keys (see key_of) separated by spaces, in ranks separated by "|", the most certain first. The field's
  /// own name ranks above them all.
  std::string_view names;
  Holds holds = Holds::anything;
  /// The names of this many ranks, the field's own being the first, count whatever their cells hold.
  int sure_ranks = 0;
  /// Every column with such a name counts, as in "Card 1" and "Card 2".
  bool several = false;

  /// Returns the key's rank, where 0 is the field's own name.
  std::optional<int> rank_of(std::string_view key) const;
};

/// The fields of one kind of file. A column that could be two fields is taken for the earlier one.
using Vocabulary = std::span<const Synonyms>;
Vocabulary log_vocabulary();
/// The field must be one of a log.
const Synonyms& log_synonyms(Field field);
Vocabulary roster_vocabulary();
Vocabulary timetable_vocabulary();

}  // namespace headcount::files
