#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace headcount::files {

/// One row of a Table, which must outlive it.
class Row {
 public:
  Row() = default;
  Row(const char* text, const std::uint32_t* bounds, std::uint32_t size, std::uint32_t line)
      : text_(text), bounds_(bounds), size_(size), line_(line) {}

  /// A cell past the end of the row is empty.
  std::string_view operator[](std::size_t column) const {
    if (column >= size_) return {};
    return {text_ + bounds_[column], bounds_[column + 1] - bounds_[column]};
  }
  std::size_t size() const { return size_; }
  /// Returns the size without the empty cells at the end.
  std::size_t filled() const;
  /// Where the row starts in its file, from 1. In a JSON array it is the number of the item.
  std::uint32_t line() const { return line_; }

  bool same_cells(const Row& other) const;

 private:
  const char* text_ = nullptr;
  const std::uint32_t* bounds_ = nullptr;
  std::uint32_t size_ = 0;
  std::uint32_t line_ = 0;
};

/// Rows of UTF-8 cells, whatever kind of file they came from. Cells are trimmed, and blank rows left out.
/// It costs four bytes a cell beside the text, and holds less than 4 GiB: readers watch `bytes`.
class Table {
 public:
  enum class Format : std::uint8_t { text, sheet, json };

  explicit Table(Format format, std::string sheet = {}) : format_(format), sheet_(std::move(sheet)) {}

  Format format() const { return format_; }
  /// Returns the worksheet's name, if the table is a worksheet.
  const std::string& sheet() const { return sheet_; }

  std::size_t size() const { return rows_.size(); }
  Row operator[](std::size_t index) const {
    const Span& row = rows_[index];
    return {text_.data(), &bounds_[row.first], row.size, row.line};
  }
  /// Why a row with no cells could not be read.
  const std::string& fault_of(const Row& row) const { return faults_.at(row.line()); }

  /// The line on which each item starts, if the rows are the items of a JSON array.
  const std::vector<std::uint32_t>& item_lines() const { return item_lines_; }
  /// Notes an item that starts on this line, and returns its number.
  std::uint32_t add_item(std::uint32_t line) {
    item_lines_.push_back(line);
    return static_cast<std::uint32_t>(item_lines_.size());
  }

  std::size_t bytes() const { return text_.size() + bounds_.size() * sizeof(std::uint32_t); }

  /// Reserves generously for cells and rows, since untouched pages cost no memory.
  void reserve(std::size_t text_bytes) {
    text_.reserve(text_bytes);
    bounds_.reserve(text_bytes / 4);
    rows_.reserve(text_bytes / 16);
  }
  void add_cell(std::string_view text);
  void end_row(std::uint32_t line);
  /// Forgets the cells added since the last row ended.
  void drop_cells();
  /// Adds a placeholder for a line that could not be split into cells.
  void add_broken_row(std::uint32_t line, std::string fault);
  void move_last_row_first();

 private:
  struct Span {
    std::uint32_t first, size, line;
  };

  Format format_;
  std::string sheet_;
  std::string text_;
  std::vector<std::uint32_t> bounds_{0};  ///< Cell N is the text from bound N to bound N + 1.
  std::uint32_t open_row_ = 0;            ///< The first cell of the row being added.
  std::vector<Span> rows_;
  std::vector<std::uint32_t> item_lines_;
  absl::flat_hash_map<std::uint32_t, std::string> faults_;
};

/// Returns "line 3" for a Row::line, or "item 3, line 1" in a table that has `item_lines`.
std::string row_name(std::uint32_t line, const std::vector<std::uint32_t>& item_lines);

}  // namespace headcount::files
