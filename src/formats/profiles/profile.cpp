#include "formats/profiles/profile.hpp"

#include <absl/container/flat_hash_set.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "counting/limits.hpp"
#include "formats/event_json.hpp"
#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::profiles {
namespace {

using files::Field;

std::string from_envelope(std::string_view name, const Envelope& envelope) {
  if (name == "$topic") return envelope.topic;
  const std::string_view part = name.substr(name.find('.') + 1);
  if (name.starts_with("$query.")) {
    const auto found = std::ranges::find(envelope.query, part,
                                         [](const auto& pair) { return std::string_view(pair.first); });
    return found == envelope.query.end() ? "" : found->second;
  }
  const std::vector<std::string> levels = absl::StrSplit(envelope.topic, '/');
  const std::size_t level = files::column_number(part).value();
  return level < levels.size() ? levels[level] : "";
}

/// Where a path finds several numbers, as for adults and children, they add up.
Result<json::value> sum_of(std::string_view text, Field field) {
  std::int64_t sum = 0;
  for (const std::string_view part : files::split(text, "\n")) {
    const std::optional<std::int64_t> number = files::whole_number(part);
    if (!number || (field != Field::seq && (*number < 0 || *number > kMaxTotal)) ||
        __builtin_add_overflow(sum, *number, &sum))
      return refuse("bad_value",
                    fmt::format("{} {} is not a whole number of people", name_of(field), in_quotes(part)));
  }
  return sum;
}

/// Mends what devices write in place of RFC 3339: slashes in the date, and an offset such as -5:00.
json::value time_of(std::string_view text) {
  if (double unix_time = 0;
      absl::SimpleAtod({text.data(), text.size()}, &unix_time) && std::isfinite(unix_time))
    return unix_time;
  constexpr std::size_t kDateLength = 10;
  std::string time(text);
  if (time.size() < kDateLength) return json::value(time);
  if (time[4] == '/' && time[7] == '/') time[4] = time[7] = '-';
  const std::size_t sign = time.find_first_of("+-", kDateLength);
  if (sign != std::string::npos && sign + 2 < time.size() && time[sign + 2] == ':')
    time.insert(sign + 1, "0");
  return json::value(time);
}

/// Whether the field says what happened, and not only where and when.
bool says_what(Field field) {
  using enum Field;
  return std::ranges::count(std::array{person_id, card_id, present, in, out, in_total, out_total, count},
                            field) > 0;
}

using Values = absl::flat_hash_set<const json::value*>;

json::value without(const json::value& value, const Values& left_out) {
  if (const json::array* list = value.if_array()) {
    json::array kept;
    for (const json::value& item : *list) {
      if (!left_out.contains(&item)) kept.push_back(without(item, left_out));
    }
    return kept;
  }
  if (!value.is_object()) return value;
  json::object kept;
  for (const auto& member : value.get_object()) {
    if (!left_out.contains(&member.value())) kept[member.key()] = without(member.value(), left_out);
  }
  return kept;
}

Result<json::value> value_of(Field field, std::string_view text, const files::Mapping& mapping) {
  using enum Field;
  if (field == in || field == out || field == in_total || field == out_total || field == count ||
      field == seq)
    return sum_of(text, field);
  if (field == present) {
    return files::items_of(text, "an id in present").map([](const auto& ids) {
      return json::value(json::array(ids.begin(), ids.end()));
    });
  }
  if (text.find('\n') != std::string_view::npos)
    return refuse("bad_value", fmt::format("{} has several values; `each` can walk to one", name_of(field)));
  if (field == direction) {
    if (const std::optional<Direction> way = mapping.direction_of(text))
      return json::value(headcount::name_of(*way));
    return refuse("bad_direction",
                  fmt::format("direction {} is neither in nor out; a profile's `in` and `out` can say which",
                              in_quotes(text)));
  }
  return field == timestamp || field == expires_at ? time_of(text) : json::value(text);
}

}  // namespace

/// Reads the documents of one payload into its Contents.
class DocumentReader {
 public:
  DocumentReader(const Profile& profile, const Envelope& envelope, std::size_t bytes, std::size_t most)
      : reads_(profile.reads_), envelope_(envelope), budget_(bytes), most_(most) {
    columns_.reserve(reads_.size());
    for (const Read& read : reads_)
      columns_.emplace_back(files::Columns::of(read.mapping, {}).value()).read_literally();
  }

  bool out_of_bytes() const { return budget_.used_up(); }
  bool too_many() const { return contents_.entries.size() + contents_.alive.size() > most_; }
  Contents& contents() { return contents_; }
  /// The text of each document, or rest of a document, that is not known.
  const std::vector<std::string>& unknown() const { return unknown_; }
  /// Says why the first of them is not known.
  const std::string& reason() const { return reason_; }

  void read(const Document& document) {
    findings_ = {.entries = contents_.entries.size(),
                 .alive = contents_.alive.size(),
                 .notices = contents_.notices.size()};
    for (std::size_t at = 0; at < reads_.size() && !document.value.is_null(); ++at) {
      const Read& read = reads_[at];
      const Scope root{&document.value};
      const Path::Search records = read.each ? read.each->search(root, budget_) : Path::Search{{root}};
      findings_.known |= read.makes_events() && records.found.empty() && records.met_empty_list;
      for (const Scope& record : records.found) {
        if (out_of_bytes() || too_many()) return;
        read_record(read, columns_[at], record);
      }
    }
    if (!findings_.known || findings_.rejected_by) set_aside(document);
    compare_areas();
  }

 private:
  using Read = Profile::Read;

  /// What the reads have made of the present document.
  struct Findings {
    std::size_t entries = 0, alive = 0, notices = 0;  ///< How many the earlier documents gave.
    bool known = false;
    Values taken;    ///< The records that a read knows.
    Values counted;  ///< The records that made an entry.
    const Read* rejected_by = nullptr;
    std::string sender;
  };

  bool has_shape(const Read& read, const Scope& record) {
    if (read.needs && read.needs->follow(record, budget_).empty()) return false;
    if (read.only.empty()) return true;
    const json::object* members = record.back()->if_object();
    return members && std::ranges::all_of(*members, [&](const auto& member) {
             return std::ranges::count(read.only, std::string_view(member.key())) > 0;
           });
  }

  void read_record(const Read& read, const files::Columns& columns, const Scope& record) {
    if (read.kind == Kind::rejected && findings_.taken.contains(record.back())) return;
    if (!has_shape(read, record)) return;
    files::Table table(files::Table::Format::json);
    for (const Profile::Column& column : read.columns) {
      std::string cell = column.path ? "" : from_envelope(column.name, envelope_);
      for (const Scope& found : column.path ? column.path->follow(record, budget_) : std::vector<Scope>())
        cell.append(cell.empty() ? "" : "\n").append(text_of(*found.back()));
      if (!budget_.spend(cell.size())) return;
      table.add_cell(cell);
    }
    // A table leaves out a blank row.
    table.add_cell("end");
    table.end_row(1);
    const files::Row row = table[0];
    const auto holds = [&](const auto& condition) {
      return std::ranges::count(condition.second, files::folded(row[condition.first])) > 0;
    };
    if (!std::ranges::all_of(read.when, holds)) return;
    const bool ruled_out = std::ranges::any_of(read.unless, holds);
    const bool kept = !ruled_out && columns.keeps(row);
    files::Values values;
    const Result<void> fits = columns.read(row, values);
    std::string device_id = clean_id(device_in(values), "device_id").value_or("");
    if (!read.makes_events()) {
      if (kept && fits) take_message(read, record, std::move(device_id));
      return;
    }

    Contents::Entry entry{.device_id = std::move(device_id), .kind = read.kind};
    const bool says_something = fill(entry, read, columns, values, fits);
    // A record that `where` skips, such as a refused swipe, is known if it could have made an event.
    if (ruled_out || (says_something && (kept || (fits && has_filtered_values(read, row))))) take(record);
    if (!kept) return;
    if (read.interval_start && !row[*read.interval_start].empty())
      entry.interval_start = time_of(row[*read.interval_start]);
    findings_.counted.insert(record.back());
    contents_.entries.push_back(std::move(entry));
  }

  static bool has_filtered_values(const Read& read, const files::Row& row) {
    return std::ranges::none_of(read.mapping.filters, [&](const files::Filter& filter) {
      return row[files::column_number(filter.column).value()].empty() &&
             std::ranges::count(filter.values, "") == 0;
    });
  }

  /// The id "{serial}/{line}" of a record with no line is that of the whole device.
  static std::string_view device_in(const files::Values& values) {
    std::string_view id = values[Field::device_id];
    if (id.ends_with('/')) id.remove_suffix(1);
    return id;
  }

  /// Gives the entry its event, or the reason why there is none. Returns whether the record says what
  /// happened.
  static bool fill(Contents::Entry& entry, const Read& read, const files::Columns& columns,
                   const files::Values& values, Result<void> verdict) {
    json::object event;
    bool says_something = false;
    for (std::size_t number = 0; number < kEventFields; ++number) {
      const auto field = static_cast<Field>(number);
      std::string_view text = field == Field::device_id ? device_in(values) : values[field];
      if (text.empty()) text = read.defaults[field];
      says_something |= says_what(field) && !text.empty();
      if (field == Field::direction && std::ranges::count(read.alternate, files::folded(text)) > 0) {
        entry.undirected = true;
        event["direction"] = "in";
        continue;
      }
      if (verdict && !text.empty())
        verdict = store(event[name_of(field)], value_of(field, text, read.mapping));
      // Else it would count at the time of its arrival, and again each time that it is resent.
      if (verdict && text.empty() && field == Field::timestamp && columns.has(field))
        verdict = refuse("missing_field", "the record lacks its timestamp");
    }
    entry.event = verdict.map([&] { return json::value(std::move(event)); });
    return says_something;
  }

  void take(const Scope& record) {
    findings_.known = true;
    findings_.taken.insert(record.back());
  }

  void take_message(const Read& read, const Scope& record, std::string device_id) {
    if (!device_id.empty()) findings_.sender = device_id;
    if (read.kind == Kind::rejected) {
      if (!findings_.rejected_by) findings_.rejected_by = &read;
      return;
    }
    if (read.kind != Kind::sender) take(record);
    if (device_id.empty() || read.kind == Kind::ignored) return;
    if (read.kind == Kind::status || read.kind == Kind::sender) {
      contents_.alive.push_back(std::move(device_id));
      return;
    }
    // Each line of a picture would give the same notice.
    Contents::Notice notice{read.kind, std::move(device_id)};
    if (contents_.notices.empty() || contents_.notices.back() != notice)
      contents_.notices.push_back(std::move(notice));
  }

  /// Keeps the document for a replay, which must not count again what counts now. JSON can be kept without
  /// the records that count. Otherwise nothing of the document counts until the replay.
  void set_aside(const Document& document) {
    if (reason_.empty()) {
      reason_ = findings_.rejected_by ? findings_.rejected_by->reason
                                      : "no [[read]] of the profile knows this payload";
      if (!findings_.sender.empty())
        reason_ = fmt::format("device {}: {}", in_quotes(findings_.sender), reason_);
    }
    const bool is_json = document.source.empty();
    if (findings_.known && is_json && !findings_.counted.empty() &&
        !findings_.counted.contains(&document.value)) {
      unknown_.push_back(to_text(without(document.value, findings_.counted)));
      return;
    }
    unknown_.push_back(is_json ? to_text(document.value) : std::string(document.source));
    contents_.entries.resize(findings_.entries);
    contents_.alive.resize(findings_.alive);
    contents_.notices.resize(findings_.notices);
  }

  void compare_areas() {
    const auto entries = std::span(contents_.entries).subspan(findings_.entries);
    const auto first = std::ranges::find(entries, Kind::area, &Contents::Entry::kind);
    if (first == entries.end()) return;
    const bool lines = std::ranges::count(entries, Kind::event, &Contents::Entry::kind) > 0;
    const bool areas = std::ranges::any_of(entries, [&](const Contents::Entry& entry) {
      return entry.kind == Kind::area && entry.device_id != first->device_id;
    });
    for (Contents::Entry& entry : entries) {
      entry.beside_lines = entry.kind == Kind::area && lines;
      entry.beside_areas = entry.kind == Kind::area && areas;
    }
  }

  const std::vector<Read>& reads_;
  const Envelope& envelope_;
  std::vector<files::Columns> columns_;
  Budget budget_;
  std::size_t most_;
  Contents contents_;
  Findings findings_;
  std::vector<std::string> unknown_;
  std::string reason_;
};

Result<Contents> Profile::read(std::string_view payload, const Envelope& envelope, std::size_t most) const {
  const Result<Documents> documents = documents_of(payload, syntax_, most);
  if (!documents) return refuse(documents.error());
  const std::size_t most_bytes = files::table_limit(payload.size());
  DocumentReader reader(*this, envelope, most_bytes, most);
  for (const Document& document : documents->items) {
    reader.read(document);
    if (reader.too_many())
      return refuse("too_large", fmt::format("a payload holds at most {} records", most));
    if (reader.out_of_bytes())
      return refuse("too_large",
                    fmt::format("the payload's records expand to more than {} MiB", most_bytes >> 20));
  }
  Contents& contents = reader.contents();
  if (!reader.unknown().empty()) {
    // The pictures of a multipart payload are never kept.
    const bool whole = contents.entries.empty() && contents.notices.empty() && documents->delimiter.empty();
    contents.unknown = {{std::string(kUnknownPayload), reader.reason()},
                        whole ? std::string(payload) : payload_of(reader.unknown(), *documents, syntax_)};
  }
  return std::move(contents);
}

}  // namespace headcount::profiles
