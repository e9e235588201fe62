#include "formats/files/lesson_cells.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bitset>
#include <charconv>
#include <cmath>

#include "formats/files/words.hpp"
#include "formats/files/written_time.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"

namespace headcount::files {
namespace {

constexpr std::size_t kLongestLessonCell = 200;
constexpr std::chrono::hours kHalfDay{12};

/// Returns the cell folded, with a plain dash for each way to write a range.
std::string with_plain_dashes(std::string_view cell) {
  return absl::StrReplaceAll(folded(cell), {{"–", "-"},
                                            {"—", "-"},
                                            {"‐", "-"},
                                            {"−", "-"},
                                            {"~", "-"},
                                            {"至", "-"},
                                            {"到", "-"},
                                            {" to ", "-"},
                                            {" through ", "-"},
                                            {" thru ", "-"}});
}

/// Takes a day's name, or the start of one, from the front of a word. Monday is 0.
std::optional<std::size_t> take_weekday(std::string_view& word) {
  constexpr std::array<std::string_view, 7> kDayNames{"mondays", "tuesdays",  "wednesdays", "thursdays",
                                                      "fridays", "saturdays", "sundays"};
  for (std::size_t day = 0; day < kDayNames.size(); ++day) {
    const auto shared = std::ranges::mismatch(word, kDayNames.at(day)).in1 - word.begin();
    if (shared < 2) continue;
    word.remove_prefix(shared);
    return day;
  }
  const std::size_t day = std::string_view("mtwrf").find(word.front());
  word.remove_prefix(1);
  return day == std::string_view::npos ? std::nullopt : std::optional(day);
}

/// Returns the cell as English words and dashes, with spaces between them.
std::string weekday_words(std::string_view cell) {
  std::string text = with_plain_dashes(cell);
  // clang-format off
  absl::StrReplaceAll({{"一", " mon "}, {"二", " tue "}, {"三", " wed "}, {"四", " thu "}, {"五", " fri "},
                       {"六", " sat "}, {"日", " sun "}, {"天", " sun "}, {"每天", " daily "}, {"每日", " daily "},
                       {"工作日", " mon - fri "}, {"weekdays", " mon - fri "}, {"weds", "wed"}, {"-", " - "},
                       {"星期", " "}, {"礼拜", " "}, {"禮拜", " "}, {"周", " "}, {"週", " "}, {"每", " "},
                       {"、", " "}, {"和", " "}, {"and", " "}, {"every", " "}}, &text);
  // clang-format on
  return text;
}

struct Clock {
  TimeOfDay time{};
  bool names_half = false;  ///< It says am, pm or the like.
  bool is_bare = false;     ///< It is an hour alone, which may as well number the day's periods.
  bool is_padded = false;   ///< It starts with a zero, or has a date, as on a 24-hour clock.
};

std::optional<TimeOfDay> fraction_of_day(std::string text) {
  std::ranges::replace(text, ',', '.');
  double days = 0;
  const char* end = text.data() + text.size();
  if (!text.starts_with("0.") || std::from_chars(text.data(), end, days, std::chars_format::fixed).ptr != end)
    return std::nullopt;
  return TimeOfDay{std::llround(days * 24 * 60)};
}

std::optional<Clock> scan_lesson_clock(std::string_view cell) {
  std::string text = folded(trimmed(cell));
  if (text.empty()) return std::nullopt;
  if (const auto fraction = fraction_of_day(text)) return Clock{.time = *fraction, .is_padded = true};
  if (text == "noon") text = "12 pm";
  const bool all_digits = std::ranges::all_of(text, is_digit);
  Clock clock{.is_bare = all_digits && text.size() <= 2, .is_padded = text.starts_with('0')};
  if (clock.is_bare) text += ":00";
  if (all_digits && text.size() == 3) text.insert(0, "0");
  if (const std::size_t mark = text.find('h'); mark == 1 || mark == 2)
    text.replace(mark, 1, mark + 1 == text.size() ? ":00" : ":");
  std::optional<WrittenTime> time = scan_time(text);
  if (time && !time->clock) return std::nullopt;
  const bool has_date = time && time->date;
  // Spellings such as 9.00 and 0900 are times only after a date.
  if (!time) time = scan_time("2000-01-01 " + text);
  if (!time || !time->clock || (time->offset && !has_date)) return std::nullopt;
  clock.time = std::chrono::round<TimeOfDay>(*time->clock);
  clock.is_padded |= has_date;
  for (const std::string_view word : {"a", "p", "午", "早", "晚", "晨"})
    clock.names_half |= !has_date && text.find(word) != std::string::npos;
  return clock;
}

std::optional<std::pair<Clock, Clock>> scan_time_range(std::string_view cell) {
  if (cell.size() > kLongestLessonCell) return std::nullopt;
  const std::string text = with_plain_dashes(cell);
  const std::size_t dash = text.find('-');
  if (dash == std::string::npos || text.find('-', dash + 1) != std::string::npos) return std::nullopt;
  std::optional<Clock> start = scan_lesson_clock(text.substr(0, dash));
  std::optional<Clock> end = scan_lesson_clock(text.substr(dash + 1));
  if (!start || !end || (start->is_bare && end->is_bare)) return std::nullopt;
  // One "pm" serves both times, as in "1:00-1:45 pm" and "下午1:00-1:45".
  if (end->names_half && !start->names_half && start->time + kHalfDay < end->time) start->time += kHalfDay;
  if (start->names_half && !end->names_half && end->time < start->time && end->time < kHalfDay)
    end->time += kHalfDay;
  start->names_half |= end->names_half;
  return std::pair(*start, *end);
}

Result<Clock> read_lesson_clock(std::string_view cell, std::string_view field) {
  if (cell.empty()) return refuse("missing_field", fmt::format("{} is empty", field));
  const std::optional<Clock> clock =
      cell.size() > kLongestLessonCell ? std::nullopt : scan_lesson_clock(cell);
  if (clock && !clock->is_bare) return *clock;
  return refuse("bad_time", fmt::format("{} {} is not a time of day such as 09:00", field, in_quotes(cell)));
}

Result<LessonTimes> checked_times(Clock start, Clock end) {
  constexpr std::chrono::hours kFullDay{24}, kDawn{6};
  const LessonTimes times{start.time % kFullDay, end.time % kFullDay};
  if (times.start >= std::chrono::hours{1} && times.start < kDawn && !start.names_half && !start.is_padded) {
    return refuse("bad_time",
                  fmt::format("the start may be {} or {}; write one of those, or add am or pm",
                              format_time_of_day(times.start), format_time_of_day(times.start + kHalfDay)));
  }
  if (times.end > times.start || times.end + kFullDay - times.start <= kHalfDay) return times;
  return refuse("bad_time",
                fmt::format("the end {} is not after the start {}; use the 24-hour clock, or am and pm",
                            format_time_of_day(times.end), format_time_of_day(times.start)));
}

}  // namespace

Result<std::vector<std::chrono::weekday>> read_weekdays(std::string_view cell, bool monday_is_one) {
  const auto unreadable = [&] {
    return refuse("bad_value",
                  fmt::format("{} is no weekday; write Mon, \"Tue Thu\" or Mon-Fri", in_quotes(cell)));
  };
  if (cell.size() > kLongestLessonCell) return unreadable();
  std::bitset<7> chosen;
  std::optional<std::size_t> last;
  bool in_range = false;
  const std::string text = weekday_words(cell);
  for (std::string_view word : split(text, " ,;/|&+.\n\r\t[]\"")) {
    if (word == "-" && last && !std::exchange(in_range, true)) continue;
    const bool is_number = word.size() == 1 && is_digit(word.front());
    if (is_number && !monday_is_one && !numbers_days_from_monday(cell)) {
      return refuse("bad_value",
                    fmt::format("the day {} may be counted from Monday or from Sunday; write its name, "
                                "or head the column \"Day (1=Mon)\"",
                                in_quotes(cell)));
    }
    if (is_number && word >= "1" && word <= "7")
      word = std::string_view("motuwethfrsasu").substr(2 * static_cast<std::size_t>(word.front() - '1'), 2);
    // A T alone may be Thursday.
    if (word == "t") return unreadable();
    while (!word.empty()) {
      const std::optional<std::size_t> day = take_weekday(word);
      if (!day || chosen[*day]) return unreadable();
      for (std::size_t between = last.value_or(0); in_range && between != *day; between = (between + 1) % 7)
        chosen.set(between);
      in_range = false;
      chosen.set(*day);
      last = day;
    }
  }
  // "Mon-Wed-Fri" may be a list or two ranges.
  const auto dashes = static_cast<std::size_t>(std::ranges::count(text, '-'));
  const bool is_chain = dashes > 1 && split(text, " -").size() == dashes + 1;
  if (in_range || is_chain) return unreadable();
  if (chosen.none()) return refuse("missing_field", "the lesson has no weekday");
  std::vector<std::chrono::weekday> days;
  for (unsigned day = 0; day < chosen.size(); ++day) {
    if (chosen[day]) days.emplace_back(day + 1);
  }
  return days;
}

bool numbers_days_from_monday(std::string_view heading) {
  const std::string key = key_of(heading);
  return std::ranges::any_of(std::array{"星期", "周", "週", "1mon", "mon1", "monday1", "iso"},
                             [&](const char* sign) { return key.find(sign) != std::string::npos; });
}

bool is_time_range(std::string_view cell) { return scan_time_range(cell).has_value(); }

bool is_lesson_time(std::string_view cell) {
  return is_time_range(cell) || read_lesson_clock(cell, "").has_value();
}

Result<LessonTimes> read_lesson_times(std::string_view start, std::string_view end) {
  if (const auto range = scan_time_range(start); range && end.empty())
    return checked_times(range->first, range->second);
  const Result<Clock> first = read_lesson_clock(start, "start");
  const Result<Clock> second = read_lesson_clock(end, "end");
  if (!first || !second) return refuse(first ? second.error() : first.error());
  return checked_times(*first, *second);
}

Result<std::optional<int>> read_week_of_cycle(std::string_view cell) {
  const std::string key = absl::StrReplaceAll(
      key_of(cell), {{"weeks", ""}, {"week", ""}, {"wk", ""}, {"周", ""}, {"週", ""}, {"and", ""}});
  if (key.empty() || is_among(key, "ab both all every each ly 每 全 单双")) return std::nullopt;
  if (key == "12" && cell.find("12") == std::string_view::npos) return std::nullopt;
  if (is_among(key, "单 單")) return 0;
  if (is_among(key, "双 雙")) return 1;
  for (const std::string_view places : {"abcdef", "123456"}) {
    if (key.size() == 1 && places.find(key) != std::string_view::npos)
      return static_cast<int>(places.find(key));
  }
  return refuse("bad_value", fmt::format("week {} must be A, B, or empty for every week", in_quotes(cell)));
}

Result<std::optional<std::chrono::weeks>> read_week_interval(std::string_view cell) {
  constexpr std::int64_t kMostWeeksApart = 52;
  if (cell.empty()) return std::nullopt;
  const std::string key = key_of(cell);
  if (is_among(key, "week weekly everyweek 每周")) return std::chrono::weeks{1};
  if (is_among(key, "fortnight fortnightly biweekly everyotherweek 隔周")) return std::chrono::weeks{2};
  const std::string number = absl::StrReplaceAll(
      folded(cell), {{"every", ""}, {"weeks", ""}, {"week", ""}, {"w", ""}, {"每", ""}, {"周", ""}});
  const std::int64_t weeks = whole_number(trimmed(number)).value_or(0);
  if (weeks >= 1 && weeks <= kMostWeeksApart) return std::chrono::weeks{weeks};
  return refuse("bad_value", fmt::format("every {} must be a number of weeks from 1 to 52", in_quotes(cell)));
}

}  // namespace headcount::files
