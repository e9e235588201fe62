#include "formats/class_json.hpp"

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "formats/durations.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

constexpr std::array<std::string_view, 7> kDays{"sun", "mon", "tue", "wed", "thu", "fri", "sat"};

Result<std::chrono::weeks> read_every(const json::value& value, const std::string& path) {
  constexpr int kMostWeeks = 52;
  const std::string_view text = read_text(value, path).value_or("");
  int weeks = 0;
  if ((text.ends_with('w') || text.ends_with('W')) &&
      absl::SimpleAtoi({text.data(), text.size() - 1}, &weeks) && weeks >= 1 && weeks <= kMostWeeks)
    return std::chrono::weeks{weeks};
  return refuse("bad_value", path + R"( must be a number of weeks from "1w" to "52w")");
}

Result<void> check_dates(Date from, Date until, const std::string& path) {
  if (from < until) return {};
  return refuse("bad_value", path + ".until must lie after from; it is the first day that is left out");
}

Result<void> read_substitute(Substitute& substitute, const json::value& object, const std::string& where) {
  auto read = read_fields(object, where, [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "teacher") return store(substitute.teacher, read_id(value, path));
    if (key == "from") return store(substitute.from, read_date(value, path));
    if (key == "until") return store(substitute.until, read_date(value, path));
    return unknown_field(path, "teacher, from and until");
  });
  if (!read) return read;
  if (substitute.teacher.empty()) return refuse("missing_field", where + " needs teacher");
  return check_dates(substitute.from, substitute.until, where);
}

Result<void> read_class_key(ClassSettings& weekly, std::string_view key, const json::value& value,
                            const std::string& path) {
  if (key == "name") return store(weekly.name, read_name(value, path));
  if (key == "group") return store(weekly.group, read_id(value, path));
  if (key == "zone_id") return store(weekly.zone_id, read_id(value, path));
  if (key == "start") return store(weekly.start, read_time_of_day(value, path));
  if (key == "end") return store(weekly.end, read_time_of_day(value, path));
  if (key == "grace") return store(weekly.grace, read_duration(value, path));
  if (key == "early") return store(weekly.early, read_duration(value, path));
  if (key == "evidence") return store(weekly.evidence, read_choice<Evidence>(value, path, kEvidenceNames));
  if (key == "from") return store(weekly.from, read_date(value, path));
  if (key == "until") return store(weekly.until, read_date(value, path));
  if (key == "every") return store(weekly.every, read_every(value, path));
  if (key == "teacher") return store(weekly.teacher, read_id(value, path));
  if (key == "substitute") return read_substitute(weekly.substitute, value, path);
  if (key != "days") {
    return unknown_field(path,
                         "name, group, zone_id, days, start, end, from, until, every, teacher, substitute, "
                         "grace, early and evidence");
  }
  return read_items(value, path, [&](const json::value& day) {
    return store(weekly.days.emplace_back(), read_choice<std::chrono::weekday>(day, path, kDays));
  });
}

void write_dates(json::object& out, Date from, Date until) {
  if (from != kMinDate) out["from"] = format_date(from);
  if (until != kMaxDate) out["until"] = format_date(until);
}

}  // namespace

Result<ClassSettings> read_class(const json::value& object, const std::string& path) {
  ClassSettings weekly;
  const Result<void> read =
      read_fields(object, path, std::bind_front(read_class_key, std::ref(weekly))).and_then([&] {
        return check_dates(weekly.from, weekly.until, path);
      });
  if (!read) return refuse(read.error());
  for (const char* key : {"group", "zone_id", "days", "start", "end"}) {
    const json::value* value = object.get_object().if_contains(key);
    if (!value || value->is_null()) return refuse("missing_field", fmt::format("{} needs {}", path, key));
  }
  if (weekly.every.count() > 1 && weekly.from == kMinDate)
    return refuse("missing_field", path + " needs from, since every is counted from that week");
  if (weekly.early > std::chrono::days{1}) return refuse("bad_value", path + ".early must be at most 1d");
  return weekly;
}

json::object to_json(const ClassSettings& weekly) {
  json::array days;
  for (const std::chrono::weekday day : weekly.days) days.emplace_back(kDays.at(day.c_encoding()));
  json::object out{{"group", weekly.group},
                   {"zone_id", weekly.zone_id},
                   {"days", std::move(days)},
                   {"start", format_time_of_day(weekly.start)},
                   {"end", format_time_of_day(weekly.end)},
                   {"grace", format_duration(weekly.grace)}};
  if (!weekly.name.empty()) out["name"] = weekly.name;
  if (weekly.early != ClassSettings{}.early) out["early"] = format_duration(weekly.early);
  if (weekly.evidence) out["evidence"] = kEvidenceNames.at(static_cast<std::size_t>(*weekly.evidence));
  write_dates(out, weekly.from, weekly.until);
  if (weekly.every.count() > 1) out["every"] = fmt::format("{}w", weekly.every.count());
  if (!weekly.teacher.empty()) out["teacher"] = weekly.teacher;
  if (!weekly.substitute.teacher.empty()) {
    json::object& substitute = out["substitute"].emplace_object();
    substitute["teacher"] = weekly.substitute.teacher;
    write_dates(substitute, weekly.substitute.from, weekly.substitute.until);
  }
  return out;
}

Result<LessonChange> read_lesson_change(const json::value& object) {
  LessonChange change;
  const auto read = [&](std::string_view key, const json::value& value,
                        const std::string& path) -> Result<void> {
    if (key == "cancelled") return store(change.cancelled, read_flag(value, path));
    if (key == "date") return store(change.new_date, read_date(value, path));
    if (key == "start") return store(change.start, read_time_of_day(value, path));
    if (key == "end") return store(change.end, read_time_of_day(value, path));
    if (key == "zone_id") return store(change.zone_id, read_id(value, path));
    return unknown_field(path, "cancelled, date, start, end and zone_id");
  };
  return read_fields(object, "", read).map([&] { return change; });
}

}  // namespace headcount
