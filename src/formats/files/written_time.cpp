#include "formats/files/written_time.hpp"

#include <absl/strings/str_replace.h>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>
#include <string>
#include <utility>

#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

namespace chrono = std::chrono;
using Form = WrittenDate::Form;

constexpr std::size_t kLongestTime = 120;
constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};

/// The months in Spanish, Portuguese, German and French, whole and short.
constexpr std::array<std::string_view, 12> kOtherMonths{"enero ene janeiro januar janner janvier janv",
                                                        "febrero fevereiro fev februar fevrier fevr",
                                                        "marzo marco marz maerz mrz mars",
                                                        "abril abr avril avr",
                                                        "mayo maio mai",
                                                        "junio junho juni juin",
                                                        "julio julho juli juillet juil",
                                                        "agosto ago aout",
                                                        "septiembre setiembre setembro set septembre",
                                                        "octubre outubro out oktober okt octobre",
                                                        "noviembre novembro novembre",
                                                        "diciembre dic dezembro dezember dez decembre"};
/// Their weekdays, and the small words that join a date.
constexpr std::string_view kOtherWords =
    "de del as las um uhr le hs hrs lunes martes miercoles jueves viernes sabado domingo segunda terca "
    "quarta quinta "
    "sexta feira montag dienstag mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi "
    "vendredi "
    "samedi dimanche lun mie jue vie sab dom seg ter qua qui sex mo di mi do fr sa so mer jeu ven sam dim";

/// Folds the text, and takes the accents off the letters that those words have.
std::string plain_letters(std::string_view text) {
  std::string plain = folded(text);
  if (std::ranges::all_of(plain, is_ascii)) return plain;
  return absl::StrReplaceAll(plain, {{"á", "a"}, {"à", "a"}, {"ä", "a"}, {"ç", "c"}, {"é", "e"}, {"û", "u"}});
}

int full_year(int year) { return year + (year < 69 ? 2000 : 1900); }

int number_of(std::string_view digits) {
  int number = 0;
  for (const char digit : digits) number = number * 10 + (digit - '0');
  return number;
}

/// The place from 1 of the name that `word` is, or is short for; else 0.
int place_among(std::span<const std::string_view> names, std::string_view word) {
  const auto found =
      std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
  return word.size() < 3 || found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

int month_named(std::string_view word) {
  if (const int month = place_among(kMonths, word)) return month;
  const auto* found =
      std::ranges::find_if(kOtherMonths, [&](std::string_view names) { return is_among(word, names); });
  return found == kOtherMonths.end() ? 0 : static_cast<int>(found - kOtherMonths.begin()) + 1;
}

WrittenTime written(LocalTime time, std::optional<Duration> offset) {
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date{day};
  const std::array numbers{int{date.year()}, static_cast<int>(unsigned{date.month()}),
                           static_cast<int>(unsigned{date.day()})};
  return {WrittenDate{numbers}, time - day, offset};
}

/// Unix time since 2001 in seconds, milliseconds or microseconds, or a spreadsheet's count of days from
/// 1982 to 2064. Their lengths differ from each other's and from those of 20260314 and its longer forms.
std::optional<WrittenTime> scan_counter(std::string_view text) {
  const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
  if (digits != 5 && digits != 10 && digits != 13 && digits != 16) return std::nullopt;
  std::string plain(text);
  std::ranges::replace(plain, ',', '.');
  double number = 0;
  const char* end = plain.data() + plain.size();
  if (std::from_chars(plain.data(), end, number, std::chars_format::fixed).ptr != end) return std::nullopt;
  if (digits > 5) {
    if (text.front() == '0') return std::nullopt;
    const double unit = digits == 10 ? 1e6 : (digits == 13 ? 1e3 : 1);
    return written(LocalTime{Duration{std::llround(number * unit)}}, Duration::zero());
  }
  if (number < 30'000 || number > 60'000) return std::nullopt;
  const chrono::local_days epoch{chrono::year{1899} / 12 / 30};
  WrittenTime time = written(epoch + chrono::seconds{std::llround(number * 86'400)}, std::nullopt);
  if (digits == text.size()) time.clock.reset();
  return time;
}

/// Collects the parts of a time in whatever order they come. Letters are in lower case.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  std::optional<WrittenTime> scan() {
    while (!rest_.empty()) {
      if (!scan_part()) return std::nullopt;
    }
    if (!apply_half_day() || !make_date() || (!time_.date && !time_.clock)) return std::nullopt;
    return time_;
  }

 private:
  enum class HalfDay : std::uint8_t { none, am, pm, noon, evening };

  bool at_digit(std::size_t ahead = 0) const { return ahead < rest_.size() && is_digit(rest_[ahead]); }
  bool has_date() const { return count_ + (month_ ? 1 : 0) == 3; }

  bool take(std::string_view wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(wanted.size());
    return true;
  }
  bool take_any(std::initializer_list<std::string_view> choices) {
    return std::ranges::any_of(choices, [&](std::string_view choice) { return take(choice); });
  }
  /// Takes one of `marks` only if a digit follows it.
  bool take_mark(std::string_view marks) {
    if (!at_digit(1) || marks.find(rest_.front()) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }
  std::string_view take_between(char least, char most) {
    std::size_t size = 0;
    while (size < rest_.size() && rest_[size] >= least && rest_[size] <= most) ++size;
    const std::string_view run = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return run;
  }
  std::string_view take_digits() { return take_between('0', '9'); }

  bool scan_part() {
    const char next = rest_.front();
    if (is_digit(next)) return scan_number();
    if (next >= 'a' && next <= 'z') return scan_word();
    if (time_.clock && (next == '+' || (next == '-' && at_digit(1) && !in_date_))) {
      return scan_offset();
    }
    if (std::string_view(" -/.,_()[]'").find(next) == std::string_view::npos) return scan_chinese();
    rest_.remove_prefix(1);
    return true;
  }

  bool scan_number() {
    const std::string_view digits = take_digits();
    if (digits.size() <= 2 && (has_date() || rest_.starts_with(':'))) return scan_clock(digits);
    if (has_date()) return scan_packed_clock(digits);
    if (count_ == 0 && !month_ && digits.size() >= 8) {
      // A year's first digits are no month, so 20260314 and 14032026 cannot be confused.
      const bool year_last = digits.substr(4, 2) > "12";
      const std::size_t first = year_last ? 2 : 4;
      parts_ = {digits.substr(0, first), digits.substr(first, 2), digits.substr(first + 2, 6 - first)};
      count_ = 3;
      return digits.size() == 8 || scan_packed_clock(digits.substr(8));
    }
    if (digits.size() > 4 || digits.size() == 3) return false;
    parts_[count_++] = digits;
    in_date_ = !has_date();
    if (digits.size() == 4) take_mark(":");  // As in web servers' logs: 14/Mar/2026:08:00:00.
    return true;
  }

  bool scan_clock(std::string_view hours) {
    std::string_view minutes;
    std::string_view seconds;
    if (take_any({"时", "時", "点", "點"})) {
      minutes = take_digits();
      if (take("分")) seconds = take_digits();
      if (!seconds.empty() && !take("秒")) return false;
    } else if (const char mark = rest_.empty() ? ' ' : rest_.front(); take_mark(":.h")) {
      minutes = take_digits();
      if (take_mark({&mark, 1})) seconds = take_digits();
      if (mark == '.' && minutes.size() != 2) return false;
    } else {
      bare_hour_ = true;
    }
    return minutes.size() <= 2 && seconds.size() <= 2 && set_clock(hours, minutes, seconds);
  }

  bool scan_packed_clock(std::string_view digits) {
    return (digits.size() == 4 || digits.size() == 6) &&
           set_clock(digits.substr(0, 2), digits.substr(2, 2), digits.substr(4));
  }

  bool set_clock(std::string_view hours, std::string_view minutes, std::string_view seconds) {
    // A date column often carries a midnight of its own, ahead of the time column's.
    if (time_.clock && (!apply_half_day() || *time_.clock != Duration::zero())) return false;
    Duration clock = chrono::hours{number_of(hours)} + chrono::minutes{number_of(minutes)} +
                     chrono::seconds{number_of(seconds)};
    if (!seconds.empty() && take_mark(".,")) {
      Duration unit = chrono::seconds{1};
      for (const char digit : take_digits()) clock += (unit /= 10) * (digit - '0');
    }
    time_.clock = clock;
    exact_ |= !seconds.empty();
    in_date_ = false;
    return number_of(minutes) < 60 && number_of(seconds) <= 60 && clock <= chrono::hours{24};
  }

  bool scan_offset() {
    const bool behind = rest_.front() == '-';
    rest_.remove_prefix(1);
    std::string_view hours = take_digits();
    std::string_view minutes;
    const bool has_colon = rest_.starts_with(':');
    if (hours.size() == 4) {
      minutes = hours.substr(2);
      hours.remove_suffix(2);
    } else if (take_mark(":")) {
      minutes = take_digits();
    }
    if (hours.empty() || hours.size() > 2 || minutes.size() > 2) return false;
    if (time_.offset.value_or(Duration::zero()) != Duration::zero()) return false;
    const Duration offset = chrono::hours{number_of(hours)} + chrono::minutes{number_of(minutes)};
    // Programs that write an offset also write seconds, or ISO 8601's T.
    const bool casual = behind && has_colon && !exact_ && !time_.offset;
    if (casual && (!has_date() || offset > *time_.clock || offset > chrono::hours{14})) {
      time_.starts_range = true;
      return number_of(minutes) < 60 && offset <= chrono::hours{24};
    }
    time_.offset = behind ? -offset : offset;
    if (rest_.starts_with(" (") && rest_.ends_with(')')) rest_ = {};  // The offset's name.
    return number_of(minutes) < 60 && offset <= chrono::hours{14};
  }

  bool scan_word() {
    if (take_any({"a.m", "a. m"})) return set_half_day(HalfDay::am);
    if (take_any({"p.m", "p. m"})) return set_half_day(HalfDay::pm);
    const std::string_view word = take_between('a', 'z');
    exact_ |= word == "t";
    if (word == "t" || word == "at" || word == "of") return true;
    if (word == "a" && !time_.clock) return true;  // French and Spanish for "at".
    if (word == "am" || word == "a") return set_half_day(HalfDay::am);
    if (word == "pm" || word == "p") return set_half_day(HalfDay::pm);
    if (word == "z" || word == "utc" || word == "gmt") {
      time_.offset = time_.offset.value_or(Duration::zero());
      return true;
    }
    if (place_among(kWeekdays, word) || (word == "mar" && has_date())) return true;
    if (const int month = month_named(word)) {
      if (month_ || has_date()) return false;
      month_ = month;
      in_date_ = !has_date();
      return true;
    }
    return word == "st" || word == "nd" || word == "rd" || word == "th" || is_among(word, kOtherWords);
  }

  bool scan_chinese() {
    if (take("年")) return year_first_ = count_ == 1;
    if (take("月")) return year_first_ && count_ == 2;
    if (take_any({"日", "号", "號"})) return year_first_ && count_ == 3;
    if (take_any({"上午", "早上", "凌晨"})) return set_half_day(HalfDay::am);
    if (take("下午")) return set_half_day(HalfDay::pm);
    if (take("中午")) return set_half_day(HalfDay::noon);
    if (take("晚上")) return set_half_day(HalfDay::evening);
    return take_any({"星期", "周", "週"}) && take_any({"一", "二", "三", "四", "五", "六", "日", "天"});
  }

  bool set_half_day(HalfDay half) { return std::exchange(half_day_, half) == HalfDay::none; }

  bool apply_half_day() {
    const HalfDay half = std::exchange(half_day_, HalfDay::none);
    if (half == HalfDay::none) return !bare_hour_;
    if (!time_.clock) return false;
    const auto hour = chrono::floor<chrono::hours>(*time_.clock).count();
    if (half == HalfDay::am && hour == 12) *time_.clock -= chrono::hours{12};
    if (half != HalfDay::am && hour < (half == HalfDay::noon ? 3 : 12)) *time_.clock += chrono::hours{12};
    return half == HalfDay::am ? hour <= 12 : half != HalfDay::evening || hour != 12;
  }

  bool make_date() {
    if (count_ == 0 && !month_) return true;
    if (!has_date()) return false;
    const auto is_year = [&](int part) { return parts_[part].size() == 4; };
    const auto number = [&](int part) { return number_of(parts_[part]); };
    const auto year = [&](int part) { return is_year(part) ? number(part) : full_year(number(part)); };
    WrittenDate date;
    if (month_) {
      date.numbers =
          is_year(0) ? std::array{number(0), month_, number(1)} : std::array{year(1), month_, number(0)};
    } else if (is_year(0) || year_first_) {
      date.numbers = {year(0), number(1), number(2)};
    } else {
      date = {{number(0), number(1), number(2)}, is_year(2) ? Form::year_last : Form::short_year};
    }
    // Databases and spreadsheets put a bare time of day on their first day.
    const bool day_zero = std::ranges::find(date.numbers, 1899) != date.numbers.end();
    if (!day_zero || !time_.clock) time_.date = date;
    return true;
  }

  std::string_view rest_;
  WrittenTime time_;
  std::array<std::string_view, 3> parts_;  ///< The numbers of the date.
  int count_ = 0;
  int month_ = 0;         ///< If it is given by name.
  bool in_date_ = false;  ///< Then a dash is no offset.
  bool year_first_ = false;
  bool bare_hour_ = false;
  bool exact_ = false;  ///< It has seconds or a T.
  HalfDay half_day_ = HalfDay::none;
};

}  // namespace

std::optional<chrono::local_days> WrittenDate::read_as(DateOrder order) const {
  auto [year, month, day] = numbers;
  if (form == Form::year_last && order == DateOrder::ymd) return std::nullopt;
  if (form != Form::settled && order != DateOrder::ymd) std::swap(year, day);
  if (form != Form::settled && order == DateOrder::mdy) std::swap(month, day);
  if (form == Form::short_year) year = full_year(year);
  if (month > 12 || day > 31) return std::nullopt;
  const chrono::year_month_day date = chrono::year{year} / month / day;
  return date.ok() ? std::optional(chrono::local_days{date}) : std::nullopt;
}

std::optional<WrittenTime> scan_time(std::string_view text) {
  if (text.size() > kLongestTime) return std::nullopt;
  if (std::optional<WrittenTime> time = scan_counter(text)) return time;
  const bool plain = std::ranges::all_of(text, [](char c) { return c > 0 && c < 'A'; });
  return plain ? TimeScanner(text).scan() : TimeScanner(plain_letters(text)).scan();
}

}  // namespace headcount::files
