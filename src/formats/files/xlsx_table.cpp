#include "formats/files/xlsx_table.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <map>

#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"
#include "formats/files/xml_stream.hpp"
#include "formats/files/zip_archive.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

namespace chrono = std::chrono;

tl::unexpected<Problem> damaged(std::string_view cause) {
  return refuse("bad_file",
                fmt::format("not a readable xlsx workbook ({}); save it again as xlsx or CSV", cause));
}

tl::unexpected<Problem> unpacks_past(std::size_t limit) {
  return refuse("too_large",
                fmt::format("the workbook unpacks to more than {} MiB; save it as CSV", limit >> 20));
}

std::uint32_t number_or(std::string_view text, std::uint32_t otherwise) {
  std::uint32_t number = 0;
  return absl::SimpleAtoi({text.data(), text.size()}, &number) ? number : otherwise;
}

bool is_true(std::string_view text) { return text == "1" || text == "true"; }

/// Collects the text of a string item, whole or in runs, without its phonetic guides.
class RichText {
 public:
  /// Hears a closing tag, whose `path` starts at the item.
  Result<void> add(std::string_view path, std::string_view text) {
    if (path == "/t" || path == "/r/t") text_ += text;
    if (text_.size() <= kMaxXmlTextBytes) return {};
    return damaged(fmt::format("a cell is longer than {} MiB", kMaxXmlTextBytes >> 20));
  }

  std::string take() {
    for (std::size_t at = 0; (at = text_.find("_x000D_", at)) != std::string::npos;)
      text_.replace(at, 7, 7, '\r');
    return std::exchange(text_, {});
  }

 private:
  std::string text_;
};

struct NumberFormat {
  bool date = false;
  bool elapsed = false;  ///< As in [h]:mm:ss.
  std::size_t least_digits = 0;
};

NumberFormat format_of(std::string_view code) {
  constexpr std::size_t kMostPadding = 64;
  if (code.find_first_not_of('0') == std::string_view::npos) {
    return {.least_digits = std::min(code.size(), kMostPadding)};
  }
  if (code.starts_with("[h") || code.starts_with("[H")) return {.elapsed = true};
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (std::string_view("ymdhsYMDHS").find(code[at]) != std::string_view::npos) return {.date = true};
    if (code[at] == '"' || code[at] == '[') {
      at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    }
  }
  return {};
}

constexpr unsigned kElapsedFormat = 46;

/// The formats that a workbook need not spell out, the East Asian ones among them.
bool is_built_in_date(unsigned id) {
  return (id >= 14 && id <= 22) || (id >= 27 && id <= 36) || (id >= 45 && id <= 47) || (id >= 50 && id <= 58);
}

/// The place of a column from a reference such as "AB12", from 0. Past kMaxColumns if it has none.
std::size_t column_of(std::string_view reference) {
  std::size_t column = 0;
  for (const char letter : reference.substr(0, 4)) {
    if (letter >= 'A' && letter <= 'Z') column = column * 26 + (letter - 'A' + 1);
  }
  return column - 1;
}

class Workbook {
 public:
  explicit Workbook(std::string_view bytes)
      : zip_(bytes, expansion_limit(bytes.size())), most_kept_(table_limit(bytes.size())) {}

  Result<std::vector<Table>> read() {
    if (!zip_.is_open()) return damaged("it is cut short or damaged");
    Result<void> done = read_sheet_list().and_then([&] { return read_links(); });
    if (done && !strings_path_.empty()) done = read_strings();
    if (done && !styles_path_.empty()) done = read_formats();
    if (!done) return refuse(done.error());

    std::vector<Table> tables;
    for (const auto& [name, link] : sheets_) {
      const auto path = sheet_paths_.find(link);
      if (path == sheet_paths_.end()) continue;
      done = read_sheet(path->second, tables.emplace_back(Table::Format::sheet, name));
      if (!done) return refuse(done.error());
    }
    return tables;
  }

 private:
  /// What `keep` counts beside the text: for a row, string or format, and for a sheet or link.
  static constexpr std::size_t kItemBytes = 64, kSheetBytes = 1024;

  /// All that stays in memory is counted here first.
  Result<void> keep(std::size_t bytes) {
    kept_ += bytes;
    return kept_ > most_kept_ ? unpacks_past(most_kept_) : Result<void>{};
  }

  Result<void> read_part(const std::string& path, const XmlListener& listener) {
    Result<void> done =
        zip_.read(path, [&](const ZipArchive::Next& next) { return read_xml(next, listener); });
    if (!done && done.error().code == "bad_zip") return damaged(done.error().message);
    if (!done && done.error().code == "zip_too_large") return unpacks_past(zip_.most_unpacked());
    if (done || done.error().code != "not_xml") return done;
    return damaged(fmt::format("{}: {}", in_quotes(path), done.error().message));
  }

  Result<void> read_sheet_list() {
    const auto opened = [&](std::string_view path, XmlAttributes tag) -> Result<void> {
      if (path == "/workbookPr" && is_true(tag["date1904"])) epoch_ = chrono::year{1904} / 1 / 1;
      if (path != "/sheets/sheet" || (!tag["state"].empty() && tag["state"] != "visible")) return {};
      sheets_.emplace_back(tag["name"], tag["id"]);
      return keep(kSheetBytes + tag["name"].size() + tag["id"].size());
    };
    return read_part("xl/workbook.xml", {.opened = opened});
  }

  Result<void> read_links() {
    const auto opened = [&](std::string_view /*path*/, XmlAttributes tag) {
      const std::string target(tag["Target"]);
      const std::string part = target.starts_with('/') ? target.substr(1) : "xl/" + target;
      if (tag["Type"].ends_with("/worksheet")) sheet_paths_[std::string(tag["Id"])] = part;
      if (tag["Type"].ends_with("/sharedStrings")) strings_path_ = part;
      if (tag["Type"].ends_with("/styles")) styles_path_ = part;
      return keep(kSheetBytes + part.size() + tag["Id"].size());
    };
    return read_part("xl/_rels/workbook.xml.rels", {.opened = opened});
  }

  Result<void> read_strings() {
    constexpr std::string_view kItem = "/si";
    RichText item;
    const auto closed = [&](std::string_view path, std::string_view text) -> Result<void> {
      if (!path.starts_with(kItem)) return {};
      if (path != kItem) return item.add(path.substr(kItem.size()), text);
      return keep(kItemBytes + strings_.emplace_back(trimmed(item.take())).size());
    };
    return read_part(strings_path_, {.closed = closed});
  }

  Result<void> read_formats() {
    std::map<unsigned, NumberFormat> own;
    const auto opened = [&](std::string_view path, XmlAttributes tag) -> Result<void> {
      const unsigned id = number_or(tag["numFmtId"], 0);
      if (path == "/numFmts/numFmt") {
        own[id] = format_of(tag["formatCode"]);
      } else if (path == "/cellXfs/xf") {
        formats_.push_back(own.contains(id)
                               ? own[id]
                               : NumberFormat{.date = is_built_in_date(id), .elapsed = id == kElapsedFormat});
      } else {
        return {};
      }
      return keep(kItemBytes);
    };
    return read_part(styles_path_, {.opened = opened});
  }

  struct Cell {
    std::string type, value;
    std::size_t style = 0;
    RichText own_text;
  };

  Result<void> read_sheet(const std::string& part, Table& table) {
    constexpr std::string_view kRow = "/sheetData/row", kCell = "/sheetData/row/c",
                               kValue = "/sheetData/row/c/v", kOwnText = "/sheetData/row/c/is";
    std::uint32_t line = 0;
    std::size_t seen = 0;  // Columns of this row, and those of them that the table has.
    std::size_t filled = 0;
    Cell cell;
    const auto opened = [&](std::string_view path, XmlAttributes tag) -> Result<void> {
      if (path == kRow) {
        line = number_or(tag["r"], line + 1);
        seen = filled = 0;
      } else if (path == kCell) {
        const std::string_view reference = tag["r"];
        const std::size_t column = reference.empty() ? seen : column_of(reference);
        if (column < seen || column >= kMaxColumns)
          return damaged(fmt::format("row {} is out of order", line));
        seen = column + 1;
        cell = {.type = std::string(tag["t"]), .style = number_or(tag["s"], 0)};
      }
      return {};
    };
    const auto closed = [&](std::string_view path, std::string_view text) -> Result<void> {
      if (path.starts_with(kOwnText)) return cell.own_text.add(path.substr(kOwnText.size()), text);
      if (path == kValue) cell.value = trimmed(text);
      if (path == kRow) table.end_row(line);
      if (path != kCell) return {};
      const std::string shown = text_of_cell(cell);
      if (shown.empty()) return {};
      const std::size_t before = table.bytes();
      const bool new_row = filled == 0;
      while (++filled < seen) table.add_cell({});
      table.add_cell(shown);
      return keep(table.bytes() - before + (new_row ? kItemBytes : 0));
    };
    return read_part(part, {opened, closed});
  }

  std::string text_of_cell(Cell& cell) const {
    if (cell.type == "inlineStr") return std::string(trimmed(cell.own_text.take()));
    if (cell.value.empty()) return cell.type == "e" ? "#ERROR!" : "";
    if (cell.type == "s") {
      const std::size_t index = number_or(cell.value, UINT32_MAX);
      return index < strings_.size() ? strings_[index] : "";
    }
    if (cell.type == "b") return is_true(cell.value) ? "TRUE" : "FALSE";
    if (!cell.type.empty() && cell.type != "n") return cell.value;
    return text_of_number(cell.value, cell.style < formats_.size() ? formats_[cell.style] : NumberFormat{});
  }

  std::string text_of_number(std::string_view written, NumberFormat format) const {
    constexpr double kLastDay = 2'958'465;    // 9999-12-31
    constexpr double kLongestElapsed = 1000;  // More days than these are a date.
    constexpr double kExactBelow = 1e15;
    double number = 0;
    if (std::from_chars(written.data(), written.data() + written.size(), number).ec != std::errc{}) {
      return std::string(written);
    }
    if (format.elapsed && number >= 0 && number <= kLongestElapsed) {
      const std::int64_t seconds = std::llround(number * 86'400);
      return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    if ((format.date || format.elapsed) && number >= 0 && number <= kLastDay) return text_of_date(number);
    if (std::ranges::all_of(written, is_digit)) return fmt::format("{:0>{}}", written, format.least_digits);
    if (number != std::floor(number)) return fmt::format("{}", number);
    // A spreadsheet keeps 15 digits. Spelling out more would pass off a rounded id as a whole one.
    if (std::abs(number) >= kExactBelow) return fmt::format("{:.14E}", number);
    return fmt::format("{:0>{}.0f}", number, format.least_digits);
  }

  std::string text_of_date(double days) const {
    // Rounded, because a fraction of a day cannot hold 08:00:00 exactly.
    const auto time =
        chrono::round<chrono::milliseconds>(chrono::duration<double, chrono::days::period>(days));
    const auto day = chrono::floor<chrono::days>(time);
    const chrono::hh_mm_ss clock{time - day};
    std::string text = fmt::format("{:02}:{:02}:{:02}", clock.hours().count(), clock.minutes().count(),
                                   clock.seconds().count());
    if (clock.subseconds().count() != 0) text += fmt::format(".{:03}", clock.subseconds().count());
    if (days < 1) return text;
    if (days == 1) return "24:00:00";
    const chrono::year_month_day date{epoch_ + day};
    return fmt::format("{:04}-{:02}-{:02}{}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()},
                       time == day ? "" : ' ' + text);
  }

  ZipArchive zip_;
  std::size_t most_kept_;
  std::size_t kept_ = 0;
  std::vector<std::pair<std::string, std::string>> sheets_;  ///< The name and the link of each visible one.
  std::map<std::string, std::string> sheet_paths_;           ///< By link.
  std::string strings_path_, styles_path_;
  chrono::sys_days epoch_ = chrono::year{1899} / 12 / 30;
  std::vector<std::string> strings_;
  std::vector<NumberFormat> formats_;
};

}  // namespace

Result<std::vector<Table>> read_xlsx_tables(std::string_view bytes) { return Workbook(bytes).read(); }

}  // namespace headcount::files
