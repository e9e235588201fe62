#include "formats/files/log_columns.hpp"

#include <algorithm>

#include "formats/files/limits.hpp"
#include "formats/files/log_checks.hpp"
#include "formats/files/persons.hpp"
#include "formats/files/questions.hpp"
#include "formats/files/words.hpp"
#include "formats/files/written_time.hpp"

namespace headcount::files {
namespace {

using enum Field;
using Fields = std::initializer_list<Field>;

constexpr Fields kPerson = {person_id, card_id};
constexpr Fields kSensor = {in, out, in_total, out_total, count, present};
constexpr Fields kVisit = {start, end};

bool has_any(const Columns& columns, Fields fields) {
  return std::ranges::any_of(fields, [&](Field field) { return columns.has(field); });
}
bool given_any(const Columns& columns, Fields fields) {
  return std::ranges::any_of(fields, [&](Field field) { return columns.given(field); });
}
bool found_by_name(const Columns& columns, Field field) {
  return columns.has(field) && !columns.given(field);
}
std::string_view title_of(const Columns& columns, Field field) {
  return columns.header()[columns.column_of(field)];
}

tl::unexpected<Problem> missing(std::string message) { return refuse("no_header", std::move(message)); }

/// What flags say the rows are overrules what other columns are called.
void follow_flags(Columns& columns, LogKind kind) {
  if (kind.anonymous || given_any(columns, kSensor)) columns.drop({person_id, card_id, start, end});
  if (given_any(columns, kSensor)) columns.drop({direction, count, present});
  if (given_any(columns, {in, out, count})) columns.drop({in_total, out_total});
  if (given_any(columns, {in_total, out_total, count})) columns.drop({in, out});
  if (given_any(columns, {person_id, card_id, start}) || kind.alternate) columns.drop(kSensor);
  if (given_any(columns, kPerson)) columns.drop(kPerson);
  // The one time of a row with a duration is its start, and so is the first of a row with an end.
  if (given_any(columns, {duration, end}) && !columns.given(start) && columns.has(timestamp) &&
      (columns.given(timestamp) || !columns.has(start)))
    columns.move(timestamp, start);
  if (columns.given(duration)) columns.drop({end});
  if (given_any(columns, {start, end, duration})) columns.drop({timestamp, direction});
  const bool passes = given_any(columns, {timestamp, direction}) || kind.alternate;
  if (passes && columns.has(end)) columns.drop(kVisit);
  if (passes) columns.drop({duration});
  if (kind.alternate) columns.drop({direction});
  if (kind.anonymous && columns.has(direction)) {
    columns.drop(kSensor);
  } else {
    columns.drop({people});
  }
}

Result<void> settle_time(Section& section) {
  Columns& columns = section.columns;
  const bool ends = columns.has(end) || columns.has(duration);
  const bool passes = columns.has(direction) && columns.has(timestamp);
  if (columns.given(start) ||
      (columns.has(start) && ends && !passes && (has_any(columns, kPerson) || !has_any(columns, kSensor)))) {
    if (columns.has(end)) columns.drop({duration});
    columns.drop({timestamp, direction, expires_at, ttl, session_id, seq, event_id});
    columns.drop(kSensor);
    return {};
  }
  columns.drop({duration});
  if (given_any(columns, {end, duration}))
    return missing("no column gives the start of a visit; add --map start=COLUMN");
  // A file of arrivals alone heads its times "Check In".
  if (!columns.has(timestamp) && columns.has(start) && !columns.has(end) && !has_any(columns, kSensor))
    columns.assign(timestamp, columns.column_of(start));
  columns.drop(kVisit);
  if (columns.has(timestamp)) return {};
  if (!found_by_name(columns, date)) {
    return missing(
        "no column gives the time; add --map timestamp=COLUMN, or for visits --map start=COLUMN "
        "--map end=COLUMN");
  }
  columns.assign(timestamp, columns.column_of(date));
  columns.drop({date});
  return {};
}

Result<void> settle_kind(Section& section, const LogRules& rules, LazyQuestion& question) {
  Columns& columns = section.columns;
  const LogKind kind = rules.kind;
  const bool devices_direct =
      columns.has(device_id) && std::ranges::any_of(rules.settings.devices, [](const auto& one) {
        return one.second.direction.has_value();
      });
  const bool directed =
      columns.has(direction) || columns.has(start) || kind.alternate || kind.punches || devices_direct;
  if (!directed && has_any(columns, kSensor)) columns.drop(kPerson);
  // A phone punches wherever it is, so each punch has an address of its own.
  if (kind.alternate && found_by_name(columns, zone_id) &&
      is_among(name_key(title_of(columns, zone_id)), "打卡地点 考勤地点"))
    columns.drop({zone_id});
  const auto ask_direction = [&] {
    question = [section, &rules] { return ask_for_direction(section, rules.mapping, rules.kind.anonymous); };
  };
  if (has_any(columns, kPerson)) {
    if (directed) return {};
    ask_direction();
    return missing(
        "no column gives the direction; add --map direction=COLUMN (with --in VALUE --out VALUE if "
        "it holds codes), or --set direction=in for a reader that sees only entries, or --alternate "
        "for a time clock");
  }
  if (!columns.has(start) && !kind.alternate &&
      (columns.has(direction) ? kind.anonymous : has_any(columns, kSensor))) {
    return {};
  }
  if (kind.anonymous) {
    ask_direction();
    return missing("no column gives the direction; add --map direction=COLUMN or --set direction=in");
  }
  question = [section] { return ask_for_subject(section); };
  return missing(
      columns.has(direction) || columns.has(start) || kind.alternate
          ? "no column says who passed; add --map person_id=COLUMN" +
                std::string(columns.has(direction) ? ", or --anonymous if each row is one crossing" : "")
          : "no column says who passed, or how many; add --map person_id=COLUMN, or --map in=COLUMN or --map "
            "count=COLUMN for a sensor's numbers");
}

/// A time clock whose keys nobody presses gives nearly every punch the same direction.
void drop_direction_unless_used(Section& section, const Mapping& mapping) {
  if (!found_by_name(section.columns, direction)) return;
  const std::size_t column = section.columns.column_of(direction);
  constexpr std::size_t kMostRows = 100'000;
  std::size_t entries = 0, exits = 0;
  for (std::size_t index = section.first_row; index < std::min(section.end(), section.first_row + kMostRows);
       ++index) {
    const std::optional<Direction> said = mapping.direction_of((*section.table)[index][column]);
    entries += said == Direction::in ? 1 : 0;
    exits += said == Direction::out ? 1 : 0;
  }
  if (4 * std::min(entries, exits) <= std::max(entries, exits)) section.columns.drop({direction});
}

}  // namespace

Result<void> settle_log_columns(Section& section, const LogRules& rules, LazyQuestion& question) {
  question = nullptr;
  Columns& columns = section.columns;
  if (columns.has(voided)) columns.read_literally();
  // Most rows that are tried as a header name no time.
  if (has_any(columns, {timestamp, date, start}))
    choose_person_columns(section, *std::ranges::find(rules.vocabulary, person_id, &Synonyms::field));
  follow_flags(columns, rules.kind);
  if (Result<void> timed = settle_time(section); !timed) {
    question = [section] { return ask_for_time(section); };
    return timed;
  }
  if (rules.kind.punches) drop_direction_unless_used(section, rules.mapping);
  if (Result<void> kind = settle_kind(section, rules, question); !kind) return kind;
  if (!has_any(columns, kPerson)) section.stand_ins.clear();
  std::optional<Doubt> doubt = first_doubt(section, rules.settings);
  if (!doubt) return {};
  question = [asked = std::move(doubt->question)] { return asked; };
  return refuse(std::move(doubt->problem));
}

bool has_time_digits(const Values& values) {
  constexpr int kLeastDigits = 3;  // As in 8:00.
  int digits = 0;
  for (const char c : values[values[start].empty() ? timestamp : start]) {
    if (is_digit(c) && ++digits == kLeastDigits) return true;
  }
  return false;
}

Result<Section> first_log_section(const Table& table, const Mapping& mapping, const HeaderFinder& finder) {
  const Result<Columns> numbered = Columns::of(mapping, Row{});
  if (numbered && given_any(*numbered, {timestamp, start}) && table.format() != Table::Format::json) {
    Values values;
    for (std::size_t index = 0; index < std::min(table.size(), kMaxRowsAboveHeader + 2); ++index) {
      const Row row = table[index];
      const bool split = numbered->read(row, values).has_value();
      // A title may have a year in it, but has few cells.
      const bool wide = split && row.filled() >= std::max<std::size_t>(numbered->width(), 2);
      if (!(wide && has_time_digits(values)) && !scan_time(values[numbered->has(start) ? start : timestamp]))
        continue;
      const bool headed = index > 0 && table[index - 1].size() >= numbered->width();
      return finder.section_at(table, headed ? table[index - 1] : Row{}, index);
    }
  }
  return finder.first_section(table);
}

}  // namespace headcount::files
