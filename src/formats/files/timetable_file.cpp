#include "formats/files/timetable_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/class_json.hpp"
#include "formats/files/calendar_entries.hpp"
#include "formats/files/limits.hpp"
#include "formats/files/oneroster_tables.hpp"
#include "formats/files/timetable_calendar.hpp"
#include "formats/files/timetable_sheet.hpp"
#include "formats/ids.hpp"

namespace headcount::files {
namespace {

SiteNames names_of_site(const Rulebook& site, std::span<const std::string> key_names) {
  SiteNames names{site.timezone()};
  std::set<std::string> groups;
  for (const Member& member : site.roster().members()) {
    for (const Membership& membership : member.memberships) groups.insert(membership.group);
  }
  for (const std::string& group : groups) names.groups.add(group, group);
  for (const std::string& name : key_names) names.teachers.add(name, name);
  for (const auto& [id, zone] : site.settings().zones) {
    names.zones.add(id, id);
    names.zones.add(zone.name, id, 1);
  }
  for (const auto& [id, weekly] : site.settings().classes) {
    names.groups.add(weekly.group, weekly.group, 2);
    names.zones.add(weekly.zone_id, weekly.zone_id, 2);
    names.teachers.add(weekly.teacher, weekly.teacher, 2);
  }
  return names;
}

/// Drops the rows that repeat another, and joins the rows of one id that differ only in their days.
Result<void> join_repeats(std::vector<ListedClass>& classes) {
  std::vector<ListedClass> joined;
  std::map<std::string, std::size_t> by_id;
  std::map<std::string, std::size_t> by_settings;
  for (ListedClass& listed : classes) {
    const auto [known, is_new] =
        listed.id.empty() ? by_settings.try_emplace(to_text(to_json(listed.settings)), joined.size())
                          : by_id.try_emplace(listed.id, joined.size());
    if (is_new || (listed.id.empty() && listed.changes != joined[known->second].changes)) {
      if (joined.size() == kMaxClasses) return refuse(too_many_classes());
      joined.push_back(std::move(listed));
      continue;
    }
    ListedClass& first = joined[known->second];
    std::vector<std::chrono::weekday>& days = first.settings.days;
    const std::vector<std::chrono::weekday> more = std::exchange(listed.settings.days, days);
    if (listed.settings != first.settings) {
      return refuse(
          "bad_timetable",
          fmt::format("{}: the id {} is also on {}, and a class has one time, room and group; give each row "
                      "its own id, or leave the ids out",
                      listed.place, in_quotes(listed.id), first.place));
    }
    days.insert(days.end(), more.begin(), more.end());
    sort_from_monday(days);
    days.erase(std::unique(days.begin(), days.end()), days.end());
  }
  classes = std::move(joined);
  return {};
}

}  // namespace

Result<ListedTimetable> read_timetable_file(std::string_view bytes, const ListOptions& options,
                                            const Rulebook& site, std::span<const std::string> key_names,
                                            MissingColumns& missing) {
  const Result<std::optional<std::string>> calendar = calendar_text(bytes, options.encoding);
  if (!calendar) return refuse(calendar.error());
  const std::optional<std::string>& text = *calendar;
  if (text && !options.map.empty()) return refuse("bad_flag", "a calendar has no columns for --map to name");
  SiteNames names = names_of_site(site, key_names);
  Result<ListedTimetable> timetable = text ? read_timetable_calendar(*text, options.group, names)
                                           : read_timetable_sheets(bytes, options, names, missing);
  if (!timetable && unpack_oneroster(bytes, options.encoding)
                        .map([](const auto& files) { return !files.empty(); })
                        .value_or(false))
    return refuse("bad_file", "it is a OneRoster export, which has no times of lessons; send it as a roster");
  if (!timetable) return timetable;
  // An export that failed half way must not empty the timetable.
  if (timetable->classes.empty()) return refuse("bad_timetable", "the file lists no lessons");
  return join_repeats(timetable->classes).map([&] { return *std::move(timetable); });
}

}  // namespace headcount::files
