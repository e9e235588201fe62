#pragma once

#include <array>
#include <span>
#include <string>

#include "counting/figures.hpp"
#include "formats/json.hpp"

namespace headcount {

/// What people put between the items of a list in one cell.
inline constexpr std::array<std::string_view, 7> kListMarks{",", ";", "|", "\n", "，", "；", "、"};

/// Writes rows of JSON objects as CSV (RFC 4180), so that both forms of an answer hold the same values.
/// Text that a spreadsheet would run as a formula gets an apostrophe in front. The file starts with a
/// byte order mark, without which Excel misreads UTF-8.
class CsvWriter {
 public:
  /// `columns` is the header, and the keys to take from each row.
  explicit CsvWriter(std::vector<std::string> columns);

  /// A missing key or a null is an empty cell, and a list is its items with "; " between them, or JSON
  /// if an item holds one of kListMarks.
  void add(const json::object& row);

  std::string take() { return std::move(text_); }

 private:
  std::vector<std::string> columns_;
  std::string text_;
};

/// Takes off the apostrophe that CsvWriter puts in front of a formula, so that its files read back the same.
std::string_view without_formula_guard(std::string_view cell);

/// One row for each bucket, with the columns of its JSON form. The site's zone_id is empty.
std::string buckets_to_csv(std::span<const Bucket> buckets, const TimeZone& zone);

}  // namespace headcount
