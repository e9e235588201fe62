#include "formats/files/calendar_entries.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <libical/ical.h>

#include <algorithm>
#include <memory>
#include <span>

#include "formats/files/calendar_blocks.hpp"
#include "formats/files/calendar_zones.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

bool begins_calendar(std::string_view text) {
  constexpr std::string_view kFirstLine = "begin:vcalendar";
  return folded(trimmed(text).substr(0, kFirstLine.size())) == kFirstLine;
}

std::string text_or_empty(const char* text) { return std::string(trimmed(text ? text : "")); }

std::chrono::weekday weekday_of_ical(icalrecurrencetype_weekday day) {
  return std::chrono::weekday{static_cast<unsigned>(day) - static_cast<unsigned>(ICAL_SUNDAY_WEEKDAY)};
}

class EntryReader {
 public:
  EntryReader(CalendarZones& zones, const TimeZone& site_zone) : zones_(zones), site_zone_(site_zone) {}

  CalendarEntry read(const CalendarBlock& block) && {
    entry_.line = block.line;
    const std::unique_ptr<icalcomponent, decltype(&icalcomponent_free)> event(
        icalparser_parse_string(block.text.c_str()), icalcomponent_free);
    for (icalproperty* property = event ? icalcomponent_get_first_property(event.get(), ICAL_ANY_PROPERTY)
                                        : nullptr;
         property; property = icalcomponent_get_next_property(event.get(), ICAL_ANY_PROPERTY))
      read_property(property);
    if (!entry_.start) {
      fail("it has no start");
      return std::move(entry_);
    }
    if (end_) entry_.length = end_->instant() - entry_.start->instant();
    if (entry_.start->is_date) fail("it lasts all day");
    if (entry_.length < std::chrono::minutes{1}) fail("it has no end after its start");
    if (entry_.length >= std::chrono::hours{23}) fail("it lasts all day");
    if (rule_) read_rule(*rule_, *entry_.start);
    return std::move(entry_);
  }

 private:
  void fail(std::string fault) {
    if (entry_.fault.empty()) entry_.fault = std::move(fault);
  }

  void read_property(icalproperty* property) {
    switch (icalproperty_isa(property)) {
      case ICAL_UID_PROPERTY:
        entry_.uid = text_or_empty(icalproperty_get_uid(property));
        break;
      case ICAL_SUMMARY_PROPERTY:
        entry_.summary = text_or_empty(icalproperty_get_summary(property));
        break;
      case ICAL_DESCRIPTION_PROPERTY:
        entry_.description = text_or_empty(icalproperty_get_description(property));
        break;
      case ICAL_LOCATION_PROPERTY:
        entry_.location = text_or_empty(icalproperty_get_location(property));
        break;
      case ICAL_CATEGORIES_PROPERTY:
        entry_.categories.push_back(text_or_empty(icalproperty_get_categories(property)));
        break;
      case ICAL_STATUS_PROPERTY:
        entry_.cancelled =
            folded(text_or_empty(icalproperty_get_value_as_string(property))).starts_with("cancel");
        break;
      case ICAL_DTSTART_PROPERTY:
        entry_.start = time_of(icalproperty_get_dtstart(property), property);
        break;
      case ICAL_DTEND_PROPERTY:
        end_ = time_of(icalproperty_get_dtend(property), property);
        break;
      case ICAL_DURATION_PROPERTY:
        entry_.length = std::chrono::seconds{icaldurationtype_as_int(icalproperty_get_duration(property))};
        break;
      case ICAL_EXDATE_PROPERTY:
        entry_.excluded.push_back(time_of(icalproperty_get_exdate(property), property));
        break;
      case ICAL_RDATE_PROPERTY:
        entry_.added.push_back(time_of(icalproperty_get_rdate(property).time, property));
        break;
      case ICAL_RECURRENCEID_PROPERTY:
        entry_.replaces = time_of(icalproperty_get_recurrenceid(property), property);
        entry_.replaces_the_rest =
            icalproperty_get_first_parameter(property, ICAL_RANGE_PARAMETER) != nullptr;
        break;
      case ICAL_RRULE_PROPERTY:
        if (rule_) fail("it has two rules");
        rule_ = icalproperty_get_rrule(property);
        break;
      case ICAL_EXRULE_PROPERTY:
        fail("it has a rule for its exceptions");
        break;
      case ICAL_XLICERROR_PROPERTY:
        fail("a line cannot be read: " + in_quotes(text_or_empty(icalproperty_get_xlicerror(property))));
        break;
      default:
        break;
    }
  }

  CalendarTime time_of(icaltimetype time, icalproperty* property) {
    namespace chrono = std::chrono;
    constexpr int kFirstYear = 1970, kLastYear = 8000;
    const chrono::year_month_day date = chrono::year{std::min(time.year, kLastYear)} / time.month / time.day;
    const bool is_real = date.ok() && time.year >= kFirstYear && time.hour >= 0 && time.hour <= 24 &&
                         time.minute >= 0 && time.minute < 60;
    if (!is_real) fail("it has a date or a time that does not exist");
    CalendarTime read{.is_date = time.is_date != 0,
                      .instant_of = [zone = site_zone_](LocalTime local) { return zone.instant_of(local); }};
    if (is_real)
      read.local =
          Date{date} + chrono::hours{time.hour} + chrono::minutes{time.minute} + chrono::seconds{time.second};
    icalparameter* zone =
        property ? icalproperty_get_first_parameter(property, ICAL_TZID_PARAMETER) : nullptr;
    if (icaltime_is_utc(time) != 0) {
      read.instant_of = [](LocalTime local) { return Instant{local.time_since_epoch()}; };
    } else if (zone && !read.is_date) {
      const std::string id = text_or_empty(icalparameter_get_tzid(zone));
      const CalendarZones::Converter& found = zones_.find(id);
      if (found) read.instant_of = found;
      if (!found) fail(fmt::format("its time zone {} is not known", in_quotes(id)));
    }
    return read;
  }

  void read_rule(const icalrecurrencetype& rule, const CalendarTime& start) {
    constexpr int kMostWeeksBetween = 52;
    const bool daily = rule.freq == ICAL_DAILY_RECURRENCE && rule.interval == 1;
    const bool by_weeks = rule.freq == ICAL_DAILY_RECURRENCE && rule.interval % 7 == 0 &&
                          rule.by_day[0] == ICAL_RECURRENCE_ARRAY_MAX;
    const int weeks = by_weeks ? rule.interval / 7 : rule.interval;
    const std::initializer_list<short> unused{rule.by_second[0],    rule.by_minute[0],   rule.by_hour[0],
                                              rule.by_month_day[0], rule.by_year_day[0], rule.by_week_no[0],
                                              rule.by_month[0],     rule.by_set_pos[0]};
    if ((rule.freq != ICAL_WEEKLY_RECURRENCE && !daily && !by_weeks) || weeks < 1 ||
        weeks > kMostWeeksBetween || rule.count < 0 ||
        std::ranges::any_of(unused, [](short value) { return value != ICAL_RECURRENCE_ARRAY_MAX; }))
      return fail("it does not repeat by weeks and weekdays alone");
    WeeklyRule weekly{.every = std::chrono::weeks{weeks}, .count = rule.count};
    if (rule.week_start != ICAL_NO_WEEKDAY) weekly.week_start = weekday_of_ical(rule.week_start);
    for (const short day : std::span(rule.by_day)) {
      if (day == ICAL_RECURRENCE_ARRAY_MAX) break;
      const std::chrono::weekday weekday = weekday_of_ical(icalrecurrencetype_day_day_of_week(day));
      if (!weekday.ok() || icalrecurrencetype_day_position(day) != 0)
        return fail("its BYDAY is no list of weekdays");
      if (std::ranges::count(weekly.days, weekday) == 0) weekly.days.push_back(weekday);
    }
    if (daily && weekly.days.empty()) {
      for (unsigned day = 0; day < 7; ++day) weekly.days.emplace_back(day);
    }
    if (icaltime_is_null_time(rule.until) == 0) {
      weekly.until = time_of(rule.until, nullptr);
      if (icaltime_is_utc(rule.until) == 0) weekly.until->instant_of = start.instant_of;
    }
    entry_.rule = std::move(weekly);
  }

  CalendarZones& zones_;
  const TimeZone& site_zone_;
  CalendarEntry entry_;
  std::optional<CalendarTime> end_;
  std::optional<icalrecurrencetype> rule_;
};

}  // namespace

Result<std::optional<std::string>> calendar_text(std::string_view bytes, const std::string& encoding) {
  if (bytes.empty() || is_zip(bytes)) return std::nullopt;
  Result<std::string> text = decode_text(bytes, encoding);
  if (text) return begins_calendar(*text) ? std::optional(*std::move(text)) : std::nullopt;
  if (!begins_calendar(bytes)) return std::nullopt;
  // Some programs fold a long line in the middle of a character.
  Result<std::string> unfolded =
      decode_text(absl::StrReplaceAll({bytes.data(), bytes.size()}, {{"\r\n ", ""}, {"\n ", ""}}), encoding);
  if (!unfolded) return refuse(text.error());
  return *std::move(unfolded);
}

Result<std::vector<CalendarEntry>> read_calendar_entries(std::string_view text, const TimeZone& site_zone) {
  return cut_calendar(text).map([&](const CalendarBlocks& blocks) {
    CalendarZones zones(blocks.time_zones);
    std::vector<CalendarEntry> entries;
    entries.reserve(blocks.events.size());
    for (const CalendarBlock& block : blocks.events)
      entries.push_back(EntryReader(zones, site_zone).read(block));
    return entries;
  });
}

}  // namespace headcount::files
