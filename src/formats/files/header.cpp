#include "formats/files/header.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/files/lesson_cells.hpp"
#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"
#include "formats/files/written_duration.hpp"
#include "formats/files/written_time.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

constexpr std::size_t kSampleRows = 1000;
constexpr std::size_t kSampleCells = 50;

std::string list_cells(const Row& row) {
  constexpr std::size_t kMostListed = 20;
  std::string list;
  for (std::size_t column = 0; column < std::min(row.filled(), kMostListed); ++column) {
    list += (column == 0 ? "" : ", ") + in_quotes(row[column]);
  }
  return row.filled() > kMostListed ? list + ", ..." : list;
}

std::size_t rows_to_search(const Table& table) {
  return std::min(table.size(), table.format() == Table::Format::json ? 1 : kMaxRowsAboveHeader + 1);
}

/// Whether the cells that are read lie under their headings, though the row has more. A cell that was split
/// in two would have pushed the last of them out of its column.
bool is_in_place(const Section& section, const Row& row) {
  const auto last = section.columns.last_read();
  if (!last) return false;
  const auto [column, field] = *last;
  if (field == Field::direction) return direction_word(row[column]) && !direction_word(row[column + 1]);
  if (field != Field::timestamp && field != Field::start && field != Field::end) return false;
  const std::optional<WrittenTime> time = scan_time(row[column]);
  return time && time->clock && !is_among(key_of(row[column + 1]), "am pm") &&
         (column + 1 < section.columns.header().size() || !scan_time(row[column + 1]));
}

std::vector<std::string> headings_in(const Row& row) {
  std::vector<std::string> headings;
  for (std::size_t column = 0; column < std::min(row.filled(), kMaxNamedColumns); ++column)
    headings.emplace_back(row[column].size() > kMaxNameBytes ? "" : row[column]);
  return headings;
}

}  // namespace

std::string name_key(std::string_view cell) {
  if (cell.size() > kMaxNameBytes) return {};
  const std::string name = folded(cell);
  const std::size_t remark = name.find_first_of("([");
  // "Time (UTC)" is not the site's time, so it must not pass for "Time".
  const bool names_zone = name.find("utc") != std::string::npos || name.find("gmt") != std::string::npos;
  return plain_key(remark == 0 || names_zone ? name : name.substr(0, remark));
}

std::size_t Section::width() const {
  const std::size_t first = first_row < end() ? (*table)[first_row].size() : 0;
  return std::min(columns.header().size() > 0 ? columns.header().size() : first, kMaxNamedColumns);
}

std::vector<std::string_view> Section::sample(std::size_t column) const {
  std::vector<std::string_view> cells;
  const std::size_t last = std::min(end(), first_row + kSampleRows);
  for (std::size_t index = first_row; index < last && cells.size() < kSampleCells; ++index) {
    if (const std::string_view cell = (*table)[index][column]; !is_placeholder(cell)) cells.push_back(cell);
  }
  return cells;
}

Result<void> Section::check_shape(const Row& row) const {
  if (row.size() == 0) return refuse("bad_row", table->fault_of(row));
  const std::size_t width = columns.header().size();
  if (table->format() != Table::Format::text || width == 0 || row.size() <= width ||
      columns.width() > width || row.filled() <= width || is_in_place(*this, row)) {
    return {};
  }
  return refuse("bad_row",
                fmt::format("the row has {} cells and the header {}; a cell with a separator in it "
                            "needs quotes",
                            row.filled(), width));
}

std::string Section::place_of(const Row& row) const {
  const std::string sheet =
      table->sheet().empty() ? "" : fmt::format("sheet {}, ", in_quotes(table->sheet()));
  return sheet + row_name(row.line(), table->item_lines());
}

Result<void> Section::each_row(const std::function<Result<void>(const Row&, const Values&)>& visit) const {
  Values values;
  for (std::size_t index = first_row; index < table->size(); ++index) {
    const Row row = (*table)[index];
    bool title = false;
    for (std::size_t above = 0; above < first_row; ++above) title |= (*table)[above].same_cells(row);
    if (title && row.size() > 0) continue;
    Result<void> done = check_shape(row).and_then([&] { return columns.read(row, values); }).and_then([&] {
      return visit(row, values);
    });
    if (done) continue;
    // The order of the dates is a question about the whole file.
    if (done.error().code == "ambiguous") return done;
    return refuse(done.error().code, fmt::format("{}: {}", place_of(row), done.error().message));
  }
  return {};
}

std::vector<std::string> Section::headings() const { return headings_in(columns.header()); }

std::string Section::describe(Vocabulary vocabulary) const {
  std::string text;
  for (const Synonyms& synonyms : vocabulary) {
    if (!columns.has(synonyms.field) || columns.given(synonyms.field)) continue;
    const std::string_view name = columns.header()[columns.column_of(synonyms.field)];
    if (name == name_of(synonyms.field) || name.empty()) continue;
    text += fmt::format("{}{} as {}", text.empty() ? "" : ", ", in_quotes(name), name_of(synonyms.field));
  }
  return text;
}

Problem rivalry(const Section& section, Field field, std::size_t other) {
  const Row& header = section.columns.header();
  const std::size_t one = section.columns.column_of(field);
  return {"ambiguous",
          fmt::format("both {0} (column {1}) and {2} (column {3}) could be {4}; choose with "
                      "--map {4}={1} or --map {4}={3}",
                      in_quotes(header[one]), one + 1, in_quotes(header[other]), other + 1, name_of(field))};
}

HeaderFinder::HeaderFinder(const Mapping& mapping, Vocabulary vocabulary, Settle settle)
    : mapping_(mapping), vocabulary_(vocabulary), settle_(std::move(settle)) {
  for (const std::string_view column : mapping.columns()) {
    if (!column_number(column)) mapped_keys_.push_back(name_key(column));
  }
}

bool HeaderFinder::knows(std::string_view cell) const {
  const std::string key = name_key(cell);
  const auto has_it = [&](const Synonyms& synonyms) { return synonyms.rank_of(key).has_value(); };
  return !key.empty() &&
         (std::ranges::count(mapped_keys_, key) > 0 || std::ranges::any_of(vocabulary_, has_it));
}

std::size_t HeaderFinder::names_in(const Row& row) const {
  std::size_t names = 0;
  for (std::size_t column = 0; column < std::min(row.size(), kMaxNamedColumns); ++column) {
    names += knows(row[column]) && !direction_word(row[column]) ? 1 : 0;
  }
  return names;
}

bool HeaderFinder::fits(std::string_view cell, Holds holds) const {
  if (holds == Holds::numbers) return whole_number(cell).has_value();
  if (holds == Holds::times) return scan_time(cell).has_value();
  if (holds == Holds::durations) return scan_duration(cell, std::chrono::minutes{1}).has_value();
  if (holds == Holds::clocks) return is_lesson_time(cell);
  if (holds == Holds::dates) {
    const std::optional<WrittenTime> time = scan_time(cell);
    return time && time->date && time->clock.value_or(Duration::zero()) == Duration::zero();
  }
  return holds == Holds::anything || mapping_.direction_of(cell).has_value();
}

std::vector<std::size_t> HeaderFinder::candidates(const Section& section, const Synonyms& synonyms,
                                                  const std::vector<std::string>& keys) const {
  std::vector<std::size_t> best;
  std::pair<bool, int> best_merit;
  for (std::size_t column = 0; column < keys.size(); ++column) {
    const std::optional<int> rank = synonyms.rank_of(keys[column]);
    if (!rank) continue;
    // One column may well be the place and the device, but no other two things.
    const bool shares =
        *rank == 0 && (synonyms.field == Field::zone_id || synonyms.field == Field::device_id);
    if (section.columns.gives(column) && !shares) continue;
    std::vector<std::string_view> cells = section.sample(column);
    std::erase_if(cells, [&](std::string_view cell) { return value_in(cell, synonyms.field).empty(); });
    const bool fit =
        std::ranges::any_of(cells, [&](std::string_view cell) { return fits(cell, synonyms.holds); });
    const bool holds_times =
        synonyms.holds == Holds::numbers &&
        std::ranges::any_of(cells, [&](std::string_view cell) { return fits(cell, Holds::times); });
    if (!fit && !cells.empty() && (*rank >= synonyms.sure_ranks || holds_times)) continue;
    // The field's own name stands even over an empty column, which may fill further down.
    const std::pair merit(fit || (*rank == 0 && cells.empty()), -*rank);
    if (best.empty() || (merit > best_merit && !synonyms.several)) {
      best = {column};
      best_merit = merit;
    } else if (merit == best_merit || synonyms.several) {
      best.push_back(column);
    }
  }
  return best;
}

Result<Section> HeaderFinder::section_at(const Table& table, Row header, std::size_t first_row,
                                         std::size_t end_row) const {
  Result<Columns> given = Columns::of(mapping_, header);
  if (!given) return refuse(given.error());
  Section section{&table, first_row, *std::move(given), end_row};
  Columns& columns = section.columns;

  std::vector<std::string> keys;
  for (std::size_t column = 0; column < std::min(header.size(), kMaxNamedColumns); ++column) {
    keys.push_back(name_key(header[column]));
  }
  for (const Synonyms& synonyms : vocabulary_) {
    if (columns.given(synonyms.field)) continue;
    for (const std::size_t column : candidates(section, synonyms, keys)) {
      if (columns.has(synonyms.field) && !synonyms.several) {
        section.rivals.emplace_back(synonyms.field, column);
      } else {
        columns.assign(synonyms.field, column);
      }
    }
  }
  if (auto settled = settle_(section); !settled) return refuse(settled.error());
  for (const auto& [field, other] : section.rivals) {
    if (columns.has(field)) return refuse(rivalry(section, field, other));
  }
  return section;
}

std::size_t HeaderFinder::likeliest_header(const Table& table) const {
  std::size_t best = 0;
  std::pair<std::size_t, std::size_t> best_merit;
  for (std::size_t index = 0; index < rows_to_search(table); ++index) {
    if (const std::pair merit(names_in(table[index]), table[index].filled()); merit > best_merit) {
      best_merit = merit;
      best = index;
    }
  }
  return best;
}

Result<Section> HeaderFinder::first_section(const Table& table) const {
  for (std::size_t index = 0; index < rows_to_search(table); ++index) {
    Result<Section> section = section_at(table, table[index], index + 1);
    if (section || section.error().code != "no_header") return section;
  }
  const std::size_t index = likeliest_header(table);
  const Row row = table[index];
  return section_at(table, row, index + 1).map_error([&](Problem problem) {
    problem.message += fmt::format(". Line {} has {}", row.line(), list_cells(row));
    if (row[0].find('\0') != std::string_view::npos) problem.message += "; it may need --encoding utf-16le";
    return problem;
  });
}

std::vector<std::string> HeaderFinder::likeliest_headings(const Table& table) const {
  return headings_in(table[likeliest_header(table)]);
}

MissingColumns HeaderFinder::missing_in(
    const Table& table, const std::function<std::vector<Field>(const Section&)>& lacking) const {
  const std::size_t index = likeliest_header(table);
  MissingColumns missing{.headings = headings_in(table[index])};
  for (const auto& mapped : mapping_.templates) {
    if (!Columns::of(Mapping{.templates = {mapped}}, table[index]))
      missing.fields.emplace_back(name_of(mapped.first));
  }
  const HeaderFinder asking(mapping_, vocabulary_, [&](Section& section) {
    Result<void> settled = settle_(section);
    for (const Field field : lacking(section)) missing.fields.emplace_back(name_of(field));
    return settled;
  });
  std::ignore = asking.section_at(table, table[index], index + 1);
  return missing;
}

}  // namespace headcount::files
