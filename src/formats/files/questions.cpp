#include "formats/files/questions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <span>

#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"
#include "formats/files/written_duration.hpp"
#include "formats/files/written_time.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

using namespace std::chrono_literals;
using ColumnList = std::vector<std::size_t>;

enum class Content : std::uint8_t { nothing, numbers, moments, dates, clocks, text };

Content content_of(std::string_view cell) {
  if (whole_number(cell)) return Content::numbers;
  const std::optional<WrittenTime> time = scan_time(cell);
  if (!time) return Content::text;
  return !time->clock ? Content::dates : time->date ? Content::moments : Content::clocks;
}

bool is_range(std::string_view cell) {
  return scan_time(cell).value_or(WrittenTime{}).starts_range && std::ranges::count(cell, '-') == 1;
}

bool is_fraction(std::string_view cell) {
  return cell.find_first_not_of("0123456789.,-") == std::string_view::npos &&
         std::ranges::count_if(cell, [](char c) { return c == '.' || c == ','; }) == 1 && !whole_number(cell);
}

/// In a file with no header, the first row is taken for one until flags say otherwise.
bool has_headings(const Section& section) {
  const Row& header = section.columns.header();
  for (std::size_t column = 0; column < section.width(); ++column) {
    if (scan_time(header[column])) return false;
  }
  return header.size() > 0;
}

std::vector<std::string_view> cells_of(const Section& section, std::size_t column) {
  std::vector<std::string_view> cells = section.sample(column);
  const std::string_view first = section.columns.header()[column];
  if (!has_headings(section) && !is_placeholder(first)) cells.push_back(first);
  return cells;
}

bool mostly(const Section& section, std::size_t column, const auto& holds) {
  const std::vector<std::string_view> cells = cells_of(section, column);
  return 2 * std::ranges::count_if(cells, holds) > std::ssize(cells);
}

/// The columns that no field is made of, and that mostly hold this.
ColumnList spare_columns(const Section& section, Content content) {
  ColumnList found;
  for (std::size_t column = 0; column < section.width(); ++column) {
    if (!section.columns.reads(column) && !section.columns.filters(column) &&
        mostly(section, column, [&](std::string_view cell) { return content_of(cell) == content; }))
      found.push_back(column);
  }
  return found;
}

/// A column's different values in order of appearance, or the first `most` + 1 of them.
std::vector<std::string_view> values_of(const Section& section, std::size_t column, std::size_t most) {
  constexpr std::size_t kMostRows = 2000;
  std::vector<std::string_view> values;
  const std::size_t end = std::min(section.end(), section.first_row + kMostRows);
  const bool header_is_data = section.columns.header().size() > 0 && !has_headings(section);
  for (std::size_t index = section.first_row - (header_is_data ? 1 : 0); index < end && values.size() <= most;
       ++index) {
    const std::string_view cell = (*section.table)[index][column];
    if (!is_placeholder(cell) && std::ranges::count(values, cell) == 0) values.push_back(cell);
  }
  return values;
}

bool numbers_the_rows(const Section& section, std::size_t column) {
  const std::vector<std::string_view> cells = section.sample(column);
  const auto number = [&](std::size_t at) { return whole_number(cells[at]).value_or(-1); };
  for (std::size_t at = 1; at < cells.size(); ++at) {
    if (number(at) < 0 || number(at) - 1 != number(at - 1)) return false;
  }
  return cells.size() > 4;
}

std::string reference_to(const Section& section, std::size_t column) {
  const Row& header = section.columns.header();
  const std::string_view heading = header[column];
  bool usable = has_headings(section) && !key_of(heading).empty() && !column_number(heading) &&
                heading.size() <= kMaxNameBytes && heading.find_first_of("{}") == std::string_view::npos &&
                printable(heading) == heading;
  for (std::size_t other = 0; other < section.width(); ++other)
    usable &= other == column || header[other] != heading;
  return usable ? std::string(heading) : std::to_string(column + 1);
}

Flag template_flag(const Section& section, Field field, std::size_t column, std::string_view suffix) {
  return {"map", fmt::format("{}={{{}}} {}", name_of(field), reference_to(section, column), suffix)};
}

/// A heading that names UTC is a part of each time below it.
Flag time_flag(const Section& section, Field field, std::size_t column) {
  const bool local = mostly(section, column, [](std::string_view cell) {
    const std::optional<WrittenTime> time = scan_time(cell);
    return time && !time->offset;
  });
  const std::string heading = folded(section.columns.header()[column]);
  const std::size_t at = std::min(heading.find("utc"), heading.find("gmt"));
  if (!local || at == std::string::npos) return map_flag(section, field, column);
  const std::string_view rest = std::string_view(heading).substr(at + 3);
  const std::string_view offset = trimmed(rest.substr(0, rest.find_first_not_of(" +-:0123456789")));
  return template_flag(section, field, column, offset.empty() ? "Z" : offset);
}

/// The answers for a column that may hold directions. There are none if it cannot.
Question ask_what_values_mean(const Section& section, const Mapping& mapping, std::size_t column) {
  constexpr std::size_t kMostSpellings = 12;
  const std::vector<std::string_view> values = values_of(section, column, kMostSpellings);
  if (values.empty() || values.size() > kMostSpellings) return {};
  std::vector<Flag> flags;
  if (section.columns.only_column(Field::direction) != column)
    flags.push_back(map_flag(section, Field::direction, column));
  Answer worded{"", flags};
  std::set<Direction> found;
  bool all_worded = true;
  for (const std::string_view value : values) {
    const std::optional<Direction> known = mapping.direction_of(value);
    const std::optional<Direction> direction = known ? known : direction_within(value);
    all_worded &= direction.has_value();
    if (direction) found.insert(*direction);
    if (direction && !known)
      worded.flags.push_back({direction == Direction::in ? "in" : "out", std::string(value)});
  }
  if (all_worded && found.size() == 2) return {worded};
  if (values.size() != 2) return {};
  Question question;
  for (const auto& [in, out] : {std::pair(values[0], values[1]), std::pair(values[1], values[0])}) {
    Answer& answer = question.emplace_back(
        fmt::format("{} in {} is an entry", in_quotes(in), column_name(section, column)), flags);
    answer.flags.insert(answer.flags.end(), {{"in", std::string(in)}, {"out", std::string(out)}});
  }
  return question;
}

Question ask_what_numbers_are(const Section& section, const ColumnList& numbers) {
  const auto crossings = [&](Direction direction, std::size_t column) {
    const bool total = is_running_total(section, column);
    return map_flag(section,
                    direction == Direction::in ? (total ? Field::in_total : Field::in)
                                               : (total ? Field::out_total : Field::out),
                    column);
  };
  Answer worded{"the numbers count entries and exits, as their headings say"};
  Answer entries{numbers.size() == 1 ? column_name(section, numbers[0]) + " counts entries"
                                     : "each column of numbers counts one sensor's entries"};
  for (const std::size_t column : numbers) {
    if (const auto direction = direction_within(section.columns.header()[column]))
      worded.flags.push_back(crossings(*direction, column));
    entries.flags.push_back(crossings(Direction::in, column));
  }
  if (!worded.flags.empty()) return {worded};
  Question question{entries};
  if (numbers.size() == 1) {
    question.push_back({column_name(section, numbers[0]) + " is the number inside",
                        {map_flag(section, Field::count, numbers[0])}});
  } else if (numbers.size() == 2) {
    question.push_back({fmt::format("{} counts entries and {} exits", column_name(section, numbers[0]),
                                    column_name(section, numbers[1])),
                        {crossings(Direction::in, numbers[0]), crossings(Direction::out, numbers[1])}});
  }
  return question;
}

}  // namespace

Flag map_flag(const Section& section, Field field, std::size_t column) {
  return {"map", fmt::format("{}={}", name_of(field), reference_to(section, column))};
}

std::string column_name(const Section& section, std::size_t column) {
  const std::string reference = reference_to(section, column);
  return column_number(reference) ? "column " + reference : in_quotes(reference);
}

bool is_running_total(const Section& section, std::size_t column) {
  constexpr std::int64_t kLeastTotal = 100;
  constexpr std::int64_t kMostInOneRow = 100'000;
  std::vector<std::int64_t> numbers;
  for (const std::string_view cell : section.sample(column)) {
    if (const auto number = whole_number(cell)) numbers.push_back(*number);
  }
  if (numbers.empty()) return false;
  const bool rising = numbers.size() >= 5 && std::ranges::is_sorted(numbers) &&
                      numbers.front() >= kLeastTotal && numbers.front() < numbers.back();
  return rising || std::ranges::max(numbers) > kMostInOneRow;
}

Question ask_for_time(const Section& section) {
  ColumnList times = spare_columns(section, Content::moments);
  const ColumnList dates = spare_columns(section, Content::dates);
  std::vector<Flag> dated;
  if (times.empty()) {
    times = spare_columns(section, Content::clocks);
    if (!times.empty() && !dates.empty()) dated = {map_flag(section, Field::date, dates.front())};
  }
  if (times.empty()) times = dates;
  if (times.empty()) {
    times = spare_columns(section, Content::numbers);
    std::erase_if(times, [&](std::size_t column) {
      return !mostly(section, column,
                     [](std::string_view cell) { return cell.size() > 9 && scan_time(cell); });
    });
  }
  Question question;
  if (times.size() == 1 && mostly(section, times[0], is_range))
    question.push_back(
        {"a row is someone's visit", {{"split", reference_to(section, times[0]) + "={start}-{end}"}}});
  if (times.size() > 1) {
    question.push_back(
        {fmt::format("a row is a visit from {} to {}", column_name(section, times[0]),
                     column_name(section, times[1])),
         {time_flag(section, Field::start, times[0]), time_flag(section, Field::end, times[1])}});
  }
  for (const std::size_t column : std::span(times).first(std::min<std::size_t>(times.size(), 2))) {
    question.push_back({times.size() > 1 ? column_name(section, column) + " is a row's one time" : "",
                        {time_flag(section, Field::timestamp, column)}});
  }
  for (Answer& answer : question) answer.flags.insert(answer.flags.end(), dated.begin(), dated.end());
  return question;
}

Question ask_for_subject(const Section& section) {
  constexpr std::size_t kMostOffered = 2, kEnough = 50;
  const Columns& columns = section.columns;
  ColumnList numbers = spare_columns(section, Content::numbers);
  const auto key = [&](std::size_t column) { return name_key(columns.header()[column]); };
  std::erase_if(numbers, [&](std::size_t column) {
    return numbers_the_rows(section, column) ||
           is_among(key(column),
                    "year month day mdate week weekday hour ano mes jahr monat annee mois 年 月");
  });
  for (const std::size_t column : numbers) {
    if (holds_any(key(column), "occupan headcount inside aforo ocupac belegung 在场 在馆") &&
        !holds_any(key(column), "max percent rate") && !columns.has(Field::direction))
      return {{column_name(section, column) + " is the number inside",
               {map_flag(section, Field::count, column)}}};
  }
  ColumnList people = spare_columns(section, Content::text);
  people.insert(people.end(), numbers.begin(), numbers.end());
  std::vector<std::size_t> varieties(section.width());
  for (const std::size_t column : people) varieties[column] = values_of(section, column, kEnough).size();
  const auto variety = [&](std::size_t column) { return varieties[column]; };
  const auto is_direction = [](std::string_view cell) { return direction_word(cell).has_value(); };
  std::erase_if(people, [&](std::size_t column) {
    return mostly(section, column, is_direction) || mostly(section, column, is_fraction);
  });
  std::ranges::stable_sort(people, std::greater{}, variety);

  // People come at any time, and a sensor reports on the minute.
  const std::optional<std::size_t> time = columns.only_column(Field::timestamp);
  const bool regular = time && mostly(section, *time, [](std::string_view cell) {
                         const std::optional<WrittenTime> read = scan_time(cell);
                         return read && read->clock.value_or(0s) % 5min == 0s;
                       });
  const bool directed = columns.has(Field::direction) || columns.has(Field::start);
  const bool only_numbers = people.size() == numbers.size();
  Question question;
  if (!directed && !numbers.empty() && (regular || only_numbers))
    question = ask_what_numbers_are(section, numbers);
  if (!question.empty() && regular && only_numbers) return question;
  for (std::size_t at = 0; at < std::min(people.size(), kMostOffered); ++at) {
    if (at > 0 && variety(people[at]) <= 2) break;
    question.push_back(
        {column_name(section, people[at]) + " says who", {map_flag(section, Field::person_id, people[at])}});
  }
  if (columns.has(Field::direction)) {
    Answer& crossings = question.emplace_back("each row is a crossing by nobody in particular",
                                              std::vector{Flag{"anonymous"}});
    if (numbers.size() == 1 && only_numbers) {
      crossings.when = column_name(section, numbers[0]) + " is the number who crossed";
      crossings.flags.push_back(map_flag(section, Field::people, numbers[0]));
    }
  }
  if (people.empty()) {
    if (!directed) question.push_back({"each row is one entry", {{"anonymous"}, {"set", "direction=in"}}});
    question.push_back({"all rows are one person's", {{"set", "person_id=NAME"}}});
  }
  return question;
}

Question ask_for_direction(const Section& section, const Mapping& mapping, bool anonymous) {
  const Columns& columns = section.columns;
  Question question;
  const std::optional<std::size_t> own = columns.only_column(Field::direction);
  for (std::size_t column = 0; column < section.width(); ++column) {
    const bool spare = !columns.reads(column) || columns.only_column(Field::device_id) == column;
    if (own ? column != own : !spare) continue;
    Question found = ask_what_values_mean(section, mapping, column);
    if (found.size() == 1 || (own && !found.empty())) return found;
    // Two names are more often two doors, departments or people than the two directions.
    const bool coded = mostly(section, column, [](std::string_view cell) { return cell.size() <= 2; });
    if (question.empty() && coded && !columns.reads(column)) question = std::move(found);
  }
  if (own && values_of(section, *own, 1).size() > 1) return {};
  for (std::size_t column = 0; column < section.width() && !anonymous; ++column) {
    const auto is_duration = [](std::string_view cell) {
      return !whole_number(cell) && !is_fraction(cell) && scan_duration(cell, 1s);
    };
    if (columns.reads(column)) continue;
    const std::string_view heading = columns.header()[column];
    const bool named = log_synonyms(Field::duration).rank_of(name_key(heading)) || unit_in(heading);
    if (named || mostly(section, column, is_duration)) {
      question.push_back({column_name(section, column) + " is how long the visit lasted",
                          {map_flag(section, Field::duration, column)}});
      if (!unit_in(heading) && !mostly(section, column, is_duration)) {
        question.pop_back();
        std::ranges::move(ask_for_unit(section, column), std::back_inserter(question));
      }
    } else if (mostly(section, column,
                      [](std::string_view cell) { return content_of(cell) == Content::moments; })) {
      question.push_back({column_name(section, column) + " is when the visit ended",
                          {time_flag(section, Field::end, column)}});
    }
  }
  if (const auto time = columns.only_column(Field::timestamp); time && !anonymous) {
    if (mostly(section, *time, is_range))
      return {{"", {{"split", reference_to(section, *time) + "={start}-{end}"}}}};
  }
  if (!anonymous) question.push_back({"people punch in and out in turn", {{"alternate"}}});
  question.push_back({"every row is an entry", {{"set", "direction=in"}}});
  return question;
}

Question ask_for_date(const Section& section) {
  if (const ColumnList dates = spare_columns(section, Content::dates); !dates.empty())
    return {{column_name(section, dates.front()) + " is the day",
             {map_flag(section, Field::date, dates.front())}}};
  for (std::size_t column = 0; column < section.width(); ++column) {
    // One date for all rows would be wrong beside a column of dates that cannot be read.
    const bool named =
        log_synonyms(Field::date).rank_of(name_key(section.columns.header()[column])).has_value();
    if (named && values_of(section, column, 1).size() > 1) return {};
  }
  return {{"you put the day in place of YYYY-MM-DD", {{"set", std::string(kDateToFillIn)}}}};
}

Question ask_for_unit(const Section& section, std::size_t column) {
  const std::string name = column_name(section, column);
  const auto in = [&](std::string_view unit) {
    return template_flag(section, Field::duration, column, unit);
  };
  if (mostly(section, column, [](std::string_view cell) { return std::ranges::count(cell, ':') == 1; }))
    return {{name + " is hours and minutes", {in("h")}}, {name + " is minutes and seconds", {in("min")}}};
  return {{name + " is seconds", {map_flag(section, Field::duration, column)}},
          {name + " is minutes", {in("min")}}};
}

}  // namespace headcount::files
