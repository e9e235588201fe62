#include "history/attendance.hpp"

#include <algorithm>

#include "history/lesson_swipes.hpp"

namespace headcount {
namespace {

constexpr std::chrono::days kDay{1};

/// Everyone who is or was in each of the lessons' groups, by id.
using Groups = absl::flat_hash_map<std::string_view, std::vector<const Member*>>;

Groups groups_of(std::span<const Lesson> lessons, const Roster& roster) {
  Groups groups;
  for (const Lesson& lesson : lessons) groups.try_emplace(lesson.rules->group);
  const auto add = [&](std::string_view group, const Member& member) {
    const auto found = groups.find(group);
    if (found != groups.end() && (found->second.empty() || found->second.back() != &member))
      found->second.push_back(&member);
  };
  for (const Member& member : roster.records()) {
    add("", member);
    for (const Membership& membership : member.memberships) add(membership.group, member);
  }
  return groups;
}

/// Calls `visit` with the lessons that start on each day.
void for_each_day(std::span<const Lesson> lessons, const TimeZone& zone,
                  const std::function<void(std::span<const Lesson>)>& visit) {
  while (!lessons.empty()) {
    const Instant midnight = zone.instant_of(zone.date_of(lessons.front().time.from) + kDay);
    const auto end = std::ranges::find_if(lessons.subspan(1),
                                          [&](const Lesson& one) { return one.time.from >= midnight; });
    visit({lessons.begin(), end});
    lessons = {end, lessons.end()};
  }
}

/// Returns an entry for each of a day's lessons: what retention has kept of it, or else what its events say.
std::vector<LessonSwipes> swipes_of(std::span<const Lesson> day, const SiteHead& site,
                                    const LessonStore& store, SwipeReader& reader) {
  std::vector<LessonSwipes> swipes(day.size());
  std::map<Date, std::vector<LessonSwipes>> kept;
  std::vector<const Lesson*> to_read;
  for (std::size_t at = 0; at < day.size(); ++at) {
    const Lesson& lesson = day[at];
    if (lesson.cancelled) continue;
    if (!lesson.class_id.empty() && lesson.time.from - lesson.rules->early < site.kept_from) {
      if (!kept.contains(lesson.date)) kept[lesson.date] = store.swipes(site.key, lesson.date);
      std::vector<LessonSwipes>& stored = kept[lesson.date];
      const auto found = std::ranges::find(stored, lesson.class_id, &LessonSwipes::class_id);
      if (found != stored.end()) swipes[at] = *found;
      if (found != stored.end() || lesson.time.from < site.kept_from) continue;
    }
    to_read.push_back(&lesson);
  }
  std::vector<LessonSwipes> read = reader.read(to_read);
  for (std::size_t at = 0; at < read.size(); ++at) swipes[to_read[at] - day.data()] = std::move(read[at]);
  return swipes;
}

/// The marks and check-ins of one day's lessons.
class DayRecords {
 public:
  DayRecords(const MarkStore& store, SiteKey site, std::span<const Lesson> day) {
    for (const Lesson& lesson : day) {
      if (lesson.class_id.empty() || marks_.contains(lesson.date)) continue;
      marks_[lesson.date] = store.marks(site, lesson.date, day.size() == 1 ? lesson.class_id : "");
      check_ins_[lesson.date] = store.check_ins(site, lesson.date);
    }
  }

  std::span<const Mark> marks(const Lesson& lesson) { return of_class(marks_[lesson.date], lesson); }
  std::span<const CheckIn> check_ins(const Lesson& lesson) {
    return of_class(check_ins_[lesson.date], lesson);
  }

 private:
  template <class T>
  static std::span<const T> of_class(const std::vector<T>& sorted, const Lesson& lesson) {
    return std::ranges::equal_range(sorted, lesson.class_id, {}, &T::class_id);
  }

  std::map<Date, std::vector<Mark>> marks_;
  std::map<Date, std::vector<CheckIn>> check_ins_;
};

Window span_of(std::span<const Lesson> lessons) {
  return {
      lessons.front().time.from,
      std::ranges::max(lessons | std::views::transform([](const Lesson& lesson) { return lesson.time.to; }))};
}

}  // namespace

Timetable timetable_of(const Tables& tables, const SiteHead& site, Window window) {
  const TimeZone& zone = site.rulebook->timezone();
  return {site.rulebook, tables.lessons.changes(
                             site.key, {zone.date_of(window.from) - kDay, zone.date_of(window.to) + kDay})};
}

bool take_registers(HistoryReader& past, const Tables& tables, std::span<const Lesson> lessons,
                    const std::function<void(const Register&)>& visit) {
  if (lessons.empty()) return true;
  const SiteHead& site = past.site();
  SwipeReader reader(past, lessons);
  if (lessons.front().class_id.empty() && !reader.knows_zone(lessons.front().zone_id)) return false;
  const Groups groups = groups_of(lessons, past.rulebook().roster());
  const std::vector<Excuse> excuses = tables.excuses.for_lessons(site.key, span_of(lessons));
  for_each_day(lessons, past.rulebook().timezone(), [&](std::span<const Lesson> day) {
    past.reserve(0);
    const std::vector<LessonSwipes> swipes = swipes_of(day, site, tables.lessons, reader);
    DayRecords records(tables.marks, site.key, day);
    std::vector<const Excuse*> of_the_day;
    for (const Window hours = span_of(day); const Excuse& excuse : excuses) {
      if (excuse.window.overlaps(hours)) of_the_day.push_back(&excuse);
    }
    for (std::size_t at = 0; at < day.size(); ++at) {
      const Lesson& lesson = day[at];
      std::vector<const Excuse*> covering = of_the_day;
      const std::vector<const Member*>& candidates = groups.at(lesson.rules->group);
      std::erase_if(covering, [&](const Excuse* excuse) {
        return !excuse->window.overlaps(lesson.time) ||
               (!excuse->person_id.empty() &&
                !std::ranges::binary_search(candidates, excuse->person_id, {}, &Member::person_id));
      });
      visit(judge_lesson(lesson,
                         {candidates, swipes[at], records.check_ins(lesson), records.marks(lesson), covering},
                         site.clock));
    }
  });
  return true;
}

std::set<std::string> classes_done_today(HistoryReader& past, const Tables& tables) {
  const SiteHead& site = past.site();
  const TimeZone& zone = past.rulebook().timezone();
  const Window today{zone.instant_of(zone.date_of(site.clock)), site.clock};
  std::vector<Lesson> lessons = timetable_of(tables, site, today).lessons(today);
  std::erase_if(lessons, [&](const Lesson& lesson) { return lesson.time.to > site.clock; });
  std::set<std::string> done;
  take_registers(past, tables, lessons, [&](const Register& taken) {
    if (taken.status == Register::Status::taken) done.insert(taken.lesson.class_id);
  });
  return done;
}

std::vector<LessonSwipes> swipes_to_keep(HistoryReader& past, const Tables& tables, Instant time) {
  const SiteHead& site = past.site();
  if (!past.rulebook().has_timetable()) return {};
  // One truncation takes the events of little more than a month.
  const Window window{std::max(site.kept_from, time - 40 * kDay), time + kDay};
  std::vector<Lesson> lessons = timetable_of(tables, site, window).lessons(window);
  const Date oldest = past.rulebook().attendance_limit(site.clock);
  std::erase_if(lessons, [&](const Lesson& lesson) {
    return lesson.time.from - lesson.rules->early >= time || lesson.date < oldest;
  });
  // A cancelled lesson may be restored.
  for (Lesson& lesson : lessons) lesson.cancelled = false;
  SwipeReader reader(past, lessons);
  std::vector<LessonSwipes> kept;
  for_each_day(lessons, past.rulebook().timezone(), [&](std::span<const Lesson> day) {
    for (LessonSwipes& swipes : swipes_of(day, site, tables.lessons, reader)) {
      if (!swipes.people.empty()) kept.push_back(std::move(swipes));
    }
  });
  return kept;
}

}  // namespace headcount
