#include "formats/files/wide_sheet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/files/day_headings.hpp"
#include "formats/files/header.hpp"
#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

using Cells = std::vector<std::string_view>;
using Made = Result<std::optional<Unpivoted>>;

std::size_t header_rows(const Table& table) {
  return table.format() == Table::Format::json ? 0 : std::min(table.size(), kMaxRowsAboveHeader + 1);
}

Cells cells_in(const Row& row, std::size_t end) {
  Cells cells(end);
  for (std::size_t column = 0; column < end; ++column) cells[column] = row[column];
  return cells;
}

bool names_field(std::string_view heading, Field field) {
  return log_synonyms(field).rank_of(name_key(heading)).has_value();
}

class TableMaker {
 public:
  explicit TableMaker(const Table& wide)
      : made_{Table(Table::Format::sheet, wide.sheet())}, most_bytes_(table_limit(wide.bytes())) {}

  void add(const Cells& left, const Cells& right, std::uint32_t line) {
    if (is_full()) return;
    for (const Cells* cells : {&left, &right}) {
      for (const std::string_view cell : *cells) made_.table.add_cell(cell);
    }
    made_.table.end_row(line);
  }
  void mark_as_punches() { made_.punches = true; }

  Made take() {
    if (is_full())
      return refuse("too_large",
                    fmt::format("its days make more than {} MiB of rows; split it", most_bytes_ >> 20));
    return made_.table.size() > 1 ? std::optional(std::move(made_)) : std::nullopt;
  }

 private:
  bool is_full() const { return made_.table.bytes() > most_bytes_; }

  Unpivoted made_;
  std::size_t most_bytes_;
};

/// The headings before the days, which may be spread over two rows.
Cells left_headings(const Table& table, std::size_t header, std::size_t end) {
  Cells headings = cells_in(table[header], end);
  for (std::size_t column = 0; column < end && header > 0; ++column) {
    if (headings[column].empty()) headings[column] = table[header - 1][column];
  }
  return headings;
}

/// A heading such as "In", "In 2" or "14/03/2026 In".
struct Half {
  std::string name;
  std::string_view day;
};

std::optional<Half> half_named(std::string_view heading, Field field) {
  if (heading.size() > kMaxNameBytes) return std::nullopt;
  const std::size_t first = heading.find(' '), last = heading.rfind(' ');
  for (const std::size_t space : {first, last}) {
    if (space == std::string_view::npos) continue;
    const std::string_view before = heading.substr(0, space), after = heading.substr(space + 1);
    if (is_day_heading(before) && names_field(after, field)) return Half{name_key(after), before};
    if (is_day_heading(after) && names_field(before, field)) return Half{name_key(before), after};
  }
  std::string key = name_key(heading);
  std::erase_if(key, is_digit);
  return log_synonyms(field).rank_of(key) ? std::optional(Half{key}) : std::nullopt;
}

struct Pair {
  std::size_t column;
  Half start, end;
};

/// Returns the pairs of the row that have the same names, if it has several.
std::vector<Pair> pairs_in(const Row& row) {
  std::vector<Pair> pairs;
  for (std::size_t column = 0; column + 1 < row.size(); ++column) {
    const std::optional<Half> start =
        row[column].size() > 1 ? half_named(row[column], Field::start) : std::nullopt;
    const std::optional<Half> end = start ? half_named(row[column + 1], Field::end) : std::nullopt;
    if (end) pairs.push_back({column, *start, *end});
    if (pairs.empty() && column == kMaxNamedColumns) break;
  }
  const std::string name = pairs.empty() ? "" : pairs.back().start.name;
  std::erase_if(pairs, [&](const Pair& pair) { return pair.start.name != name; });
  return pairs.size() > 1 ? pairs : std::vector<Pair>{};
}

/// Whether the cells of these columns are times that rise within one day, on most rows that have them all.
bool times_rise(const Table& table, std::size_t header, std::size_t first, std::size_t last) {
  constexpr std::size_t kRowsTried = 50;
  constexpr std::chrono::hours kDay{24};
  std::size_t whole = 0, rising = 0;
  for (std::size_t index = header + 1; index < std::min(table.size(), header + kRowsTried); ++index) {
    std::vector<Duration> clocks;
    for (std::size_t column = first; column <= last; ++column) {
      std::optional<Duration> clock = scan_time(table[index][column]).value_or(WrittenTime{}).clock;
      if (!clock) break;
      while (!clocks.empty() && *clock < clocks.back()) *clock += kDay;
      clocks.push_back(*clock);
    }
    if (clocks.size() != last - first + 1) continue;
    ++whole;
    rising += clocks.back() - clocks.front() < kDay * 3 / 4 ? 1 : 0;
  }
  return 2 * rising > whole;
}

/// Returns the pairs of a day with breaks, such as "In", "Lunch", "Back", "Out".
std::vector<Pair> pairs_around_breaks(const Table& table, std::size_t header) {
  constexpr std::size_t kMostColumns = 8;
  const Row row = table[header];
  const auto says = [&](std::size_t column, Field field, Direction direction) {
    return row[column].size() <= kMaxNameBytes &&
           (names_field(row[column], field) || direction_within(row[column]) == direction);
  };
  for (std::size_t first = 0; first + 3 < std::min(row.size(), kMaxNamedColumns); ++first) {
    if (row[first].empty() || is_digit(row[first].front()) || !says(first, Field::start, Direction::in))
      continue;
    for (std::size_t columns = kMostColumns; columns > 2; columns -= 2) {
      const std::size_t last = first + columns - 1;
      if (!says(last, Field::end, Direction::out) || !times_rise(table, header, first, last)) continue;
      std::vector<Pair> pairs;
      for (std::size_t column = first; column < last; column += 2) pairs.push_back({column});
      return pairs;
    }
  }
  return {};
}

/// The times in a cell such as "08:50 18:05", "08:5018:05" or "9:00 am - 5:00 pm", each as written.
Cells clocks_in(std::string_view cell) {
  Cells clocks;
  const auto digit = [&](std::size_t at) { return at < cell.size() && is_digit(cell[at]); };
  for (std::size_t from = 0, colon = 0; (colon = cell.find(':', from)) != std::string_view::npos;) {
    std::size_t start = colon, end = colon + 1;
    while (start > from && colon - start < 2 && digit(start - 1)) --start;
    if (start < colon && digit(colon + 1) && digit(colon + 2)) {
      end = colon + 3;
      if (cell.substr(end).starts_with(':') && digit(end + 1) && digit(end + 2)) end += 3;
      const std::size_t letters = end + (cell.substr(end).starts_with(' ') ? 1 : 0);
      if (is_among(cell.substr(letters, 2), "am pm AM PM")) end = letters + 2;
      clocks.push_back(cell.substr(start, end - start));
    }
    from = end;
  }
  return clocks;
}

/// Returns the date after one that dates_of has written in full.
std::string day_after(const std::string& date) {
  const std::optional<WrittenTime> time = scan_time(date);
  if (!time || !time->date || time->date->form != WrittenDate::Form::settled) return date;
  const std::optional<std::chrono::local_days> day = time->date->read_as(DateOrder::ymd);
  if (!day) return date;
  return date_text(*day + std::chrono::days{1});
}

void add_punches_in(std::string_view cell, std::string date, const Cells& who, std::uint32_t line,
                    TableMaker& maker) {
  const Cells clocks = clocks_in(cell);
  if (const auto whole = scan_time(cell); whole && whole->date && whole->clock)
    return maker.add(who, {date, cell}, line);
  if (clocks.size() > 1) maker.mark_as_punches();
  std::optional<Duration> before;
  bool next_day = false;
  for (const std::string_view clock : clocks) {
    const std::optional<Duration> time = scan_time(clock).value_or(WrittenTime{}).clock;
    const bool says_so = trimmed(cell.substr(0, clock.data() - cell.data())).ends_with("次日");
    if ((says_so || (time && time < before)) && !std::exchange(next_day, true)) date = day_after(date);
    before = time;
    maker.add(who, {date, clock}, line);
  }
}

/// Reads a row such as "ID:", "7", "Name:", "Ann". Returns its id and name, or nothing for another row.
std::optional<Cells> person_in(const Row& row) {
  Cells who(2);
  bool found = false;
  for (std::size_t column = 0; column < std::min(row.size(), kMaxNamedColumns); ++column) {
    const auto is_label = [](std::string_view cell) { return cell.ends_with(':') || cell.ends_with("："); };
    if (!is_label(row[column])) continue;
    const std::string key = name_key(row[column]);
    const bool is_name = is_among(key, "name 姓名 nombre nome nom");
    if (!is_name && key != "no" && !log_synonyms(Field::person_id).rank_of(key)) continue;
    std::size_t next = column + 1;
    while (next < row.size() && row[next].empty()) ++next;
    if (!is_label(row[next])) who[is_name ? 1 : 0] = row[next];
    found = true;
  }
  return found ? std::optional(who) : std::nullopt;
}

bool is_row_of_days(const Row& row) {
  std::size_t days = 0;
  std::int64_t before = 0;
  for (std::size_t column = 0; column < std::min(row.size(), kMaxNamedColumns); ++column) {
    if (!is_day_heading(row[column])) continue;
    const std::optional<std::int64_t> number = whole_number(row[column]);
    // Days rise, but for the turn of the month.
    if (number && days > 0 && *number <= before && (before < 25 || *number > 7)) return false;
    before = number.value_or(0);
    ++days;
  }
  return days > 1 && clocks_in(row[row.filled() - 1]).size() < 2;
}

}  // namespace

Made unpivot_pairs(const Table& table, const DayHints& hints) {
  std::vector<Pair> pairs;
  std::size_t header = 0;
  for (; header < header_rows(table); ++header) {
    pairs = pairs_in(table[header]);
    if (pairs.empty()) pairs = pairs_around_breaks(table, header);
    if (!pairs.empty()) break;
  }
  if (pairs.empty() || header + 1 == table.size()) return std::nullopt;
  const Cells headings = left_headings(table, header, pairs.front().column);

  bool dated = std::ranges::any_of(
      headings, [](std::string_view heading) { return names_field(heading, Field::date); });
  const bool has_date_column = dated;
  bool numbers = false;
  for (std::size_t index = header + 1; index < std::min(table.size(), header + kMaxRowsAboveHeader);
       ++index) {
    const std::string_view cell = table[index][pairs.front().column];
    const std::optional<WrittenTime> time = scan_time(cell);
    dated |= time && time->date && time->clock;
    numbers |= !time && whole_number(cell);
  }
  Cells days;
  for (const Pair& pair : pairs) {
    // A day that spans several pairs is written above the first.
    std::string_view day =
        pair.start.day.empty() && header > 0 ? table[header - 1][pair.column] : pair.start.day;
    if (day.empty() && !days.empty()) day = days.back();
    days.push_back(day);
  }
  // Pairs of numbers that are not for days are for sensors.
  if (numbers && (dated || !std::ranges::all_of(days, is_day_heading) || !pairs.front().start.day.empty()))
    return std::nullopt;
  Result<std::vector<std::string>> dates = std::vector<std::string>(pairs.size());
  if (!dated) dates = dates_of(days, table, header, hints);
  if (!dates) return refuse(dates.error());
  const bool adds_date = std::ranges::any_of(*dates, [](const std::string& date) { return !date.empty(); });

  TableMaker maker(table);
  maker.add(headings, {numbers ? "in" : "start", numbers ? "out" : "end", adds_date ? "date" : ""},
            table[header].line());
  for (std::size_t index = header + 1; index < table.size(); ++index) {
    const Row row = table[index];
    if (row.same_cells(table[header]) || (header > 0 && row.same_cells(table[header - 1]))) continue;
    const Cells left = cells_in(row, headings.size());
    for (std::size_t at = 0; at < pairs.size() && pairs[at].column < row.size(); ++at) {
      const auto has_time = [](std::string_view cell) {
        return !is_placeholder(cell) && std::ranges::any_of(cell, is_digit);
      };
      const std::string_view start = row[pairs[at].column];
      std::string_view end = row[pairs[at].column + 1];
      // A day with no break has only its first start and its last end.
      while (has_time(start) && !has_time(end) && at + 1 < pairs.size() &&
             (adds_date ? (*dates)[at] == (*dates)[at + 1] : has_date_column || days[at] == days[at + 1]) &&
             !has_time(row[pairs[at + 1].column]))
        end = row[pairs[++at].column + 1];
      if (has_time(start) || has_time(end)) maker.add(left, {start, end, (*dates)[at]}, row.line());
    }
  }
  return maker.take();
}

Made unpivot_days(const Table& table, const DayHints& hints) {
  std::size_t header = 0;
  while (header < header_rows(table) && !is_row_of_days(table[header])) ++header;
  if (header >= header_rows(table)) return std::nullopt;
  const Cells days = cells_in(table[header], table[header].filled());
  const bool in_blocks = header + 1 < table.size() &&
                         (person_in(table[header + 1]) || (header > 0 && person_in(table[header - 1])));
  const auto names_person = [](std::string_view heading) {
    return names_field(heading, Field::person_id) || names_field(heading, Field::card_id);
  };
  const auto is_known = [&](std::string_view heading) {
    return names_person(heading) || names_field(heading, Field::timestamp) || name_key(heading) == "hour";
  };
  const Cells all = left_headings(table, header, days.size());
  if (!in_blocks && std::ranges::none_of(all, is_known)) return std::nullopt;
  const Result<std::vector<std::string>> dates = dates_of(days, table, header, hints);
  if (!dates) return refuse(dates.error());
  const auto left =
      static_cast<std::size_t>(std::ranges::find_if_not(*dates, &std::string::empty) - dates->begin());
  // Of the columns after the days, most are sums.
  const auto kept_of = [&](const auto& row) {
    Cells kept;
    for (std::size_t column = 0; column < std::min(all.size(), kMaxNamedColumns); ++column) {
      if (column < left || ((*dates)[column].empty() && names_person(all[column])))
        kept.push_back(row[column]);
    }
    return kept;
  };

  const Cells headings = in_blocks ? Cells{"User ID", "Name"} : kept_of(all);
  const bool numbers = std::ranges::none_of(headings, names_person);
  TableMaker maker(table);
  maker.add(headings, {"date", numbers ? "Value" : "timestamp"}, table[header].line());
  Cells who(2);
  for (std::size_t index = in_blocks && header > 0 ? header - 1 : header; index < table.size(); ++index) {
    const Row row = table[index];
    const std::optional<Cells> person = in_blocks ? person_in(row) : std::nullopt;
    if (person || !in_blocks) who = person ? *person : kept_of(row);
    if (person || index <= header || row.same_cells(table[header])) continue;
    for (std::size_t column = left; column < std::min(row.size(), dates->size()); ++column) {
      if ((*dates)[column].empty() || row[column].empty()) continue;
      numbers ? maker.add(who, {(*dates)[column], row[column]}, row.line())
              : add_punches_in(row[column], (*dates)[column], who, row.line(), maker);
    }
  }
  return maker.take();
}

}  // namespace headcount::files
