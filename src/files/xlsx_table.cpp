#include "files/xlsx_table.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <charconv>
#include <chrono>
#include <cmath>
#include <map>
#include <memory>
#include <pugixml.hpp>

#include "files/limits.hpp"
#include "files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

namespace chrono = std::chrono;

tl::unexpected<Problem> damaged(std::string_view cause) {
  return refuse("bad_file",
                fmt::format("not a readable xlsx workbook ({}); save it again as xlsx or CSV", cause));
}

tl::unexpected<Problem> too_large(std::size_t limit) {
  return refuse("too_large",
                fmt::format("the workbook unpacks to more than {} MiB; save it as CSV", limit >> 20));
}

/// Some writers give every tag a namespace prefix.
std::string_view local_name(std::string_view name) { return name.substr(name.find(':') + 1); }

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([&](pugi::xml_node node) { return local_name(node.name()) == name; });
}

/// The text of a string item, whole or in runs, without its phonetic guides.
std::string text_of(pugi::xml_node item) {
  std::string text;
  for (const pugi::xml_node part : item) {
    const std::string_view name = local_name(part.name());
    if (name == "t") text += part.child_value();
    if (name == "r") text += child(part, "t").child_value();
  }
  for (std::size_t at = 0; (at = text.find("_x000D_", at)) != std::string::npos;)
    text.replace(at, 7, 7, '\r');
  return text;
}

struct NumberFormat {
  bool date = false;
  std::size_t least_digits = 0;
};

NumberFormat format_of(std::string_view code) {
  constexpr std::size_t kMostPadding = 64;
  if (code.find_first_not_of('0') == std::string_view::npos) {
    return {.least_digits = std::min(code.size(), kMostPadding)};
  }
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
  explicit Workbook(std::string_view bytes) : limit_(expansion_limit(bytes.size())) {
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
    zip_.reset(zip_open_from_source(source, ZIP_RDONLY, nullptr));
    if (!zip_) zip_source_free(source);
  }

  Result<std::vector<Table>> read() {
    if (!zip_) return damaged("it is cut short or damaged");
    Part book;
    Part links;
    const Result<void> opened =
        load("xl/workbook.xml", book).and_then([&] { return load("xl/_rels/workbook.xml.rels", links); });
    if (!opened) return refuse(opened.error());
    if (child(book.root(), "workbookPr").attribute("date1904").as_bool()) epoch_ = chrono::year{1904} / 1 / 1;

    std::map<std::string_view, std::string> paths;
    for (const pugi::xml_node link : links.root()) {
      const std::string target = link.attribute("Target").value();
      const std::string path = target.starts_with('/') ? target.substr(1) : "xl/" + target;
      const std::string_view type = link.attribute("Type").value();
      Result<void> done;
      if (type.ends_with("/worksheet")) paths[link.attribute("Id").value()] = path;
      if (type.ends_with("/sharedStrings")) done = read_strings(path);
      if (type.ends_with("/styles")) done = read_formats(path);
      if (!done) return refuse(done.error());
    }
    std::vector<Table> tables;
    for (const pugi::xml_node sheet : child(book.root(), "sheets")) {
      const auto path = paths.find(
          sheet.find_attribute([](pugi::xml_attribute id) { return local_name(id.name()) == "id"; }).value());
      if (path == paths.end() ||
          std::string_view(sheet.attribute("state").as_string("visible")) != "visible") {
        continue;
      }
      Table& table = tables.emplace_back(Table::Format::sheet, sheet.attribute("name").value());
      if (auto done = read_sheet(path->second, table); !done) return refuse(done.error());
      table_bytes_ += table.bytes();
    }
    return tables;
  }

 private:
  struct Part {
    std::string bytes;
    pugi::xml_document document;

    pugi::xml_node root() const { return document.document_element(); }
  };

  Result<void> load(const std::string& path, Part& part) {
    zip_stat_t entry;
    if (zip_stat(zip_.get(), path.c_str(), 0, &entry) != 0) return damaged("it has no " + in_quotes(path));
    if (entry.size > limit_ - unpacked_) return too_large(limit_);
    unpacked_ += entry.size;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(zip_.get(), entry.index, 0),
                                                                  zip_fclose);
    // Reading past the end makes the library check the sum, and shows up a size that lies.
    part.bytes.resize(entry.size);
    char* bytes = part.bytes.data();
    char beyond = 0;
    if (!file || zip_fread(file.get(), bytes, entry.size) != static_cast<zip_int64_t>(entry.size) ||
        zip_fread(file.get(), &beyond, 1) != 0 ||
        !part.document.load_buffer_inplace(bytes, entry.size,
                                           pugi::parse_default | pugi::parse_ws_pcdata_single)) {
      return damaged(in_quotes(path) + " is damaged");
    }
    return {};
  }

  Result<void> read_strings(const std::string& path) {
    Part part;
    return load(path, part).map([&] {
      for (const pugi::xml_node item : part.root()) strings_.push_back(text_of(item));
    });
  }

  Result<void> read_formats(const std::string& path) {
    Part part;
    return load(path, part).map([&] {
      std::map<unsigned, NumberFormat> own;
      for (const pugi::xml_node format : child(part.root(), "numFmts")) {
        own[format.attribute("numFmtId").as_uint()] = format_of(format.attribute("formatCode").value());
      }
      for (const pugi::xml_node style : child(part.root(), "cellXfs")) {
        const unsigned id = style.attribute("numFmtId").as_uint();
        formats_.push_back(own.contains(id) ? own[id] : NumberFormat{.date = is_built_in_date(id)});
      }
    });
  }

  Result<void> read_sheet(const std::string& path, Table& table) {
    Part part;
    if (auto loaded = load(path, part); !loaded) return loaded;
    std::uint32_t line = 0;
    for (const pugi::xml_node row : child(part.root(), "sheetData")) {
      line = row.attribute("r").as_uint(line + 1);
      std::size_t filled = 0;
      std::size_t next = 0;
      for (const pugi::xml_node cell : row) {
        const pugi::xml_attribute reference = cell.attribute("r");
        const std::size_t column = reference ? column_of(reference.value()) : next;
        if (column < next || column >= kMaxColumns)
          return damaged(fmt::format("row {} is out of order", line));
        next = column + 1;
        const std::string text = text_of_cell(cell);
        if (text.empty()) continue;
        for (; filled < next; ++filled) table.add_cell(filled == column ? std::string_view{text} : "");
        if (table_bytes_ + table.bytes() > limit_) return too_large(limit_);
      }
      table.end_row(line);
    }
    return {};
  }

  std::string text_of_cell(pugi::xml_node cell) const {
    const std::string_view type = cell.attribute("t").as_string("n");
    if (type == "inlineStr") return text_of(child(cell, "is"));
    const pugi::xml_text value = child(cell, "v").text();
    if (value.empty() || type == "e") return {};
    if (type == "s") return value.as_ullong() < strings_.size() ? strings_[value.as_ullong()] : "";
    if (type == "b") return value.as_bool() ? "TRUE" : "FALSE";
    if (type != "n") return value.get();
    const std::size_t style = cell.attribute("s").as_uint();
    return text_of_number(value.get(), style < formats_.size() ? formats_[style] : NumberFormat{});
  }

  std::string text_of_number(std::string_view written, NumberFormat format) const {
    constexpr double kLastDay = 2'958'465;  // 9999-12-31
    constexpr double kExactBelow = 1e15;
    double number = 0;
    if (std::from_chars(written.data(), written.data() + written.size(), number).ec != std::errc{}) {
      return std::string(written);
    }
    if (format.date && number >= 0 && number <= kLastDay) return text_of_date(number);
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

  std::unique_ptr<zip_t, decltype(&zip_discard)> zip_{nullptr, zip_discard};
  std::size_t limit_;
  std::size_t unpacked_ = 0;
  std::size_t table_bytes_ = 0;
  chrono::sys_days epoch_ = chrono::year{1899} / 12 / 30;
  std::vector<std::string> strings_;
  std::vector<NumberFormat> formats_;
};

}  // namespace

Result<std::vector<Table>> read_xlsx_tables(std::string_view bytes) { return Workbook(bytes).read(); }

}  // namespace headcount::files
