#include "formats/files/json_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>

#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"
#include "formats/json.hpp"

namespace headcount::files {
namespace {

/// A place in JSON text. It steps over the outermost brackets itself and leaves each value to the parser,
/// so that every row has its line and no more than one row is parsed at a time.
class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) { skip(0); }

  bool done() const { return rest_.empty(); }
  std::uint32_t line() const { return line_; }
  std::string_view rest_of_line() const { return rest_.substr(0, rest_.find_first_of("\r\n")); }

  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    skip(1);
    return true;
  }
  void skip_line() { skip(rest_of_line().size()); }

  /// Stays where it is if no value is there.
  Result<json::value> take_value(json::parser& parser, json::storage_ptr storage = {}) {
    boost::system::error_code error;
    parser.reset(std::move(storage));
    const std::size_t used = parser.write_some(rest_.data(), rest_.size(), error);
    if (error) return refuse("not_json", fmt::format("not JSON: {}", error.message()));
    skip(used);
    return parser.release();
  }

  /// Of objects, or empty.
  bool at_list() const {
    Cursor ahead = *this;
    return ahead.take('[') && (ahead.take('{') || ahead.take(']'));
  }
  bool at_object() const { return rest_.starts_with('{'); }
  bool at_list_of_objects() const {
    Cursor ahead = *this;
    return ahead.take('[') && ahead.take('{');
  }

 private:
  void skip(std::size_t size) {
    size = std::min(rest_.find_first_not_of(" \t\r\n", size), rest_.size());
    line_ += std::ranges::count(rest_.substr(0, size), '\n');
    rest_.remove_prefix(size);
  }

  std::string_view rest_;
  std::uint32_t line_ = 1;
};

json::parse_options parse_options() {
  json::parse_options options;
  options.max_depth = kMaxJsonDepth;
  options.allow_trailing_commas = true;
  return options;
}

class JsonRows {
 public:
  explicit JsonRows(std::size_t text_bytes) : most_bytes_(table_limit(text_bytes)) {}

  Result<Table> read(Cursor in) && {
    if (const std::optional<Cursor> list = wrapped_list(in)) {
      in = *list;
      in.take('[');
      numbers_items_ = true;
      if (auto done = read_list(in); !done) return refuse(done.error());
    } else {
      numbers_items_ = in.at_list();
      while (!in.done()) {
        if (auto done = in.at_list() && in.take('[') ? read_list(in) : read_line(in); !done)
          return refuse(done.error());
      }
    }
    if (names_.empty() && table_.size() > 0)
      return refuse("not_json", fmt::format("{}: {}", row_name(table_[0].line(), table_.item_lines()),
                                            table_.fault_of(table_[0])));
    if (names_.empty()) return std::move(table_);
    for (const std::string& name : names_) table_.add_cell(name);
    const std::size_t rows = table_.size();
    table_.end_row(1);
    if (table_.size() > rows) table_.move_last_row_first();
    return std::move(table_);
  }

 private:
  static tl::unexpected<Problem> flaw(std::uint32_t line, std::string_view cause) {
    return refuse("not_json", fmt::format("line {}: {}", line, cause));
  }

  /// The one list of objects in a document such as {"events": [...], "next": null}. A lone member of a
  /// roster has that shape too, with its cards.
  std::optional<Cursor> wrapped_list(Cursor in) {
    std::vector<Cursor> lists;
    if (!in.take('{')) return std::nullopt;
    do {
      const Result<json::value> key = in.take_value(parser_);
      if (!key || !in.take(':')) return std::nullopt;
      if (in.at_list_of_objects() && *key != "cards") lists.push_back(in);
      if (!in.take_value(parser_)) return std::nullopt;
    } while (in.take(','));
    if (!in.take('}') || !in.done() || lists.size() != 1) return std::nullopt;
    return lists.front();
  }

  Result<void> read_list(Cursor& in) {
    while (!in.take(']')) {
      const std::uint32_t line = in.line();
      if (auto added = add_row(in); !added) return flaw(line, added.error().message);
      if (in.take(',')) continue;
      if (in.take(']')) break;
      return flaw(in.line(), "not JSON: a comma or a closing bracket is missing");
    }
    return {};
  }

  Result<void> read_line(Cursor& in) {
    const std::uint32_t line = in.line();
    const Result<void> added =
        in.at_object() ? add_row(in) : refuse("not_json", "a row must be a JSON object");
    if (added) {
      in.take(',');
      return {};
    }
    // The lines of an indented object are no rows of their own.
    if (added.error().code != "not_json" || trimmed(in.rest_of_line()) == "{") {
      return flaw(line, added.error().message);
    }
    table_.add_broken_row(number_of_row(line), added.error().message);
    in.skip_line();
    return {};
  }

  std::uint32_t number_of_row(std::uint32_t line) { return numbers_items_ ? table_.add_item(line) : line; }

  Result<void> add_row(Cursor& in) {
    const std::uint32_t line = in.line();
    memory_.release();
    const Result<json::value> value = in.take_value(parser_, &memory_);
    if (!value) return refuse(value.error());
    if (!value->is_object()) {
      table_.add_broken_row(number_of_row(line), "a row must be a JSON object");
      return {};
    }
    cells_.clear();
    collect(value->get_object(), "");
    if (names_.size() > kMaxColumns || table_.bytes() > most_bytes_) {
      return refuse("too_large", "the objects have too many different keys to make a table");
    }
    for (const json::value* cell : cells_) add_cell(cell);
    table_.end_row(number_of_row(line));
    return {};
  }

  void collect(const json::object& object, const std::string& prefix) {
    for (const auto& member : object) {
      if (names_.size() > kMaxColumns) return;
      std::string name = prefix;
      name += member.key();
      if (member.value().is_object()) {
        collect(member.value().get_object(), name.substr(0, kMaxNameBytes) + '.');
        continue;
      }
      const auto [found, added] = columns_.try_emplace(name, names_.size());
      if (added) names_.push_back(std::move(name));
      cells_.resize(std::max(cells_.size(), found->second + 1));
      cells_[found->second] = &member.value();
    }
  }

  void add_cell(const json::value* value) {
    if (!value || value->is_null()) return table_.add_cell({});
    if (value->is_string()) return table_.add_cell(value->get_string());
    if (value->is_int64()) return table_.add_cell(std::to_string(value->get_int64()));
    table_.add_cell(value->is_double() ? fmt::format("{}", value->get_double()) : to_text(*value));
  }

  std::size_t most_bytes_;
  bool numbers_items_ = false;
  std::array<unsigned char, 4096> buffer_{};
  json::monotonic_resource memory_{buffer_.data(), buffer_.size()};
  json::parser parser_{{}, parse_options()};
  Table table_{Table::Format::json};
  std::vector<std::string> names_;
  absl::flat_hash_map<std::string, std::size_t> columns_;
  std::vector<const json::value*> cells_;
};

}  // namespace

bool looks_like_json(std::string_view text) {
  const auto opens = [](Cursor in) {
    return in.at_list() || (in.take('{') && (in.take('"') || in.take('}')));
  };
  Cursor in(text);
  if (opens(in)) return true;
  // The first line of a log may be cut short. A table's header is followed by more than JSON.
  in.skip_line();
  const std::string_view second = trimmed(in.rest_of_line());
  return opens(in) && (second.size() == 1 || parse_json(second).has_value());
}

Result<Table> read_json_table(std::string_view text) { return JsonRows(text.size()).read(Cursor(text)); }

}  // namespace headcount::files
