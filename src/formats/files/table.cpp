#include "formats/files/table.hpp"

#include <algorithm>

#include "formats/files/words.hpp"

namespace headcount::files {

std::size_t Row::filled() const {
  std::size_t count = size_;
  while (count > 0 && (*this)[count - 1].empty()) --count;
  return count;
}

bool Row::same_cells(const Row& other) const {
  for (std::size_t column = 0; column < std::max(size(), other.size()); ++column) {
    if ((*this)[column] != other[column]) return false;
  }
  return true;
}

void Table::add_cell(std::string_view text) {
  const bool tight = !text.empty() && is_graphic(text.front()) && is_graphic(text.back());
  text_ += tight ? text : trimmed(text);
  bounds_.push_back(static_cast<std::uint32_t>(text_.size()));
}

void Table::end_row(std::uint32_t line) {
  if (text_.size() == bounds_[open_row_]) return drop_cells();
  const auto end = static_cast<std::uint32_t>(bounds_.size() - 1);
  rows_.push_back({open_row_, end - open_row_, line});
  open_row_ = end;
}

void Table::drop_cells() {
  bounds_.resize(open_row_ + 1);
  text_.resize(bounds_.back());
}

void Table::add_broken_row(std::uint32_t line, std::string fault) {
  drop_cells();
  rows_.push_back({open_row_, 0, line});
  faults_[line] = std::move(fault);
}

void Table::move_last_row_first() { std::rotate(rows_.begin(), rows_.end() - 1, rows_.end()); }

std::string row_name(std::uint32_t line, const std::vector<std::uint32_t>& item_lines) {
  if (line == 0 || line > item_lines.size()) return "line " + std::to_string(line);
  return "item " + std::to_string(line) + ", line " + std::to_string(item_lines[line - 1]);
}

}  // namespace headcount::files
