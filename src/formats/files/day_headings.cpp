#include "formats/files/day_headings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "formats/files/limits.hpp"
#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

namespace chrono = std::chrono;
using Day = chrono::local_days;

bool is_weekday(std::string_view key) {
  return is_among(key,
                  "mon tue wed thu fri sat sun mo tu we th fr sa su 一 二 三 四 五 六 日 周一 周二 周三 周四 "
                  "周五 周六 周日");
}

std::optional<unsigned> day_number(std::string_view heading) {
  std::string digits, rest;
  const std::string words = heading.size() > 20 ? "" : joined_words(heading, ' ');
  for (const std::string_view word : split(words, " ")) {
    const std::size_t end = std::min(word.find_first_not_of("0123456789"), word.size());
    if (end > 0 && !digits.empty()) return std::nullopt;
    digits += word.substr(0, end);
    rest += word.substr(end);
  }
  const std::int64_t number = whole_number(digits).value_or(0);
  return number >= 1 && number <= 31 && (rest.empty() || is_weekday(rest)) ? std::optional<unsigned>(number)
                                                                           : std::nullopt;
}

std::optional<WrittenDate> date_in(std::string_view text) {
  const std::optional<WrittenTime> time = text.size() > 5 ? scan_time(text) : std::nullopt;
  return time && time->clock.value_or(Duration::zero()) == Duration::zero() ? time->date : std::nullopt;
}

Day first_of_month(Day day) {
  const chrono::year_month_day date{day};
  return Day{date.year() / date.month() / 1};
}

/// The days on which a title such as "Period: 2026-03-01 ~ 2026-03-31" or "March 2026" may begin. A lone date
/// is not used, since it may be the day of printing.
std::set<Day> starts_in(std::string_view title, std::optional<DateOrder> order) {
  std::vector<std::string> runs{""};
  const std::string plain = folded(title);
  for (const char c : plain) {
    if (is_digit(c) || c == '-' || c == '/' || c == '.') {
      runs.back() += c;
    } else if (!runs.back().empty()) {
      runs.emplace_back();
    }
  }
  std::vector<WrittenDate> dates;
  for (const std::string& run : runs) {
    if (const std::optional<WrittenDate> date = date_in(run)) dates.push_back(*date);
  }
  if (dates.size() == 1 && plain.find('~') == std::string::npos) return {};
  // A month alone ends the title.
  for (std::size_t at = 0; dates.empty() && at < plain.size();
       at = std::min(plain.find_first_of(" :", at), plain.size()) + 1) {
    const std::string month = plain.substr(at);
    const bool year_first = month.size() > 4 && std::all_of(month.begin(), month.begin() + 4, is_digit);
    const std::optional<WrittenDate> date = date_in(year_first ? month + " 1" : "1 " + month);
    if (date && date->form == WrittenDate::Form::settled) dates.push_back(*date);
  }
  std::set<Day> starts;
  for (const DateOrder each : {DateOrder::ymd, DateOrder::dmy, DateOrder::mdy}) {
    if (dates.empty() || order.value_or(each) != each) continue;
    const std::optional<Day> from = dates[0].read_as(each),
                             to = dates[dates.size() > 1 ? 1 : 0].read_as(each);
    if (from && to && *from <= *to && *to - *from <= chrono::days{62}) starts.insert(*from);
  }
  return starts;
}

Result<Day> first_day(const Table& table, std::size_t header, const DayHints& hints) {
  if (const std::optional<WrittenDate> given = date_in(hints.date)) {
    if (const std::optional<Day> day = given->read_as(hints.order.value_or(DateOrder::ymd)))
      return first_of_month(*day);
  }
  std::vector<std::string_view> titles;
  for (std::size_t index = 0; index <= header; ++index) {
    for (std::size_t column = 0; column < std::min(table[index].size(), kMaxNamedColumns); ++column)
      titles.push_back(table[index][column]);
  }
  titles.emplace_back(table.sheet());
  for (const std::string_view title : titles) {
    if (title.size() > kMaxNameBytes || title.size() < 6 || !hints.date.empty()) continue;
    if (const std::set<Day> starts = starts_in(title, hints.order); starts.size() == 1)
      return *starts.begin();
  }
  return refuse(
      "no_date",
      "its columns are days, but no title gives their month; add --set date=YYYY-MM-DD with any day of it");
}

}  // namespace

std::string date_text(Day day) {
  const chrono::year_month_day date{day};
  return fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
}

bool is_day_heading(std::string_view heading) { return day_number(heading) || date_in(heading); }

Result<std::vector<std::string>> dates_of(const std::vector<std::string_view>& headings, const Table& table,
                                          std::size_t header, const DayHints& hints) {
  std::vector<std::string> dates(headings.size());
  if (std::ranges::none_of(headings,
                           [](std::string_view heading) { return day_number(heading).has_value(); })) {
    for (std::size_t at = 0; at < headings.size(); ++at)
      dates[at] = date_in(headings[at]) ? headings[at] : "";
    return dates;
  }
  const Result<Day> start = first_day(table, header, hints);
  if (!start) return refuse(start.error());

  std::vector<std::optional<Day>> days(headings.size());
  std::optional<std::size_t> previous;
  for (std::size_t at = 0; at < headings.size(); ++at) {
    const std::optional<unsigned> number = day_number(headings[at]);
    if (!number) continue;
    Day day = previous ? *days[*previous] : *start;
    // A sheet may have 31 columns in any month.
    const bool follows = previous && number > day_number(headings[*previous]);
    const chrono::month month = chrono::year_month_day{day}.month();
    while (chrono::year_month_day{day}.day() != chrono::day{*number}) ++day;
    if (follows && chrono::year_month_day{day}.month() != month) continue;
    days[at] = day;
    const bool in_step = previous && day - *days[*previous] == chrono::days(at - *previous);
    for (std::size_t between = at; in_step && --between > *previous;)
      days[between] = day - chrono::days(at - between);
    previous = at;
  }
  for (std::size_t at = 1; at < days.size(); ++at) {
    if (!days[at] && days[at - 1] && is_weekday(key_of(headings[at])))
      days[at] = *days[at - 1] + chrono::days{1};
  }
  for (std::size_t at = days.size(); at-- > 1;) {
    if (days[at] && !days[at - 1] && is_weekday(key_of(headings[at - 1])))
      days[at - 1] = *days[at] - chrono::days{1};
  }
  for (std::size_t at = 0; at < days.size(); ++at) {
    if (days[at]) dates[at] = date_text(*days[at]);
  }
  return dates;
}

}  // namespace headcount::files
