#include "formats/files/timetable_calendar.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/files/calendar_entries.hpp"
#include "formats/files/calendar_series.hpp"
#include "formats/files/dated_lessons.hpp"
#include "formats/files/limits.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"

namespace headcount::files {
namespace {

class CalendarLessons {
 public:
  CalendarLessons(const std::string& group, SiteNames& names)
      : group_(group), names_(names), known_groups_(names.groups) {}

  Result<ListedTimetable> read(const std::vector<CalendarEntry>& entries) && {
    std::set<std::string_view> series;
    for (const CalendarEntry& entry : entries) {
      if (!entry.replaces && !entry.uid.empty()) series.insert(entry.uid);
    }
    for (const CalendarEntry& entry : entries) {
      if (entry.replaces && series.contains(entry.uid)) exceptions_[entry.uid].push_back(&entry);
    }
    for (const CalendarEntry& entry : entries) {
      if (entry.replaces && series.contains(entry.uid)) continue;
      if (const Result<void> added = add(entry); !added) skip(entry, added.error());
      if (singles_.size() + changes_ > kMaxSingleLessons) return refuse(too_many_single_lessons());
      if (timetable_.classes.size() > kMaxClasses) return refuse(too_many_classes());
    }
    if (timetable_.classes.empty() && singles_.empty() && first_fault_)
      return refuse(first_fault_->code, "no entry is a lesson; " + first_fault_->message);
    return fold_lessons(std::move(singles_), timetable_.classes).map([&] { return std::move(timetable_); });
  }

 private:
  void warn(const CalendarEntry& entry, std::string_view what) {
    timetable_.skipped.push_back({"skipped", clean_id(entry.summary, "").value_or(""),
                                  fmt::format("line {}: {} {}", entry.line, in_quotes(entry.summary), what)});
  }

  void skip(const CalendarEntry& entry, const Problem& cause) {
    warn(entry, "is left out, since " + cause.message);
    // A missing group is the cause that the user can cure.
    if (!first_fault_ || (cause.code == "no_group" && first_fault_->code != cause.code))
      first_fault_ = Problem{cause.code, timetable_.skipped.back().message};
  }

  Result<std::set<std::string>> groups_of(const CalendarEntry& entry) {
    const auto only = [](const std::string& group) { return std::set{group}; };
    if (!group_.empty()) return names_.groups.id_of(group_).map(only);
    std::set<std::string> groups;
    for (const std::string& category : entry.categories) {
      if (!known_groups_.knows(category)) continue;
      const Result<std::string> group = names_.groups.id_of(category);
      if (!group) return refuse(group.error());
      groups.insert(*group);
    }
    if (!groups.empty()) return groups;
    groups = known_groups_.named_in(entry.summary);
    if (groups.empty()) groups = known_groups_.named_in(entry.description);
    if (groups.size() == 1) return groups;
    if (groups.size() > 1) {
      return refuse("no_group",
                    fmt::format("its group may be {} or {}; add --group, or give it its groups as categories",
                                in_quotes(*groups.begin()), in_quotes(*groups.rbegin())));
    }
    if (entry.categories.size() == 1 && !entry.categories.front().empty())
      return names_.groups.id_of(entry.categories.front()).map(only);
    return refuse("no_group", "it names no group of the roster; send the roster first, or add --group");
  }

  Result<void> add(const CalendarEntry& entry) {
    if (!entry.fault.empty() || !entry.start) return refuse("bad_timetable", entry.fault);
    if (entry.rule && entry.cancelled) return refuse("bad_timetable", "the whole series is cancelled");
    const std::vector<const CalendarEntry*> exceptions = std::exchange(exceptions_[entry.uid], {});
    if (std::ranges::any_of(exceptions, &CalendarEntry::replaces_the_rest))
      return refuse("bad_timetable", "one exception changes all its later lessons; split it into two series");
    ListedClass details{.place = fmt::format("line {}", entry.line)};
    std::set<std::string> groups;
    Result<void> read =
        store(groups, groups_of(entry))
            .and_then([&] { return store(details.settings.name, names_.subjects.id_of(entry.summary)); })
            .and_then([&] { return store(details.settings.zone_id, names_.zones.id_of(entry.location)); });
    if (!read) return read;
    for (const Field field : {Field::name, Field::group, Field::start}) details.has[field] = true;
    details.has[Field::zone_id] = !details.settings.zone_id.empty();
    for (const std::string& group : groups) {
      if (changes_ > kMaxSingleLessons) break;
      details.settings.group = group;
      if (auto added = add_lessons(entry, *entry.start, exceptions, details); !added) return added;
    }
    return {};
  }

  Result<void> add_lessons(const CalendarEntry& entry, const CalendarTime& start,
                           const std::vector<const CalendarEntry*>& exceptions, const ListedClass& details) {
    std::optional<CalendarSeries> series;
    if (entry.rule) {
      series.emplace(details, start, entry.length, *entry.rule, names_.timezone);
      if (series->empty()) return refuse("bad_timetable", "it ends before its first lesson");
      if (!series->follow_clock_changes())
        warn(entry,
             "keeps its first local time, though its time zone changes clocks on other days than the site's; "
             "give it an end within two years");
    }
    // The lessons outside the rule, each with whether it is cancelled.
    std::map<Instant, bool> extra;
    if (!series) extra[start.instant()] = entry.cancelled;
    const auto instant_of = [&](const CalendarTime& time) {
      const Duration clock = start.local - std::chrono::floor<std::chrono::days>(start.local);
      return time.is_date ? start.instant_of(time.local + clock) : time.instant();
    };
    for (const CalendarTime& time : entry.added) {
      const Instant instant = instant_of(time);
      if (!series || !series->has_lesson_at(instant)) extra[instant] = entry.cancelled;
    }
    const auto cancel = [&](const CalendarTime& time) {
      if (const auto found = extra.find(instant_of(time)); found != extra.end()) {
        found->second = true;
      } else if (series) {
        series->cancel(time);
      }
    };
    std::ranges::for_each(entry.excluded, cancel);
    for (const CalendarEntry* exception : exceptions) {
      const CalendarTime usual = exception->replaces.value_or(start);
      const Result<std::string> room = names_.zones.id_of(exception->location);
      if (exception->cancelled || !exception->fault.empty() || !exception->start || !room) {
        if (!exception->cancelled)
          warn(*exception, "is cancelled, since " + (room ? exception->fault : room.error().message));
        cancel(usual);
        continue;
      }
      const LocalLesson lesson =
          LocalLesson::of(exception->start->instant(), exception->length, names_.timezone);
      if (extra.erase(instant_of(usual)) == 0 && series && series->move(usual, lesson, *room)) continue;
      add_single(details, lesson, *room, false);
    }
    for (const auto& [instant, cancelled] : extra)
      add_single(details, LocalLesson::of(instant, entry.length, names_.timezone), "", cancelled);
    if (!series) return {};
    for (ListedClass& listed : std::move(*series).take())
      changes_ += timetable_.classes.emplace_back(std::move(listed)).changes.size();
    return {};
  }

  void add_single(const ListedClass& details, const LocalLesson& lesson, const std::string& room,
                  bool cancelled) {
    if (singles_.size() > kMaxSingleLessons) return;
    ListedClass& added = singles_.emplace_back(details, lesson.date, cancelled).details;
    added.settings.start = lesson.start;
    added.settings.end = lesson.end;
    if (!room.empty()) added.settings.zone_id = room;
    added.has[Field::zone_id] = !added.settings.zone_id.empty();
  }

  const std::string& group_;
  SiteNames& names_;
  const NameIndex known_groups_;  ///< Without the groups that only the file has.
  std::map<std::string_view, std::vector<const CalendarEntry*>> exceptions_;  ///< By the UID of their series.
  ListedTimetable timetable_;
  std::vector<DatedLesson> singles_;
  std::size_t changes_ = 0;
  std::optional<Problem> first_fault_;
};

}  // namespace

Result<ListedTimetable> read_timetable_calendar(std::string_view text, const std::string& group,
                                                SiteNames& names) {
  return read_calendar_entries(text, names.timezone).and_then([&](const std::vector<CalendarEntry>& entries) {
    return CalendarLessons(group, names).read(entries);
  });
}

}  // namespace headcount::files
