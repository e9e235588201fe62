#include "formats/files/calendar_series.hpp"

#include <algorithm>

namespace headcount::files {
namespace {

constexpr std::chrono::days kOneDay{1};

/// Returns the first date of each of the rule's weekdays, in order.
std::vector<Date> first_dates(const WeeklyRule& rule, Date start) {
  const Date week = start - (std::chrono::weekday{start} - rule.week_start);
  std::vector<Date> dates;
  for (const std::chrono::weekday day : rule.days) {
    const Date date = week + (day - rule.week_start);
    dates.push_back(date < start ? Date{date + rule.every} : date);
  }
  if (dates.empty()) dates.push_back(start);
  std::ranges::sort(dates);
  return dates;
}

}  // namespace

LocalLesson LocalLesson::of(Instant start, Duration length, const TimeZone& zone) {
  const auto from = std::chrono::round<TimeOfDay>(zone.local_of(start));
  const auto to = std::chrono::round<TimeOfDay>(zone.local_of(start + length));
  const Date date = std::chrono::floor<std::chrono::days>(from);
  return {date, from - date, to - std::chrono::floor<std::chrono::days>(to)};
}

CalendarSeries::CalendarSeries(const ListedClass& details, const CalendarTime& start, Duration length,
                               const WeeklyRule& rule, const TimeZone& zone)
    : start_(start),
      length_(length),
      zone_(zone),
      first_(LocalLesson::of(start.instant(), length, zone)),
      shift_(first_.date - std::chrono::floor<std::chrono::days>(start.local)) {
  std::vector<Date> dates = first_dates(rule, first_.date - shift_);
  for (Date& date : dates) date += shift_;

  Date until = kMaxDate;
  if (rule.count > 0) {
    const auto last = static_cast<std::size_t>(rule.count - 1);
    const Date date =
        dates[last % dates.size()] + rule.every * static_cast<std::int64_t>(last / dates.size());
    until = std::min(until, date + kOneDay);
  }
  if (rule.until) {
    const Date last = date_of(*rule.until);
    until = std::min(until,
                     rule.until->is_date || start_on(last) <= rule.until->instant() ? last + kOneDay : last);
  }

  for (const Date date : dates) {
    if (date >= until) break;
    auto listed = std::ranges::find_if(classes_, [&](const ListedClass& other) {
      return (week_of(date) - week_of(other.settings.from)) % rule.every == std::chrono::days{0};
    });
    if (listed == classes_.end()) {
      listed = classes_.insert(listed, details);
      ClassSettings& weekly = listed->settings;
      std::tie(weekly.start, weekly.end, weekly.every) = std::tie(first_.start, first_.end, rule.every);
      std::tie(weekly.from, weekly.until) = std::tie(date, until);
      for (const Field field : {Field::days, Field::from, Field::until, Field::every})
        listed->has[field] = true;
      listed->knows_each_lesson = true;
    }
    listed->settings.days.emplace_back(date);
    sort_from_monday(listed->settings.days);
  }
}

Instant CalendarSeries::start_on(Date date) const {
  return start_.instant_of(start_.local + (date - first_.date));
}

Date CalendarSeries::date_of(const CalendarTime& time) const {
  if (time.is_date) return std::chrono::floor<std::chrono::days>(time.local) + shift_;
  // The time is placed on the calendar's own day, whatever zone it is written in.
  const Date near = first_.date + std::chrono::round<std::chrono::days>(time.instant() - start_.instant());
  const Instant midnight = start_.instant_of(near - shift_);
  return near + std::chrono::floor<std::chrono::days>(time.instant() - midnight);
}

const ListedClass* CalendarSeries::class_on(Date date) const {
  const auto found =
      std::ranges::find_if(classes_, [&](const ListedClass& one) { return one.settings.meets_on(date); });
  return found == classes_.end() ? nullptr : &*found;
}

bool CalendarSeries::follow_clock_changes() {
  constexpr std::chrono::days kLongestFollowed{2 * 366};
  const Date until = classes_.front().settings.until;
  const bool is_short = until - first_.date <= kLongestFollowed;
  for (Date date = first_.date; date < std::min(until, first_.date + kLongestFollowed); date += kOneDay) {
    if (!class_on(date)) continue;
    const LocalLesson lesson = LocalLesson::of(start_on(date), length_, zone_);
    if (lesson.date == date && lesson.start == first_.start) continue;
    if (!is_short) return false;
    move_on(date, lesson, "");
  }
  return true;
}

bool CalendarSeries::has_lesson_at(Instant time) const {
  const Date date = first_.date + std::chrono::round<std::chrono::days>(time - start_.instant());
  return class_on(date) && start_on(date) == time;
}

void CalendarSeries::cancel(const CalendarTime& usual) {
  const Date date = date_of(usual);
  if (class_on(date)) changes_[date] = {.date = date, .cancelled = true};
}

bool CalendarSeries::move(const CalendarTime& usual, const LocalLesson& lesson, const std::string& zone_id) {
  return move_on(date_of(usual), lesson, zone_id);
}

bool CalendarSeries::move_on(Date date, const LocalLesson& lesson, const std::string& zone_id) {
  const ListedClass* listed = class_on(date);
  if (!listed) return false;
  LessonChange change{.date = date};
  if (lesson.date != date) change.new_date = lesson.date;
  if (lesson.start != first_.start || lesson.end != first_.end) {
    change.start = lesson.start;
    change.end = lesson.end;
  }
  if (zone_id != listed->settings.zone_id) change.zone_id = zone_id;
  changes_.erase(date);
  if (change != LessonChange{.date = date}) changes_[date] = std::move(change);
  return true;
}

std::vector<ListedClass> CalendarSeries::take() && {
  for (ListedClass& listed : classes_) {
    for (const auto& [date, change] : changes_) {
      if (listed.settings.meets_on(date)) listed.changes.push_back(change);
    }
  }
  return std::move(classes_);
}

}  // namespace headcount::files
