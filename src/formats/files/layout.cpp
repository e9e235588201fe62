#include "formats/files/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "formats/files/limits.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/time_cells.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/settings_toml.hpp"

namespace headcount::files {
namespace {

using Texts = std::vector<std::string>;

/// Reads one text or a list of them.
Result<Texts> read_texts(const json::value& value, const std::string& path) {
  Texts texts;
  const auto add = [&](const json::value& item) {
    return store(texts.emplace_back(), read_text(item, path));
  };
  return (value.is_array() ? read_items(value, path, add) : add(value)).map([&] { return std::move(texts); });
}

Result<Texts> read_keys(const json::value& value, const std::string& path) {
  return read_texts(value, path).and_then([&](Texts texts) -> Result<Texts> {
    for (std::string& text : texts) {
      text = name_key(text);
      if (text.empty()) return refuse("bad_value", path + " has a text with no letter or digit");
    }
    return texts;
  });
}

Result<void> read_names(const json::value& table, const std::string& where, Layout::Read& read) {
  return read_fields(table, where, [&](auto key, const auto& value, const auto& path) -> Result<void> {
    const Vocabulary all = log_vocabulary();
    const auto found = std::ranges::find(all, key, [](const Synonyms& one) { return name_of(one.field); });
    if (found == all.end()) return refuse("unknown_field", path + " is no field of a log");
    return read_keys(value, path).map([&](const Texts& keys) {
      read.names.emplace_back(found->field, fmt::to_string(fmt::join(keys, " | ")));
    });
  });
}

Result<void> read_leave_out(const json::value& table, const std::string& where, LeaveOut& rule) {
  return read_fields(table, where,
                     [&](auto key, const auto& value, const auto& path) -> Result<void> {
                       if (key != "heading" && key != "values")
                         return unknown_field(path, "heading and values");
                       return store(key == "heading" ? rule.headings : rule.values, read_keys(value, path));
                     })
      .and_then([&]() -> Result<void> {
        if (!rule.headings.empty() && !rule.values.empty()) return {};
        return refuse("missing_field", where + " needs a heading and values");
      });
}

Result<void> read_key(std::string_view key, const json::value& value, const std::string& path,
                      Layout::Read& read) {
  MappingFlags& flags = read.flags.mapping;
  const std::map<std::string_view, Texts*> lists{{"map", &flags.map},     {"set", &flags.set},
                                                 {"split", &flags.split}, {"in", &flags.in},
                                                 {"out", &flags.out},     {"where", &flags.where}};
  const std::map<std::string_view, bool*> switches{{"anonymous", &read.flags.anonymous},
                                                   {"alternate", &read.flags.alternate},
                                                   {"punches", &read.punches},
                                                   {"wide", &read.wide},
                                                   {"sections", &read.sections}};
  if (lists.contains(key)) return store(*lists.at(key), read_texts(value, path));
  if (switches.contains(key)) return store(*switches.at(key), read_flag(value, path));
  if (key == "date_order") return store(read.flags.date_order, read_text(value, path));
  if (key == "note") return store(read.note, read_name(value, path));
  if (key == "titles") return store(read.titles, read_keys(value, path));
  if (key == "values") {
    return read_fields(value, path, [&](auto name, const auto& list, const auto& where) {
      return store(read.values[std::string(name)], read_texts(list, where));
    });
  }
  if (key == "names") return read_names(value, path, read);
  if (key == "headings")
    return read_items(value, path, [&](const json::value& item) {
      return store(read.headings.emplace_back(), read_keys(item, path));
    });
  if (key == "leave_out")
    return read_items(value, path, [&](const json::value& item) {
      return read_leave_out(item, path, read.leave_out.emplace_back());
    });
  if (key != "columns") {
    return unknown_field(
        path,
        "headings, titles, columns, values, note, names, leave_out, punches, wide, sections, and the "
        "reading flags map, set, split, "
        "in, out, where, anonymous, alternate and date_order");
  }
  return read_texts(value, path).map([&](const Texts& names) {
    for (const std::string& name : names)
      read.columns.emplace_back(name, log_synonyms(Field::timestamp).rank_of(name_key(name)).has_value());
  });
}

Result<void> read_form(const json::value& table, Layout::Read& read) {
  return read_fields(
             table, "read",
             [&](auto key, const auto& value, const auto& path) { return read_key(key, value, path, read); })
      .and_then([&] { return Mapping::of(read.flags.mapping, log_vocabulary()); })
      .and_then([&](const Mapping&) { return parse_date_order(read.flags.date_order); })
      .map([](const auto&) {});
}

bool fits_columns(const Layout::Read& read, const Table& table) {
  constexpr std::size_t kRowsTried = 20;
  const std::size_t first = read.first_row_of(table), end = std::min(table.size(), first + kRowsTried);
  std::size_t fitting = 0;
  for (std::size_t index = first; index < end; ++index) {
    bool fits = true;
    for (std::size_t column = 0; column < read.columns.size(); ++column) {
      const std::string_view cell = table[index][column];
      const auto& [name, holds_times] = read.columns[column];
      const std::optional<WrittenTime> time = scan_time(cell);
      fits &= holds_times ? time && time->date && time->clock && !whole_number(cell)
                          : column == 0 || whole_number(cell);
      const auto known = read.values.find(name);
      if (fits && known != read.values.end() && std::ranges::count(known->second, cell) == 0) return false;
    }
    // Such a first row is a header.
    if (!fits && index == first) return false;
    fitting += fits ? 1 : 0;
  }
  return 2 * fitting > end - first;
}

const std::vector<Layout>& built_in_layouts() {
  static const std::vector<Layout> layouts = [] {
    const std::map<std::string, std::string> texts{
#include "builtin_layouts.inc"
    };
    std::vector<Layout> all;
    all.reserve(texts.size());
    for (const auto& [name, text] : texts) all.push_back(Layout::of(name, text).value());
    return all;
  }();
  return layouts;
}

}  // namespace

std::vector<Synonyms> Layout::Read::vocabulary() const {
  std::vector<Synonyms> all(log_vocabulary().begin(), log_vocabulary().end());
  for (const auto& [field, keys] : names) std::ranges::find(all, field, &Synonyms::field)->names = keys;
  return all;
}

bool Layout::Read::is_header(const Row& row) const {
  if (headings.empty() || row.size() < headings.size()) return false;
  Texts keys;
  return std::ranges::all_of(headings, [&](const Texts& spellings) {
    for (std::size_t column = 0; column < std::min(row.size(), kMaxNamedColumns); ++column) {
      if (column == keys.size())
        keys.push_back(row[column].empty() || is_digit(row[column].front()) ? "" : name_key(row[column]));
      if (std::ranges::count(spellings, keys[column]) > 0) return true;
    }
    return false;
  });
}

bool Layout::Read::fits_outline(const Table& table) const {
  constexpr std::size_t kTopRows = 5;
  const auto is_title = [&](std::string_view cell) {
    const std::string key = name_key(cell);
    return std::ranges::any_of(titles, [&](const std::string& wanted) { return key.starts_with(wanted); });
  };
  bool titled = titles.empty() || is_title(table.sheet());
  for (std::size_t index = 0; index < std::min(table.size(), kTopRows); ++index) {
    const Row row = table[index];
    for (std::size_t column = 0; !titled && column < std::min(row.size(), kMaxNamedColumns); ++column)
      titled = is_title(row[column]);
  }
  return titled && (columns.empty() || fits_columns(*this, table));
}

std::size_t Layout::Read::first_row_of(const Table& table) const {
  std::size_t index = 0;
  while (index < std::min(table.size(), kMaxRowsAboveHeader) && table[index].filled() < columns.size())
    ++index;
  return index;
}

Result<Layout> Layout::of(std::string name, std::string text) {
  Layout layout{.name = std::move(name), .text = std::move(text)};
  const Result<void> read = parse_toml(layout.text).and_then([&](const json::value& document) {
    return read_fields(document, "", [&](auto key, const auto& value, const auto& path) -> Result<void> {
      if (key == "title") return store(layout.title, read_name(value, path));
      if (key != "read") return unknown_field(path, "title and read");
      return read_items(
          value, path, [&](const json::value& item) { return read_form(item, layout.reads.emplace_back()); });
    });
  });
  if (read && !layout.reads.empty()) return layout;
  return refuse("bad_layout", fmt::format("the layout {}: {}", in_quotes(layout.name),
                                          read ? "it needs a [[read]]" : read.error().message));
}

Result<std::vector<Layout>> load_layouts(const std::string& folder) {
  std::map<std::string, std::string> paths;
  std::error_code error;
  if (!folder.empty()) {
    for (const auto& file : std::filesystem::directory_iterator(folder, error)) {
      if (file.path().extension() == ".toml") paths[file.path().stem()] = file.path();
    }
  }
  if (error) return refuse("bad_layout", fmt::format("--layouts {}: {}", printable(folder), error.message()));
  std::vector<Layout> layouts;
  for (const auto& [name, path] : paths) {
    Result<std::string> text = load_file(path);
    if (!text)
      return refuse("bad_layout", fmt::format("the layout {}: {}", in_quotes(name), text.error().message));
    if (auto read = store(layouts.emplace_back(), Layout::of(name, *std::move(text))); !read)
      return refuse(read.error());
  }
  std::ranges::copy_if(built_in_layouts(), std::back_inserter(layouts),
                       [&](const Layout& one) { return !paths.contains(one.name); });
  return layouts;
}

std::string layout_text(const Texts& headings, const LogOptions& flags) {
  std::string text = "[[read]]\n";
  // A JSON list of strings is TOML too.
  const auto add = [&](std::string_view key, const Texts& values) {
    if (!values.empty())
      text += fmt::format("{} = {}\n", key, to_text(json::array(values.begin(), values.end())));
  };
  Texts usable;
  std::ranges::copy_if(headings, std::back_inserter(usable), [](const std::string& heading) {
    return !name_key(heading).empty() && !is_digit(heading.front());
  });
  add("headings", usable);
  add("map", flags.mapping.map);
  add("set", flags.mapping.set);
  add("split", flags.mapping.split);
  add("in", flags.mapping.in);
  add("out", flags.mapping.out);
  add("where", flags.mapping.where);
  if (flags.anonymous) text += "anonymous = true\n";
  if (flags.alternate) text += "alternate = true\n";
  if (!flags.date_order.empty()) text += fmt::format("date_order = \"{}\"\n", flags.date_order);
  return text;
}

}  // namespace headcount::files
