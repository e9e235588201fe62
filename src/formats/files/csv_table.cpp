#include "formats/files/csv_table.hpp"

#include <csv.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <algorithm>
#include <map>
#include <tuple>

#include "formats/csv.hpp"
#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

/// A quoted cell may hold line breaks. Past this many, its closing quote is taken to be missing.
constexpr int kMaxLinesInRow = 100;
constexpr std::size_t kSampleBytes = std::size_t{64} << 10;

/// Takes the first line off `text`, with its LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
  std::size_t size = 0;
  while (size < text.size() && text[size] != '\n' && text[size] != '\r') ++size;
  size += text.substr(size).starts_with("\r\n") ? 2 : 1;
  const std::string_view line = text.substr(0, size);
  text.remove_prefix(line.size());
  return line;
}

/// Adds the cells of one row to a table.
class RowParser {
 public:
  RowParser(Table& table, char separator, unsigned char options)
      : table_(table), separator_(separator), options_(options) {
    open();
  }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;
  ~RowParser() { csv_free(&parser_); }

  /// Takes a row of at most `most_lines` off `text` and says how many lines it had. Without a well-formed
  /// row it returns 0 and changes nothing.
  int take_row(std::string_view& text, int most_lines) {
    std::string_view rest = text;
    ended_ = false;
    for (int lines = 1; lines <= most_lines; ++lines) {
      const std::string_view line = take_line(rest);
      if (csv_parse(&parser_, line.data(), line.size(), on_cell, on_end, this) != line.size()) break;
      if (rest.empty() && !ended_) csv_parse(&parser_, "\n", 1, on_cell, on_end, this);
      if (!ended_ && rest.empty()) break;
      if (!ended_) continue;
      text = rest;
      return lines;
    }
    table_.drop_cells();
    csv_free(&parser_);
    open();
    return 0;
  }

 private:
  void open() {
    csv_init(&parser_, options_ | CSV_REPALL_NL);
    csv_set_delim(&parser_, separator_);
    csv_set_blk_size(&parser_, kSampleBytes);
  }

  static void on_cell(void* bytes, std::size_t size, void* self) {
    std::string_view cell(static_cast<const char*>(bytes), size);
    // Exports write ="007" to stop a spreadsheet from dropping the zeros.
    if (size >= 3 && cell.starts_with("=\"") && cell.ends_with('"')) cell = cell.substr(2, size - 3);
    static_cast<RowParser*>(self)->table_.add_cell(without_formula_guard(cell));
  }
  static void on_end(int /*terminator*/, void* self) { static_cast<RowParser*>(self)->ended_ = true; }

  Table& table_;
  char separator_;
  unsigned char options_;
  csv_parser parser_{};
  bool ended_ = false;
};

/// Takes a line with no quote in it off `text` as a row. Most lines are so, and the parser, which copies a
/// byte at a time, would take three times as long.
bool take_plain_row(std::string_view& text, char separator, Table& table) {
  const std::string_view all = text;
  std::size_t start = 0;
  std::size_t end = 0;
  for (; end < all.size(); ++end) {
    const char byte = all[end];
    if (static_cast<unsigned char>(byte) > '"' && byte != separator) continue;
    if (byte == '\n' || byte == '\r') break;
    if (byte == '"') {
      table.drop_cells();
      return false;
    }
    if (byte != separator) continue;
    table.add_cell(without_formula_guard({&all[start], end - start}));
    start = end + 1;
  }
  table.add_cell(without_formula_guard(all.substr(start, end - start)));
  text.remove_prefix(end);
  take_line(text);
  return true;
}

Table parse(std::string_view text, char separator, std::uint32_t line) {
  Table table(Table::Format::text);
  table.reserve(text.size());
  // Left to itself, the lenient parser would let one stray quote swallow the rows after it.
  RowParser strict(table, separator, CSV_STRICT);
  RowParser lenient(table, separator, 0);
  while (!text.empty()) {
    int lines = take_plain_row(text, separator, table) ? 1 : strict.take_row(text, kMaxLinesInRow);
    if (lines == 0) lines = lenient.take_row(text, 1);
    if (lines == 0) {
      take_line(text);
      table.add_broken_row(line++, "a quote (\") opens a cell and never closes");
      continue;
    }
    table.end_row(line);
    line += lines;
  }
  return table;
}

/// Time clocks line their headings up with extra tabs, which the rows do not have. Returns the first line
/// without those, or nothing if it has none.
std::string header_without_padding(std::string_view text) {
  const Table sample = parse(text.substr(0, kSampleBytes), '\t', 1);
  const std::vector<std::string_view> headings = split(take_line(text), "\t");
  if (sample.size() < 2 || sample[0].line() != 1 || headings.size() == sample[0].filled()) return "";
  for (std::size_t index = 1; index < std::min<std::size_t>(sample.size(), 10); ++index) {
    if (sample[index].filled() != headings.size() || sample[index].size() >= sample[0].filled()) return "";
  }
  return fmt::format("{}\n", fmt::join(headings, "\t"));
}

/// Greater for a likelier separator.
auto fitness(const Table& sample, const KnownName& known) {
  std::size_t most_names = 0;
  std::map<std::size_t, std::size_t> rows_of_width;
  for (std::size_t index = 0; index < sample.size(); ++index) {
    const Row row = sample[index];
    std::size_t names = 0;
    for (std::size_t column = 0; column < row.size(); ++column) names += known(row[column]) ? 1 : 0;
    if (row.size() < 2) continue;
    most_names = std::max(most_names, names);
    ++rows_of_width[row.size()];
  }
  std::pair<std::size_t, std::size_t> usual;
  for (const auto& [width, rows] : rows_of_width) usual = std::max(usual, {rows, width});
  return std::tuple(most_names, usual);
}

}  // namespace

Table read_csv_table(std::string_view text, const KnownName& known) {
  std::string_view rest = text;
  std::string_view first = take_line(rest);
  if (first.starts_with('"')) first.remove_prefix(1);
  // To cut at one byte of a longer character would leave cells that are not UTF-8.
  if (first.size() > 5 && folded(first.substr(0, 4)) == "sep=" && is_ascii(first[4]))
    return parse(rest, first[4], 2);

  char best = ',';
  decltype(fitness(Table(Table::Format::text), known)) best_fitness;
  for (const char separator : {',', ';', '\t', '|'}) {
    const auto found = fitness(parse(text.substr(0, kSampleBytes), separator, 1), known);
    if (found > best_fitness) std::tie(best, best_fitness) = std::tie(separator, found);
  }
  const std::string header = best == '\t' ? header_without_padding(text) : "";
  return header.empty() ? parse(text, best, 1) : parse(header + std::string(rest), best, 1);
}

}  // namespace headcount::files
