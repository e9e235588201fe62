#include "formats/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <absl/strings/match.h>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <cmath>

#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

tl::unexpected<Problem> must_be(std::string_view field, std::string_view kind) {
  return refuse("bad_value", fmt::format("{} must be {}", field, kind));
}

/// As json::serialize, which spells 12.5 as 1.25E1. People read these replies too.
void write_json(std::string& text, const json::value& value) {
  if (const auto* object = value.if_object()) {
    text += '{';
    for (const auto& member : *object) {
      if (&member != object->begin()) text += ',';
      write_json_string(text, member.key());
      text += ':';
      write_json(text, member.value());
    }
    text += '}';
  } else if (const auto* array = value.if_array()) {
    text += '[';
    for (const json::value& item : *array) {
      if (&item != array->begin()) text += ',';
      write_json(text, item);
    }
    text += ']';
  } else if (const auto* string = value.if_string()) {
    write_json_string(text, *string);
  } else if (const std::int64_t* whole = value.if_int64()) {
    write_json_number(text, *whole);
  } else if (const double* number = value.if_double()) {
    text += std::isfinite(*number) ? fmt::format("{}", *number) : "null";
  } else if (const bool* flag = value.if_bool()) {
    text += *flag ? "true" : "false";
  } else {
    text += value.is_null() ? "null" : json::serialize(value);
  }
}

}  // namespace

Result<json::value> parse_json(std::string_view text, json::storage_ptr storage) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  json::parse_options options;
  options.max_depth = kMaxJsonDepth;
  std::array<unsigned char, 4096> scratch;
  json::parser parser({}, options, scratch.data(), scratch.size());
  parser.reset(std::move(storage));
  boost::system::error_code error;
  const std::size_t used = parser.write(text.data(), text.size(), error);
  if (!error) return parser.release();
  if (error == json::error::too_deep) {
    return refuse("not_json", fmt::format("the JSON is nested more than {} deep", kMaxJsonDepth));
  }
  return refuse("not_json", fmt::format("not JSON: {} at byte {}", error.message(), used));
}

std::string to_text(const json::value& value) {
  std::string text;
  if (value.is_structured()) text.reserve(256);
  write_json(text, value);
  return text;
}

void write_json_string(std::string& out, std::string_view text) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; })) {
    out += json::serialize(json::string_view(text));
  } else {
    ((out += '"') += text) += '"';
  }
}

void write_json_number(std::string& out, std::int64_t number) {
  const fmt::format_int digits(number);
  out.append(digits.data(), digits.size());
}

json::value text_or_null(std::string_view text) { return text.empty() ? json::value() : json::value(text); }

json::value time_or_null(std::optional<Instant> time, const TimeZone& zone) {
  return text_or_null(time ? format_time(*time, zone) : "");
}

Result<std::string> read_id(const json::value& value, std::string_view field) {
  if (const auto* text = value.if_string()) return required_id(*text, field);
  if (const auto* number = value.if_int64()) return std::to_string(*number);
  if (const auto* number = value.if_uint64()) return std::to_string(*number);
  return must_be(field, "a string or a whole number");
}

Result<std::string> read_name(const json::value& value, std::string_view field) {
  return read_text(value, field).and_then([&](std::string_view text) { return clean_id(text, field); });
}

Result<std::int64_t> read_whole(const json::value& value, std::string_view field, std::int64_t least,
                                std::int64_t most) {
  boost::system::error_code error;
  const auto number = value.to_number<std::int64_t>(error);
  if (!error && number >= least && number <= most) return number;
  return must_be(field, fmt::format("a whole number from {} to {}", least, most));
}

Result<bool> read_flag(const json::value& value, std::string_view field) {
  if (const bool* flag = value.if_bool()) return *flag;
  return must_be(field, "true or false");
}

Result<std::string_view> read_text(const json::value& value, std::string_view field) {
  if (const auto* text = value.if_string()) return std::string_view{*text};
  return must_be(field, "a string");
}

Result<Instant> read_time(const json::value& value, const TimeZone& zone, std::string_view field) {
  if (const auto* text = value.if_string()) return parse_time(*text, zone, field);
  if (value.is_number()) return from_unix_time(value.to_number<double>(), field);
  return refuse("bad_time", fmt::format("{} must be a time such as \"2026-03-02T08:30:00+01:00\"", field));
}

Result<Date> read_date(const json::value& value, std::string_view field) {
  return read_text(value, field).and_then([&](std::string_view text) { return parse_date(text, field); });
}

Result<TimeOfDay> read_time_of_day(const json::value& value, std::string_view field) {
  return read_text(value, field).and_then([&](std::string_view text) {
    return parse_time_of_day(text, field);
  });
}

Result<Duration> read_duration(const json::value& value, std::string_view field) {
  if (const auto* text = value.if_string()) return parse_duration(*text, field);
  return refuse("bad_duration",
                fmt::format("{} must be a duration with its unit, such as \"90s\" or \"12h\"", field));
}

Result<unsigned> read_index(const json::value& value, std::string_view field,
                            std::span<const std::string_view> names) {
  const std::string_view text = read_text(value, field).value_or("");
  for (unsigned index = 0; index < names.size(); ++index) {
    const std::string_view name = names[index];
    if (absl::EqualsIgnoreCase({text.data(), text.size()}, {name.data(), name.size()})) return index;
  }
  return refuse("bad_value", fmt::format("{} must be one of: {}", field, fmt::join(names, ", ")));
}

std::string id_in(const json::value& object, std::string_view key) {
  const json::value* id = object.is_object() ? object.get_object().if_contains(key) : nullptr;
  return id ? read_id(*id, key).value_or("") : "";
}

Result<void> read_fields(const json::value& object, const std::string& path, const FieldReader& read) {
  if (!object.is_object()) return must_be(path.empty() ? "the document" : path, "an object");
  for (const auto& [key, value] : object.get_object()) {
    if (value.is_null()) continue;
    const std::string name(key);
    if (auto done = read(key, value, path.empty() ? name : fmt::format("{}.{}", path, name)); !done)
      return done;
  }
  return {};
}

Result<void> read_items(const json::value& array, std::string_view field,
                        const std::function<Result<void>(const json::value&)>& read) {
  if (!array.is_array()) return must_be(field, "a list");
  for (const json::value& item : array.get_array()) {
    if (auto done = read(item); !done) return done;
  }
  return {};
}

tl::unexpected<Problem> unknown_field(std::string_view path, std::string_view known) {
  return refuse("unknown_field", fmt::format("unknown field {}; the fields are {}", in_quotes(path), known));
}

}  // namespace headcount
