#include "formats/files/mapping.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

Result<Template> parse_template(std::string_view text) {
  Template result;
  while (!text.empty()) {
    const bool is_name = text.starts_with('{');
    const std::size_t end = text.find(is_name ? '}' : '{');
    if (is_name && (end == std::string_view::npos || end == 1)) {
      return refuse("bad_flag", "each { needs a name and a } after it");
    }
    result.pieces.push_back({std::string(is_name ? text.substr(1, end - 1) : text.substr(0, end)), is_name});
    text.remove_prefix(is_name ? end + 1 : std::min(end, text.size()));
  }
  return result;
}

class MappingBuilder {
 public:
  using Add = Result<void> (MappingBuilder::*)(std::string_view left, std::string_view right);

  explicit MappingBuilder(Vocabulary vocabulary) : vocabulary_(vocabulary) {}

  Mapping take() { return std::move(mapping_); }

  Result<void> map(std::string_view field, std::string_view column) {
    if (column.empty()) return refuse("bad_flag", "it names no column");
    if (column.find('{') == std::string_view::npos) return add(field, {{{std::string(column), true}}});
    return parse_template(column).and_then([&](Template parsed) -> Result<void> {
      const bool number = is_among(key_of(field), "in out intotal outtotal count people");
      if (number && std::ranges::count(parsed.pieces, true, &Template::Piece::is_name) > 1) {
        return refuse(
            "bad_flag",
            fmt::format("a template joins text and does not add; give --map {}=COLUMN once for each sensor",
                        field));
      }
      return add(field, std::move(parsed));
    });
  }

  Result<void> set(std::string_view field, std::string_view value) {
    return add(field, {{{std::string(value), false}}});
  }

  Result<void> split(std::string_view column, std::string_view pattern) {
    const Result<Template> parsed = parse_template(pattern);
    if (!parsed) return refuse(parsed.error());
    Split split{.column = std::string(column), .pattern = std::string(pattern), .around = {""}};
    for (const Template::Piece& piece : parsed->pieces) {
      if (!piece.is_name) {
        split.around.back() = piece.text;
        continue;
      }
      if (!split.fields.empty() && split.around.back().empty()) {
        return refuse("bad_flag", "two fields need some text between them");
      }
      const Result<Field> field = claim(piece.text, /*may_repeat=*/false);
      if (!field) return refuse(field.error());
      split.fields.push_back(*field);
      split.around.emplace_back();
    }
    if (split.fields.empty())
      return refuse("bad_flag", "the pattern needs a field in braces, such as {zone_id}");
    mapping_.splits.push_back(std::move(split));
    return {};
  }

  Result<void> where(std::string_view column, std::string_view value) {
    const bool excludes = column.ends_with('!');
    if (excludes) column = trimmed(column.substr(0, column.size() - 1));
    if (column.empty() || std::string_view("<>~^*=").find(column.back()) != std::string_view::npos ||
        value.starts_with('=') || value.starts_with('~'))
      return refuse("bad_flag", "it must read COLUMN=VALUE or COLUMN!=VALUE; there is no other operator");
    std::vector<Filter>& filters = mapping_.filters;
    auto filter = std::ranges::find_if(
        filters, [&](const Filter& one) { return one.column == column && one.excludes == excludes; });
    if (filter == filters.end()) filter = filters.insert(filter, {std::string(column), {}, excludes});
    filter->values.push_back(folded(value));
    return {};
  }

 private:
  Result<Field> claim(std::string_view name, bool may_repeat) {
    std::string known;
    for (const Synonyms& synonyms : vocabulary_) {
      known += fmt::format("{}{}", known.empty() ? "" : ", ", name_of(synonyms.field));
      if (key_of(name) != key_of(name_of(synonyms.field))) continue;
      if (std::exchange(claimed_[synonyms.field], true) &&
          !(may_repeat &&
            (synonyms.several || (is_crossings(synonyms.field) && synonyms.holds == Holds::numbers)))) {
        return refuse("bad_flag", fmt::format("{} is given twice", name_of(synonyms.field)));
      }
      return synonyms.field;
    }
    return refuse("bad_flag", fmt::format("{} is no field; the fields are {}", in_quotes(name), known));
  }

  Result<void> add(std::string_view name, Template source) {
    return claim(name, /*may_repeat=*/true).map([&](Field field) {
      mapping_.templates.emplace_back(field, std::move(source));
    });
  }

  Vocabulary vocabulary_;
  Mapping mapping_;
  PerField<bool> claimed_;
};

}  // namespace

bool Split::match(std::string_view text, PerField<std::string_view>& values) const {
  if (!text.starts_with(around.front())) return false;
  text.remove_prefix(around.front().size());
  if (!text.ends_with(around.back())) return false;
  text.remove_suffix(around.back().size());
  for (std::size_t index = 0; index + 1 < fields.size(); ++index) {
    const std::size_t end = text.find(around[index + 1]);
    if (end == std::string_view::npos) return false;
    values[fields[index]] = trimmed(text.substr(0, end));
    text.remove_prefix(end + around[index + 1].size());
  }
  values[fields.back()] = trimmed(text);
  return true;
}

Result<Mapping> Mapping::of(const MappingFlags& flags, Vocabulary vocabulary) {
  struct Kind {
    std::string_view flag, shape;
    const std::vector<std::string>& values;
    MappingBuilder::Add add;
  };
  MappingBuilder builder(vocabulary);
  for (const Kind& kind :
       {Kind{"--map", "FIELD=COLUMN", flags.map, &MappingBuilder::map},
        Kind{"--set", "FIELD=VALUE", flags.set, &MappingBuilder::set},
        Kind{"--split", "COLUMN=PATTERN", flags.split, &MappingBuilder::split},
        Kind{"--where", "COLUMN=VALUE or COLUMN!=VALUE", flags.where, &MappingBuilder::where}}) {
    for (const std::string_view value : kind.values) {
      const std::size_t equals = value.find('=');
      const Result<void> added =
          equals == std::string_view::npos || equals == 0
              ? refuse("bad_flag", fmt::format("it must read {}", kind.shape))
              : (builder.*kind.add)(trimmed(value.substr(0, equals)), trimmed(value.substr(equals + 1)));
      if (!added) {
        return refuse("bad_flag",
                      fmt::format("{} {}: {}", kind.flag, in_quotes(value), added.error().message));
      }
    }
  }
  Mapping mapping = builder.take();
  for (const std::string& word : flags.in)
    mapping.directions.emplace_back(folded(trimmed(word)), Direction::in);
  for (const std::string& word : flags.out) {
    std::pair entry(folded(trimmed(word)), Direction::in);
    if (std::ranges::count(mapping.directions, entry) > 0) {
      return refuse("bad_flag", fmt::format("{} is given to both --in and --out", in_quotes(word)));
    }
    mapping.directions.emplace_back(std::move(entry.first), Direction::out);
  }
  return mapping;
}

bool Mapping::gives(Field field) const {
  return std::ranges::count(templates, field, &std::pair<Field, Template>::first) > 0 ||
         std::ranges::any_of(splits,
                             [&](const Split& one) { return std::ranges::count(one.fields, field) > 0; });
}

std::optional<Direction> Mapping::direction_of(std::string_view text) const {
  if (!directions.empty()) {
    const std::string word = folded(text);
    for (const auto& [spelling, direction] : directions) {
      const bool anywhere = spelling.size() > 2 && spelling.starts_with('*') && spelling.ends_with('*');
      if (anywhere ? word.find(std::string_view(spelling).substr(1, spelling.size() - 2)) != std::string::npos
                   : spelling == word)
        return direction;
    }
  }

  return direction_word(text);
}

std::vector<std::string_view> Mapping::columns() const {
  std::vector<std::string_view> names;
  for (const auto& [field, source] : templates) {
    for (const Template::Piece& piece : source.pieces) {
      if (piece.is_name) names.emplace_back(piece.text);
    }
  }
  for (const Split& split : splits) names.emplace_back(split.column);
  for (const Filter& filter : filters) names.emplace_back(filter.column);
  return names;
}

}  // namespace headcount::files
