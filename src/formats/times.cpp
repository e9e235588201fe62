#include "formats/times.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <optional>

#include "formats/ids.hpp"

namespace headcount {
namespace {

namespace chrono = std::chrono;

// By hand, because every event passes through here and the library parsers cost more than all the rest of it.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  bool failed() const { return failed_; }
  bool at_digit() const { return !done() && rest_.front() >= '0' && rest_.front() <= '9'; }

  bool take(char wanted) {
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void expect(char wanted) { failed_ |= !take(wanted); }

  /// Exactly `count` digits that make at most `most`.
  [[gnu::always_inline]] int digits(int count, int most) {
    int value = 0;
    for (; count > 0 && at_digit(); --count) {
      value = value * 10 + (rest_.front() - '0');
      rest_.remove_prefix(1);
    }
    failed_ |= count > 0 || value > most;
    return value;
  }

 private:
  std::string_view rest_;
  bool failed_ = false;
};

Duration scan_clock(Scanner& in) {
  Duration time = chrono::hours{in.digits(2, 23)};
  in.expect(':');
  time += chrono::minutes{in.digits(2, 59)};
  if (!in.take(':')) return time;
  time += chrono::seconds{in.digits(2, 60)};  // A leap second reads as the second after it.
  if (in.take('.') || in.take(',')) {
    Duration unit = chrono::seconds{1};
    do {
      unit /= 10;
      time += unit * in.digits(1, 9);
    } while (in.at_digit());
  }
  return time;
}

std::optional<Duration> scan_offset(Scanner& in) {
  if (in.take('Z') || in.take('z')) return Duration::zero();
  const bool behind = in.take('-');
  if (!behind && !in.take('+')) return std::nullopt;
  Duration offset = chrono::hours{in.digits(2, 23)};
  if (in.take(':') || in.at_digit()) offset += chrono::minutes{in.digits(2, 59)};
  return behind ? -offset : offset;
}

}  // namespace

Result<Instant> parse_time(std::string_view text, const TimeZone& zone, std::string_view field) {
  Scanner in(text);
  const chrono::year year{in.digits(4, 9999)};
  in.expect('-');
  const chrono::month month(in.digits(2, 12));
  in.expect('-');
  const chrono::year_month_day date{year, month, chrono::day(in.digits(2, 31))};
  Duration clock{};
  std::optional<Duration> offset;
  if (in.take('T') || in.take(' ') || in.take('t')) {
    clock = scan_clock(in);
    offset = scan_offset(in);
  }
  if (in.failed() || !in.done() || !date.ok()) {
    return refuse("bad_time", fmt::format("{} {} is not a time such as 2026-03-02T08:30:00+01:00", field,
                                          in_quotes(text)));
  }
  const LocalTime local = chrono::local_days{date} + clock;
  const Instant time = offset ? Instant{local.time_since_epoch() - *offset} : zone.instant_of(local);
  if (!Window{}.contains(time)) {
    return refuse("bad_time", fmt::format("{} {} is outside the years 1900 to 8999", field, in_quotes(text)));
  }
  return time;
}

Result<Instant> from_unix_time(double number, std::string_view field) {
  if (number >= 1e9 && number < 1e10) return Instant{Duration{std::llround(number * 1e6)}};
  if (number >= 1e12 && number < 1e13) return Instant{Duration{std::llround(number * 1e3)}};
  return refuse("bad_time",
                fmt::format("{} {} is not a Unix time in seconds or milliseconds since 2001", field, number));
}

std::optional<Instant> from_early_unix_time(double number) {
  if (number >= 0 && number < 1e9) return Instant{Duration{std::llround(number * 1e6)}};
  if (number >= 1e10 && number < 1e12) return Instant{Duration{std::llround(number * 1e3)}};
  return std::nullopt;
}

std::string format_time(Instant time, const TimeZone& zone) {
  // RFC 3339 cannot spell the odd seconds of offsets from before standard time.
  const auto offset = chrono::duration_cast<chrono::minutes>(zone.offset_at(time));
  const auto day = chrono::floor<chrono::days>(time + offset);
  const chrono::year_month_day date{day};
  const chrono::hh_mm_ss clock{time + offset - day};
  std::string text = fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}"), int{date.year()},
                                 unsigned{date.month()}, unsigned{date.day()}, clock.hours().count(),
                                 clock.minutes().count(), clock.seconds().count());
  if (clock.subseconds() != Duration::zero())
    text += fmt::format(FMT_COMPILE(".{:06}"), clock.subseconds().count());
  if (offset.count() == 0) return std::move(text) + 'Z';
  return text + (offset.count() < 0 ? '-' : '+') + format_time_of_day(chrono::abs(offset));
}

std::string format_local_time(Instant time, const TimeZone& zone) {
  const LocalTime local = zone.local_of(time);
  if (zone.instant_of(local) != time) return format_time(time, zone);
  std::string text = format_time(Instant{local.time_since_epoch()}, {});
  text.pop_back();
  return text;
}

Result<Date> parse_date(std::string_view text, std::string_view field) {
  constexpr std::size_t kDateLength = 10;
  const Result<Instant> midnight = parse_time(text, {}, field);
  if (midnight && text.size() == kDateLength) return TimeZone().date_of(*midnight);
  return refuse("bad_value",
                fmt::format("{} must be a date such as 2026-09-01, not {}", field, in_quotes(text)));
}

std::string format_date(Date date) {
  const std::chrono::year_month_day day(date);
  return fmt::format("{:04}-{:02}-{:02}", int{day.year()}, unsigned{day.month()}, unsigned{day.day()});
}

Result<TimeOfDay> parse_time_of_day(std::string_view text, std::string_view field) {
  Scanner in(text);
  TimeOfDay time = chrono::hours{in.digits(text.find(':') == 1 ? 1 : 2, 23)};
  in.expect(':');
  time += chrono::minutes{in.digits(2, 59)};
  if (!in.failed() && in.done()) return time;
  return refuse("bad_time",
                fmt::format("{} {} is not a time of day from 00:00 to 23:59", field, in_quotes(text)));
}

std::string format_time_of_day(TimeOfDay time) {
  return fmt::format("{:02}:{:02}", time.count() / 60, time.count() % 60);
}

}  // namespace headcount
