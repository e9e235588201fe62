#include "formats/files/calendar_zones.hpp"

#include <libical/ical.h>
#include <unicode/timezone.h>

#include <algorithm>
#include <memory>

namespace headcount::files {
namespace {

std::string zone_of_windows_name(const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  icu::UnicodeString id;
  icu::TimeZone::getIDForWindowsID(icu::UnicodeString::fromUTF8(name), nullptr, id, status);
  std::string text;
  id.toUTF8String(text);
  return text;
}

/// libical expands a zone's rules for centuries, so each rule may give only one change a year.
bool has_only_yearly_rules(icalcomponent* definition) {
  constexpr int kMostRules = 8;
  int rules = 0;
  for (icalcomponent* part = icalcomponent_get_first_component(definition, ICAL_ANY_COMPONENT); part;
       part = icalcomponent_get_next_component(definition, ICAL_ANY_COMPONENT)) {
    for (icalproperty* property = icalcomponent_get_first_property(part, ICAL_RRULE_PROPERTY); property;
         property = icalcomponent_get_next_property(part, ICAL_RRULE_PROPERTY)) {
      const icalrecurrencetype rule = icalproperty_get_rrule(property);
      const std::initializer_list<short> unused{rule.by_second[0],    rule.by_minute[0],  rule.by_hour[0],
                                                rule.by_year_day[0],  rule.by_week_no[0], rule.by_set_pos[0],
                                                rule.by_month_day[0], rule.by_month[1],   rule.by_day[1]};
      if (++rules > kMostRules || rule.freq != ICAL_YEARLY_RECURRENCE || rule.rscale ||
          rule.by_day[0] == ICAL_RECURRENCE_ARRAY_MAX ||
          icalrecurrencetype_day_position(rule.by_day[0]) == 0 ||
          std::ranges::any_of(unused, [](short value) { return value != ICAL_RECURRENCE_ARRAY_MAX; }))
        return false;
    }
  }
  return icalcomponent_get_first_component(definition, ICAL_ANY_COMPONENT) != nullptr;
}

CalendarZones::Converter converter_of_definition(const std::string& text) {
  icalcomponent* definition = icalparser_parse_string(text.c_str());
  if (!definition) return {};
  const std::shared_ptr<icaltimezone> zone(icaltimezone_new(),
                                           [](icaltimezone* old) { icaltimezone_free(old, 1); });
  if (icalcomponent_count_errors(definition) > 0 || !has_only_yearly_rules(definition) ||
      icaltimezone_set_component(zone.get(), definition) == 0) {
    icalcomponent_free(definition);
    return {};
  }
  // libical expands the rules again whenever it is asked about a later year, so the last year is asked first.
  static constexpr int kLastYear = 2100;
  icaltimetype last = icaltime_from_day_of_year(1, kLastYear);
  icaltimezone_get_utc_offset(zone.get(), &last, nullptr);
  return [zone](LocalTime local) {
    icaltimetype time = icaltime_from_timet_with_zone(
        std::chrono::floor<std::chrono::seconds>(local).time_since_epoch().count(), 0, nullptr);
    time.year = std::min(time.year, kLastYear);
    return Instant{local.time_since_epoch()} -
           std::chrono::seconds{icaltimezone_get_utc_offset(zone.get(), &time, nullptr)};
  };
}

}  // namespace

const CalendarZones::Converter& CalendarZones::find(const std::string& id) {
  constexpr std::size_t kMostZones = 50;
  static const Converter none;
  if (const auto known = found_.find(id); known != found_.end()) return known->second;
  return found_.size() == kMostZones ? none : found_[id] = look_up(id);
}

CalendarZones::Converter CalendarZones::look_up(const std::string& id) {
  std::vector<std::string> names{id, zone_of_windows_name(id)};
  // Some programs put a prefix before the name, as in "/mozilla.org/20070129_1/Europe/Berlin".
  constexpr std::size_t kMostNames = 8;
  for (std::size_t at = 0; names.size() < kMostNames && (at = id.find('/', at)) != std::string::npos;)
    names.push_back(id.substr(++at));
  for (const std::string& name : names) {
    if (const Result<TimeZone> named = TimeZone::named(name); named && !name.empty())
      return [zone = *named](LocalTime local) { return zone.instant_of(local); };
  }
  for (const CalendarBlock& block : definitions_) {
    std::string plain = block.text;
    std::erase(plain, '\\');
    if (plain.find("\nTZID:" + id + '\r') != std::string::npos) return converter_of_definition(block.text);
  }
  return {};
}

}  // namespace headcount::files
