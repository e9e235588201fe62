#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/profiles/profile.hpp"
#include "formats/settings_toml.hpp"

namespace headcount::profiles {
namespace {

/// One value or a list of them, each as text.
std::vector<std::string> texts_of(const json::value& value) {
  std::vector<std::string> texts;
  const json::array* list = value.if_array();
  for (const json::value& item : list ? std::span(list->data(), list->size()) : std::span(&value, 1))
    texts.push_back(text_of(item));
  return texts;
}

std::vector<std::string> folded_texts_of(const json::value& value) {
  std::vector<std::string> texts = texts_of(value);
  std::ranges::transform(texts, texts.begin(), files::folded);
  return texts;
}

Result<void> read_format(Syntax& syntax, const json::value& value) {
  const std::vector<std::string> names = folded_texts_of(value);
  const auto has = [&](std::string_view name) { return std::ranges::find(names, name) != names.end(); };
  syntax.json = has("json");
  syntax.xml = has("xml");
  syntax.text = has("text");
  if (names.size() == 1 ? syntax.json || syntax.xml || syntax.text
                        : names.size() == 2 && syntax.json && (syntax.xml || syntax.text))
    return {};
  return refuse("bad_value", R"(format must be "json", "xml", "text", ["json", "xml"] or ["json", "text"])");
}

files::Vocabulary event_vocabulary() {
  static const auto fields = [] {
    std::array<files::Synonyms, kEventFields> all{};
    for (std::size_t number = 0; number < all.size(); ++number)
      all.at(number).field = static_cast<files::Field>(number);
    return all;
  }();
  return fields;
}

Result<Path> read_path(const json::value& value, const std::string& where) {
  return read_text(value, where).and_then(Path::of).map_error([&](Problem problem) {
    return problem.message.starts_with(where) ? std::move(problem)
                                              : Problem{problem.code, where + ": " + problem.message};
  });
}

}  // namespace

/// Turns one `[[read]]` into reading flags, with each path as the number of a column.
class ProfileBuilder {
 public:
  Result<Profile::Read> build(const json::value& table, const std::string& where) && {
    const Result<void> done = read_fields(
        table, where, [&](auto key, const auto& value, const auto& path) { return add(key, value, path); });
    if (!done) return refuse(done.error());
    Result<files::Mapping> mapping = files::Mapping::of(flags_, event_vocabulary());
    if (!mapping) {
      // Without the flag that it quotes, which is none that the user wrote.
      const std::string& message = mapping.error().message;
      const std::size_t end = message.find("\": ");
      return refuse("bad_value", where + ": " + message.substr(end == std::string::npos ? 0 : end + 3));
    }
    read_.mapping = *std::move(mapping);
    return settle_kind(where).map([&] { return std::move(read_); });
  }

 private:
  Result<void> settle_kind(const std::string& where) {
    const files::Columns columns = files::Columns::of(read_.mapping, {}).value();
    const bool names_device = columns.has(files::Field::device_id);
    const bool gives_more = std::ranges::any_of(event_vocabulary(), [&](const files::Synonyms& each) {
      return each.field != files::Field::device_id && columns.has(each.field);
    });
    if (!read_.reason.empty()) read_.kind = Kind::rejected;
    if (gives_more && !read_.makes_events())
      return refuse("bad_value", where + " makes no event, so it can map only device_id");
    if (gives_more || read_.kind == Kind::ignored || read_.kind == Kind::rejected) return {};
    if (!names_device || read_.kind == Kind::area || read_.kind == Kind::view)
      return refuse("missing_field", where + " needs a map");
    const bool describes = read_.each || read_.needs || !read_.only.empty() || !read_.when.empty() ||
                           !read_.mapping.filters.empty() || !read_.mapping.splits.empty();
    if (read_.kind == Kind::event) read_.kind = describes ? Kind::status : Kind::sender;
    return {};
  }

  Result<void> add(std::string_view key, const json::value& value, const std::string& path) {
    if (key == "each") return store(read_.each, read_path(value, path));
    if (key == "needs") return store(read_.needs, read_path(value, path));
    if (key == "kind") {
      constexpr std::array<std::string_view, 8> kKinds{"event",   "area",   "state",   "view",
                                                       "ignored", "camera", "offline", "online"};
      return store(read_.kind, read_choice<Kind>(value, path, kKinds));
    }
    if (key == "reject") return store(read_.reason, read_text(value, path));
    if (key == "interval_start") return store(read_.interval_start, column_for(text_of(value), path));
    if (key == "only") {
      read_.only = texts_of(value);
      return {};
    }
    if (key == "alternate") {
      read_.alternate = folded_texts_of(value);
      return {};
    }
    if (key == "in" || key == "out") {
      (key == "in" ? flags_.in : flags_.out) = texts_of(value);
      return {};
    }
    if (std::ranges::count(std::array{"map", "set", "default", "split", "when", "where", "unless"}, key) ==
        0) {
      return unknown_field(path,
                           "each, needs, only, when, where, unless, map, set, split, in, out, alternate, "
                           "default, interval_start, kind and reject");
    }
    return read_fields(
        value, path, [&](auto name, const json::value& given, const auto& where) -> Result<void> {
          if (given.is_object())
            return refuse("bad_value",
                          where + " is a table; put a path that has dots in quotes, such as \"a.b\"");
          return add_pair(key, name, given, where);
        });
  }

  Result<void> add_pair(std::string_view key, std::string_view name, const json::value& value,
                        const std::string& where) {
    const std::string text = text_of(value);
    // A flag is cut at its first equals sign.
    if ((key == "map" || key == "set") && name.find('=') != std::string_view::npos)
      return refuse("bad_value", where + " is no field of an event");
    if (key == "map")
      return numbered(text, where).map([&](const auto& source) {
        flags_.map.push_back(fmt::format("{}={}", name, source));
      });
    if (key == "set") {
      flags_.set.push_back(fmt::format("{}={}", name, text));
      return {};
    }
    if (key == "default") {
      const auto field =
          std::ranges::find(event_vocabulary(), name, [](const auto& known) { return name_of(known.field); });
      if (field == event_vocabulary().end()) return refuse("bad_value", where + " is no field of an event");
      read_.defaults[field->field] = text;
      return {};
    }
    return column_for(name, where).map([&](std::size_t column) {
      if (key == "when" || key == "unless") {
        (key == "when" ? read_.when : read_.unless).emplace_back(column, folded_texts_of(value));
        return;
      }
      for (const std::string& each : texts_of(value))
        (key == "split" ? flags_.split : flags_.where).push_back(fmt::format("{}={}", column + 1, each));
    });
  }

  /// A path, or a template of them.
  Result<std::string> numbered(std::string_view source, const std::string& where) {
    if (source.find('{') == std::string_view::npos)
      return column_for(source, where).map([](std::size_t column) { return std::to_string(column + 1); });
    std::string text;
    for (std::size_t open = 0; (open = source.find('{')) != std::string_view::npos;) {
      const std::size_t close = source.find('}', open);
      if (close == std::string_view::npos) break;
      const Result<std::size_t> column = column_for(source.substr(open + 1, close - open - 1), where);
      if (!column) return refuse(column.error());
      text += fmt::format("{}{{{}}}", source.substr(0, open), *column + 1);
      source.remove_prefix(close + 1);
    }
    return text.append(source);
  }

  Result<std::size_t> column_for(std::string_view name, const std::string& where) {
    constexpr std::size_t kMostPaths = 100;
    if (read_.columns.size() == kMostPaths)
      return refuse("too_long", fmt::format("{}: a read has at most {} paths", where, kMostPaths));
    Profile::Column& column = read_.columns.emplace_back(Profile::Column{std::string(name)});
    const bool level = name.starts_with("$topic.") && files::column_number(name.substr(name.find('.') + 1));
    if (name != "$topic" && !level && !name.starts_with("$query.")) {
      if (name.starts_with('$'))
        return refuse("bad_value",
                      fmt::format("{}: {} is not $topic, $topic.N or $query.NAME", where, in_quotes(name)));
      if (auto parsed = store(column.path, read_path(json::value(name), where)); !parsed)
        return refuse(parsed.error());
    }
    return read_.columns.size() - 1;
  }

  files::MappingFlags flags_;
  Profile::Read read_;
};

Result<Profile> Profile::of(std::string_view toml) {
  const Result<json::value> document = parse_toml(toml);
  if (!document) return refuse(document.error());
  Profile profile;
  const Result<void> done =
      read_fields(*document, "", [&](auto key, const json::value& value, const auto& path) -> Result<void> {
        if (key == "format") return read_format(profile.syntax_, value);
        if (key == "separator") return store(profile.syntax_.separator, read_text(value, path));
        if (key == "columns") {
          profile.syntax_.columns = texts_of(value);
          return {};
        }
        if (key != "read") return unknown_field(path, "format, separator, columns and [[read]]");
        const auto add = [&](const json::value& table) {
          const std::string where = fmt::format("read[{}]", profile.reads_.size());
          return store(profile.reads_.emplace_back(), ProfileBuilder().build(table, where));
        };
        return value.is_object() ? add(value) : read_items(value, path, add);
      });
  if (!done) return refuse(done.error());
  if (profile.reads_.empty()) return refuse("missing_field", "a profile needs a [[read]]");
  if (profile.syntax_.separator.empty()) return refuse("bad_value", "separator is empty");
  std::ranges::stable_partition(profile.reads_, [](const Read& read) { return read.kind != Kind::rejected; });
  // A profile that does nothing but name the sender is for heartbeats.
  if (std::ranges::all_of(profile.reads_, [](const Read& read) { return read.kind == Kind::sender; })) {
    for (Read& read : profile.reads_) read.kind = Kind::status;
  }
  return profile;
}

}  // namespace headcount::profiles
