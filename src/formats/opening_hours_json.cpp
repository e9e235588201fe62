#include "formats/opening_hours_json.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <bitset>

#include "formats/ids.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

using Weekdays = std::bitset<7>;  ///< By weekday::c_encoding.

constexpr std::size_t kLongestHours = 1000, kMostClosedRanges = 2000;
constexpr std::chrono::years kLongestClosure{5};

std::vector<std::string> pieces_of(std::string_view text, const char* separators) {
  std::vector<std::string> pieces =
      absl::StrSplit(std::string(text), absl::ByAnyChar(separators), absl::SkipWhitespace());
  for (std::string& piece : pieces) absl::StripAsciiWhitespace(&piece);
  return pieces;
}

std::optional<unsigned> weekday_named(std::string_view name) {
  constexpr std::array<std::string_view, 7> kNames{"sunday",   "monday", "tuesday", "wednesday",
                                                   "thursday", "friday", "saturday"};
  for (unsigned day = 0; day < kNames.size() && name.size() >= 2; ++day) {
    if (kNames[day].starts_with(name)) return day;
  }
  return std::nullopt;
}

std::optional<Weekdays> weekdays_in(std::string_view text) {
  Weekdays days;
  for (const std::string_view item : pieces_of(text, ", :")) {
    const std::size_t dash = item.find('-');
    const auto first = weekday_named(item.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : weekday_named(item.substr(dash + 1));
    if (item == "daily") return days.set();
    if (!first || !last) return std::nullopt;
    for (unsigned day = *first; days.set(day), day != *last;) day = (day + 1) % 7;
  }
  return days.none() ? days.set() : days;
}

/// A refusal's message says what is wrong with the rule.
Result<OpeningHours::Opening> opening_in(std::string_view text) {
  const std::size_t dash = text.find('-');
  const std::string_view end = dash == std::string_view::npos ? "" : text.substr(dash + 1);
  const Result<TimeOfDay> from = parse_time_of_day(text.substr(0, dash), "");
  const Result<TimeOfDay> to = end == "24:00" ? TimeOfDay{0} : parse_time_of_day(end, "");
  if (!from || !to) {
    return refuse("bad_value", weekdays_in(text)
                                   ? "it needs a ; before " + in_quotes(text)
                                   : in_quotes(text) + " is not two times on the 24-hour clock");
  }
  using namespace std::chrono_literals;
  if (*to <= *from && *from < *to + 12h && *to >= 1h && end.find(':') == 1) {
    return refuse("bad_value", fmt::format("{0} may be {1}{2} on the same day, or 0{0} on the next", end,
                                           *to / 1h + 12, end.substr(1)));
  }
  return OpeningHours::Opening{.from = *from, .to = *to > *from ? *to : *to + std::chrono::days{1}};
}

/// Returns the days that the rule is for.
Result<Weekdays> add_rule(OpeningHours& hours, std::string_view typed) {
  std::string rule = absl::StrReplaceAll(absl::AsciiStrToLower(std::string(typed)),
                                         {{"–", "-"}, {"：", ":"}, {"24/7", "00:00-24:00"}});
  rule = absl::StrReplaceAll(rule, {{" - ", "-"}, {" to ", "-"}, {"closed", "off"}});
  const bool off = rule.ends_with("off");
  const std::size_t times = off ? rule.size() - 3 : rule.find_first_of("0123456789");
  if (times == std::string::npos) return refuse("bad_value", "it has no times");
  const std::optional<Weekdays> days = weekdays_in(std::string_view(rule).substr(0, times));
  if (!days) return refuse("bad_value", "it does not start with days of the week");
  std::erase_if(hours.openings, [&](const auto& opening) { return days->test(opening.day.c_encoding()); });
  if (off) return *days;
  for (const std::string_view item : pieces_of(std::string_view(rule).substr(times), ", ")) {
    Result<OpeningHours::Opening> opening = opening_in(item);
    if (!opening) return refuse(opening.error());
    for (unsigned day = 0; day < days->size(); ++day) {
      opening->day = std::chrono::weekday{day};
      if (days->test(day)) hours.openings.push_back(*opening);
    }
  }
  return *days;
}

/// Joins a text, or a list of texts.
Result<std::string> joined_texts(const json::value& value, const std::string& path,
                                 std::string_view between) {
  std::vector<std::string_view> texts;
  const auto add = [&](const json::value& item) {
    return store(texts.emplace_back(), read_text(item, path));
  };
  return (value.is_array() ? read_items(value, path, add) : add(value)).map([&] {
    return fmt::to_string(fmt::join(texts, between));
  });
}

Result<std::string> rules_of(const json::value& value, const std::string& path) {
  if (!value.is_object()) return joined_texts(value, path, "; ");
  std::vector<std::string> rules;
  const auto add = [&](std::string_view days, const json::value& times, const std::string& own_path) {
    return joined_texts(times, own_path, ", ").map([&](const std::string& text) {
      rules.push_back(fmt::format("{} {}", days, text.empty() ? "off" : text));
    });
  };
  return read_fields(value, path, add).map([&] { return fmt::to_string(fmt::join(rules, "; ")); });
}

std::optional<Date> date_in(std::string_view typed) {
  const Result<Date> date =
      parse_date(std::string(absl::StripAsciiWhitespace({typed.data(), typed.size()})), "");
  return date ? std::optional(*date) : std::nullopt;
}

}  // namespace

Result<OpeningHours> read_opening_hours(const json::value& value, const std::string& path) {
  OpeningHours hours;
  if (auto read = store(hours.text, rules_of(value, path)); !read) return refuse(read.error());
  const auto bad = [&](std::string_view what) {
    return refuse("bad_value",
                  fmt::format("{} {}; write it like \"mon-fri 08:00-18:00; sat 10:00-12:00, 13:00-16:00\"",
                              path, what));
  };
  if (hours.text.size() > kLongestHours) return bad(fmt::format("is longer than {} bytes", kLongestHours));
  std::vector<std::pair<std::string, Weekdays>> earlier;  // With the days that each still decides.
  for (const std::string& rule : pieces_of(hours.text, ";\n")) {
    const Result<Weekdays> days = add_rule(hours, rule);
    if (!days)
      return bad(
          fmt::format("has a rule that cannot be read, {}: {}", in_quotes(rule), days.error().message));
    for (auto& [text, left] : earlier) {
      left &= ~*days;
      if (left.none()) {
        return bad(fmt::format(
            "has a rule with no effect, {}, since {} replaces it. Put a comma between the times of one day",
            in_quotes(text), in_quotes(rule)));
      }
    }
    earlier.emplace_back(rule, *days);
  }
  if (hours.openings.empty())
    return bad("has no time at which it is open. To close only some days, start with \"24/7;\"");
  return hours;
}

Result<ClosedDates> read_closed_dates(const json::value& value, const std::string& path) {
  ClosedDates closed;
  const auto add = [&](const json::value& item) -> Result<void> {
    const std::string_view text = read_text(item, path).value_or("");
    const std::size_t dots = text.find("..");
    const auto first = date_in(text.substr(0, dots));
    const auto last = dots == std::string_view::npos ? first : date_in(text.substr(dots + 2));
    if (!first || !last) {
      return refuse(
          "bad_value",
          fmt::format("{} must list real dates such as \"2026-12-25\", or ranges from the first date to "
                      "the last such as \"2026-12-24..2027-01-02\", and not {}",
                      path, in_quotes(item.is_string() ? std::string(text) : to_text(item))));
    }
    if (*last < *first || *last - *first > kLongestClosure) {
      return refuse(
          "bad_value",
          fmt::format("{} has a range that {}, {}; check its years", path,
                      *last < *first ? "ends before it starts" : "is over five years long", in_quotes(text)));
    }
    if (closed.size() == kMostClosedRanges)
      return refuse("bad_value",
                    fmt::format("{} may list at most {} dates or ranges", path, kMostClosedRanges));
    closed.push_back({*first, *last});
    return {};
  };
  return (value.is_array() ? read_items(value, path, add) : add(value)).map([&] {
    return std::move(closed);
  });
}

json::array to_json(const ClosedDates& closed) {
  json::array dates;
  for (const auto& [first, last] : closed)
    dates.emplace_back(first == last ? format_date(first) : format_date(first) + ".." + format_date(last));
  return dates;
}

}  // namespace headcount
