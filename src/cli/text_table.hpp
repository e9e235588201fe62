#pragma once

#include <string>
#include <vector>

namespace headcount {

/// Columns that line up on a terminal, where a Chinese character takes two places and an accent none.
class TextTable {
 public:
  struct Column {
    std::string title;
    bool right_aligned = false;
  };

  explicit TextTable(std::vector<Column> columns);

  /// One cell for each column. Cells may be users' text: they go through `printable`.
  void add(std::vector<std::string> cells);

  std::string text() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace headcount
