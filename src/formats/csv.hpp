#pragma once

#include <span>
#include <string>

#include "counting/figures.hpp"
#include "formats/json.hpp"

namespace headcount {

/// Writes rows of JSON objects as CSV (RFC 4180), so that both forms of an answer hold the same values.
/// Text that a spreadsheet would run as a formula gets an apostrophe in front. The file starts with a
/// byte order mark, without which Excel misreads UTF-8.
class CsvWriter {
 public:
  /// `columns` is the header, and the keys to take from each row.
  explicit CsvWriter(std::vector<std::string> columns);

  /// A missing key or a null is an empty cell, and a list is its items with "; " between them.
  void add(const json::object& row);

  std::string take() { return std::move(text_); }

 private:
  std::vector<std::string> columns_;
  std::string text_;
};

/// One row for each bucket, with the columns of its JSON form. The site's zone_id is empty.
std::string buckets_to_csv(std::span<const Bucket> buckets, const TimeZone& zone);

}  // namespace headcount
