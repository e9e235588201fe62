#include "formats/csv.hpp"

#include <csv.h>

#include <algorithm>

#include "formats/figures_json.hpp"

namespace headcount {
namespace {

/// Text that already looks guarded needs it too, or it would not read back.
bool needs_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != std::string_view::npos && text.find_first_of("=+-@\t\r", first) == first;
}

std::string plain_text(const json::value& value) {
  if (const auto* text = value.if_string()) return std::string(*text);
  if (!value.is_array()) return value.is_null() ? "" : to_text(value);
  std::string items;
  for (const json::value& item : value.get_array()) {
    const std::string text = plain_text(item);
    const auto has = [&](std::string_view mark) { return text.find(mark) != std::string::npos; };
    if (std::ranges::any_of(kListMarks, has) || text.starts_with('[')) return to_text(value);
    items += (items.empty() ? "" : "; ") + text;
  }
  return items;
}

std::string cell_of(const json::value& value) {
  std::string text = plain_text(value);
  if (!value.is_string() && !value.is_structured()) return text;
  if (needs_guard(text)) text.insert(text.begin(), '\'');
  // Some locales split at semicolons or tabs, and the part after one could be a formula.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string cell(csv_write(nullptr, 0, text.data(), text.size()), '\0');
  csv_write(cell.data(), cell.size(), text.data(), text.size());
  return cell;
}

}  // namespace

CsvWriter::CsvWriter(std::vector<std::string> columns) : columns_(std::move(columns)), text_("\xEF\xBB\xBF") {
  json::object header;
  for (const std::string& column : columns_) header[column] = column;
  add(header);
}

void CsvWriter::add(const json::object& row) {
  for (const std::string& column : columns_) {
    if (&column != &columns_.front()) text_ += ',';
    if (const json::value* value = row.if_contains(column)) text_ += cell_of(*value);
  }
  text_ += "\r\n";
}

std::string_view without_formula_guard(std::string_view cell) {
  return cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell;
}

std::string buckets_to_csv(std::span<const Bucket> buckets, const TimeZone& zone) {
  std::vector<std::string> columns;
  for (const auto& field : to_json(buckets.empty() ? Bucket{} : buckets.front(), zone))
    columns.emplace_back(field.key());
  CsvWriter csv(std::move(columns));
  for (const Bucket& bucket : buckets) csv.add(to_json(bucket, zone));
  return csv.take();
}

}  // namespace headcount
