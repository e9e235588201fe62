#include "formats/files/time_cells.hpp"

#include <fmt/format.h>

#include <array>
#include <bitset>

#include "formats/ids.hpp"

namespace headcount::files {
namespace {

constexpr std::array kOrders{DateOrder::ymd, DateOrder::dmy, DateOrder::mdy};
constexpr std::array<std::string_view, 3> kOrderNames{"ymd", "dmy", "mdy"};
constexpr std::array kTimeFields{Field::timestamp, Field::date,          Field::start,
                                 Field::end,       Field::still_open_at, Field::expires_at,
                                 Field::from,      Field::until,         Field::last_day};

/// What a file's dates say about their order.
class DateSurvey {
 public:
  void see(const WrittenDate& date, std::string_view text, std::uint32_t line) {
    std::array<std::optional<std::chrono::local_days>, 3> days;
    std::bitset<3> fitting;
    for (std::size_t order = 0; order < 3; ++order) {
      days[order] = date.read_as(kOrders[order]);
      fitting[order] = days[order].has_value();
    }
    if (fitting.none()) return;  // A bad row, and no evidence.
    const auto example = [&] { return fmt::format("{} on line {}", in_quotes(text), line); };
    if (const std::bitset<3> left = possible_ & fitting; left != possible_) {
      (left.none() ? contradiction_ : evidence_) = example();
      possible_ = left;
    }
    for (std::size_t order = 0; order < 3; ++order) {
      if (differing_[order].empty() && days[order] != days[(order + 1) % 3]) differing_[order] = example();
    }
  }

  Result<DateOrder> verdict() const {
    if (possible_.none()) {
      return refuse("ambiguous",
                    fmt::format("the dates {} and {} are in different orders; say which is meant "
                                "with --date-order ymd, dmy or mdy",
                                evidence_, contradiction_));
    }
    std::string choices;
    std::string_view example;
    DateOrder only{};
    for (std::size_t order = 0; order < 3; ++order) {
      if (!possible_[order]) continue;
      only = kOrders[order];
      choices += fmt::format("{}--date-order {}", choices.empty() ? "" : " or ", kOrderNames[order]);
      if (possible_[(order + 1) % 3] && example.empty()) example = differing_[order];
    }
    if (example.empty()) return only;
    return refuse("ambiguous", fmt::format("the date {} can be read in more than one way, and no other date "
                                           "settles it; add {}",
                                           example, choices));
  }

 private:
  std::bitset<3> possible_{0b111};
  std::string evidence_, contradiction_;
  std::array<std::string, 3> differing_;  ///< A date that this order and the next read differently.
};

bool needs_order(const std::optional<WrittenTime>& time) {
  return time && time->date && time->date->form != WrittenDate::Form::settled;
}

tl::unexpected<Problem> bad_time(const Values& values, Field field, std::string_view fault) {
  return refuse("bad_time", fmt::format("{} {} {}", name_of(field), in_quotes(values[field]), fault));
}

}  // namespace

Result<std::optional<DateOrder>> parse_date_order(std::string_view text) {
  if (text.empty()) return std::nullopt;
  for (std::size_t order = 0; order < 3; ++order) {
    if (text == kOrderNames[order]) return kOrders[order];
  }
  return refuse("bad_flag", fmt::format("--date-order {} must be ymd, dmy or mdy", in_quotes(text)));
}

Result<DateOrder> TimeCells::survey() const {
  DateSurvey survey;
  Values values;
  for (std::size_t index = section_.first_row; index < section_.end(); ++index) {
    const Row row = (*section_.table)[index];
    if (!section_.columns.read(row, values)) continue;
    for (const Field field : kTimeFields) {
      if (values[field].empty()) continue;
      const std::optional<WrittenTime> time = scan_time(values[field]);
      if (needs_order(time)) survey.see(*time->date, values[field], row.line());
    }
  }
  return survey.verdict();
}

Instant TimeCells::instant_of(std::chrono::local_days day, Duration clock) {
  constexpr std::chrono::days kDay{1};
  if (std::exchange(last_day_, day) != day) {
    midnight_ = zone_.instant_of(day);
    if (zone_.instant_of(day + kDay) - *midnight_ != kDay) midnight_.reset();
  }
  return midnight_ && clock < kDay ? *midnight_ + clock : zone_.instant_of(day + clock);
}

Result<std::optional<Instant>> TimeCells::read(const Values& values, Field field, int days_later) {
  if (values[field].empty()) return std::nullopt;
  if (values[field] != last_text_) last_time_ = scan_time(last_text_ = values[field]);
  std::optional<WrittenTime> time = last_time_;
  // Packed digits such as 083000 are a time of day only after a date.
  if (!time && !values[Field::date].empty())
    time = scan_time(fmt::format("{} {}", values[Field::date], values[field]));
  if (!time || (!last_time_ && !time->clock))
    return bad_time(values, field, "is not a date and time such as 2026-03-14 08:30");
  Field dated = field;
  if (!time->date) {
    dated = Field::date;
    if (values[dated].empty())
      return refuse("no_date",
                    fmt::format("{} {} has no date; give --set date=YYYY-MM-DD or --map date=COLUMN",
                                name_of(field), in_quotes(values[field])));
    const std::optional<WrittenTime> other = scan_time(values[dated]);
    if (!other || !other->date) return bad_time(values, dated, "is not a date such as 2026-03-14");
    time->date = other->date;
    *time->clock += std::chrono::days{days_later};
  }
  if (!order_ && needs_order(time)) {
    const Result<DateOrder> found = survey();
    if (!found) return refuse(found.error());
    order_ = *found;
  }
  const DateOrder order = order_.value_or(DateOrder::ymd);
  const std::optional<std::chrono::local_days> day = time->date->read_as(order);
  if (!day && needs_order(time)) {
    return bad_time(
        values, dated,
        fmt::format("is no date with --date-order {}", kOrderNames[static_cast<std::size_t>(order)]));
  }
  if (!day) return bad_time(values, dated, "is a day that does not exist");
  const Duration clock = time->clock.value_or(Duration::zero());
  was_local_ = !time->offset;
  const Instant instant =
      time->offset ? Instant{day->time_since_epoch() + clock - *time->offset} : instant_of(*day, clock);
  // Card systems write "no end" as a day in 9999.
  if ((field == Field::until || field == Field::last_day) && instant >= kNever) return std::nullopt;
  if (!Window{}.contains(instant)) return bad_time(values, dated, "is outside the years 1900 to 8999");
  return instant;
}

}  // namespace headcount::files
