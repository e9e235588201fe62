#include "formats/files/columns.hpp"

#include <fmt/format.h>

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
  return columns.pair_sensors().map([&] { return std::move(columns); });
}

/// The first `in` goes with the first `out`, and so on.
Result<void> Columns::pair_sensors() {
  const auto times_given = [&](Field field) {
    return std::ranges::count(mapping_->templates, field, &std::pair<Field, Template>::first);
  };
  if (std::ranges::none_of(filled_,
                           [&](Field field) { return is_crossings(field) && times_given(field) > 1; }))
    return {};
  const auto most = [&](Field one, Field other) { return times_given(one) + times_given(other); };
  const bool in_pairs = most(Field::in, Field::in_total) == most(Field::out, Field::out_total);
  std::size_t ins = 0, outs = 0;
  std::vector<std::size_t> taken;
  for (const auto& [field, source] : mapping_->templates) {
    if (!is_crossings(field)) continue;
    if (source.pieces.size() != 1 || !source.pieces.front().is_name)
      return refuse("bad_flag",
                    fmt::format("with several sensors, each {} must be one column", name_of(field)));
    const std::size_t column = find(source.pieces.front().text).value();
    if (std::ranges::count(taken, column) > 0)
      return refuse("bad_flag", fmt::format("column {} is given twice", column + 1));
    taken.push_back(column);
    const bool inwards = field == Field::in || field == Field::in_total;
    const std::size_t sensor = in_pairs ? (inwards ? ins++ : outs++) : sensors_.size();
    sensors_.resize(std::max(sensors_.size(), sensor + 1));
    sensors_[sensor].emplace_back(field, column);
  }
  return {};
}

bool Columns::read_sensor(const Row& row, std::size_t sensor, Values& values) const {
  if (sensors_.empty()) return true;
  for (const Field field : {Field::in, Field::out, Field::in_total, Field::out_total})
    values.text_[field] = {};
  bool any = false;
  for (const auto& [field, column] : sensors_[sensor]) {
    values.text_[field] = row[column];
    any |= !is_placeholder(row[column]);
  }
  const std::size_t first = sensors_[sensor].front().second;
  values.sensor_ = header_[first];
  if (values.sensor_.empty()) values.sensor_ = values.joined_[Field::name] = std::to_string(first + 1);
  return any;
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

std::optional<std::pair<std::size_t, Field>> Columns::last_read() const {
  std::optional<std::pair<std::size_t, Field>> last;
  for (const Field field : filled_) {
    for (const Piece& piece : sources_[field].pieces) {
      if (piece.column) last = std::max(last, std::optional(std::pair(*piece.column, field)));
    }
  }
  // These hold free text, as a name does.
  for (const auto* columns : {&split_columns_, &filter_columns_}) {
    for (const std::size_t column : *columns)
      last = std::max(last, std::optional(std::pair(column, Field::name)));
  }
  return last;
}

void Columns::join(Field field, std::size_t first, std::size_t second) {
  drop({field});
  append(field, {{.column = first}, {.text = " "}, {.column = second}});
}

void Columns::move(Field from, Field to) {
  sources_[to] = std::exchange(sources_[from], {});
  std::erase(filled_, to);
  std::ranges::replace(filled_, from, to);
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
    const Filter& filter = mapping_->filters[index];
    if ((std::ranges::count(filter.values, cell) > 0) == filter.excludes) return false;
  }
  return true;
}

Result<void> Columns::read(const Row& row, Values& values) const {
  for (const Field field : filled_) {
    const std::vector<Piece>& pieces = sources_[field].pieces;
    if (pieces.size() == 1) {
      values.text_[field] = pieces[0].column ? cell_of(row, *pieces[0].column, field) : pieces[0].text;
      continue;
    }
    std::string& joined = values.joined_[field];
    joined.clear();
    bool any_cell = false;
    for (const Piece& piece : pieces) {
      const std::string_view text = piece.column ? cell_of(row, *piece.column, field) : piece.text;
      joined += text;
      any_cell |= piece.column && !text.empty();
    }
    values.text_[field] = any_cell ? trimmed(joined) : std::string_view{};
  }
  Result<void> result;
  for (std::size_t index = 0; index < split_columns_.size(); ++index) {
    const Split& split = mapping_->splits[index];
    const std::string_view cell = row[split_columns_[index]];
    if (split.match(cell, values.text_)) {
      for (const Field field : split.fields) {
        if (!literal_) values.text_[field] = value_in(values.text_[field], field);
      }
      continue;
    }
    for (const Field field : split.fields) values.text_[field] = {};
    result = refuse("bad_value", fmt::format("{} does not fit the --split pattern {}", in_quotes(cell),
                                             in_quotes(split.pattern)));
  }
  return result;
}

}  // namespace headcount::files
