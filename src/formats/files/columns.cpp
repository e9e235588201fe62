#include "formats/files/columns.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"

namespace headcount::files {

std::optional<std::size_t> column_number(std::string_view text) {
  const auto number = std::ranges::all_of(text, is_digit) ? whole_number(text) : std::nullopt;
  if (!number || *number < 1 || *number > static_cast<std::int64_t>(kMaxColumns)) return std::nullopt;
  return *number - 1;
}

Result<Columns> Columns::of(const Mapping& mapping, Row header) {
  Columns columns;
  columns.mapping_ = &mapping;
  columns.header_ = header;
  for (const auto& [field, source] : mapping.templates) {
    std::vector<Piece> pieces;
    for (const Template::Piece& piece : source.pieces) {
      pieces.push_back({.text = piece.text});
      if (!piece.is_name) continue;
      if (auto found = store(pieces.back().column, columns.find(piece.text)); !found)
        return refuse(found.error());
    }
    columns.append(field, pieces);
    columns.sources_[field].given = true;
  }
  for (const Split& split : mapping.splits) {
    const Result<void> found = store(columns.split_columns_.emplace_back(), columns.find(split.column));
    if (!found) return refuse(found.error());
    for (const Field field : split.fields) columns.sources_[field].given = true;
  }
  for (const Filter& filter : mapping.filters) {
    const Result<void> found = store(columns.filter_columns_.emplace_back(), columns.find(filter.column));
    if (!found) return refuse(found.error());
  }
  return columns;
}

Result<std::size_t> Columns::find(std::string_view name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  if (const auto number = column_number(name)) {
    exact.push_back(*number);
  } else {
    const std::string key = key_of(name);
    for (std::size_t column = 0; column < header_.size(); ++column) {
      const std::string_view cell = header_[column];
      if (cell == name) exact.push_back(column);
      if (!key.empty() && cell.size() <= kMaxNameBytes && key_of(cell) == key) alike.push_back(column);
    }
  }
  const std::vector<std::size_t>& found = exact.empty() ? alike : exact;
  if (found.empty()) {
    return refuse("no_header", fmt::format("no column is named {}; give --map, --split and --where a "
                                           "column's name or its number",
                                           in_quotes(name)));
  }
  if (found.size() > 1) {
    return refuse("ambiguous",
                  fmt::format("columns {} and {} are both named {}; give --map the number of one",
                              found[0] + 1, found[1] + 1, in_quotes(name)));
  }
  width_ = std::max(width_, found.front() + 1);
  return found.front();
}

bool Columns::reads(std::size_t column) const {
  return gives(column) || std::ranges::any_of(filled_, [&](Field field) {
           return std::ranges::count(sources_[field].pieces, column, &Piece::column) > 0;
         });
}

bool Columns::gives(std::size_t column) const {
  const auto reads_it = [&](Field field) {
    return given(field) && std::ranges::count(sources_[field].pieces, column, &Piece::column) > 0;
  };
  return std::ranges::count(split_columns_, column) > 0 || std::ranges::any_of(filled_, reads_it);
}

void Columns::append(Field field, const std::vector<Piece>& pieces) {
  std::vector<Piece>& own = sources_[field].pieces;
  if (own.empty()) {
    filled_.push_back(field);
  } else {
    own.push_back({.text = "\n"});
  }
  own.insert(own.end(), pieces.begin(), pieces.end());
}

void Columns::assign(Field field, std::size_t column) { append(field, {Piece{.column = column}}); }

void Columns::drop(std::initializer_list<Field> fields) {
  for (const Field field : fields) {
    if (given(field)) continue;
    sources_[field].pieces.clear();
    std::erase(filled_, field);
  }
}

bool Columns::keeps(const Row& row) const {
  for (std::size_t index = 0; index < filter_columns_.size(); ++index) {
    const std::string cell = folded(row[filter_columns_[index]]);
    if (std::ranges::count(mapping_->filters[index].values, cell) == 0) return false;
  }
  return true;
}

Result<void> Columns::read(const Row& row, Values& values) const {
  for (const Field field : filled_) {
    const std::vector<Piece>& pieces = sources_[field].pieces;
    if (pieces.size() == 1) {
      values.text_[field] = pieces[0].column ? row[*pieces[0].column] : pieces[0].text;
      continue;
    }
    std::string& joined = values.joined_[field];
    joined.clear();
    bool any_cell = false;
    for (const Piece& piece : pieces) {
      joined += piece.column ? row[*piece.column] : piece.text;
      any_cell |= piece.column && !row[*piece.column].empty();
    }
    values.text_[field] = any_cell ? trimmed(joined) : std::string_view{};
  }
  Result<void> result;
  for (std::size_t index = 0; index < split_columns_.size(); ++index) {
    const Split& split = mapping_->splits[index];
    const std::string_view cell = row[split_columns_[index]];
    if (split.match(cell, values.text_)) continue;
    for (const Field field : split.fields) values.text_[field] = {};
    result = refuse("bad_value", fmt::format("{} does not fit the --split pattern {}", in_quotes(cell),
                                             in_quotes(split.pattern)));
  }
  return result;
}

}  // namespace headcount::files
