#include "counting/timetable.hpp"

#include <algorithm>

namespace headcount {
namespace {

constexpr std::chrono::days kDay{1};

TimeOfDay length_of(TimeOfDay start, TimeOfDay end) { return end > start ? end - start : end + kDay - start; }

/// `lessons` are in order of their starts.
void link_neighbours(std::vector<Lesson>& lessons) {
  absl::flat_hash_map<std::string_view, std::vector<Lesson*>> by_zone;
  for (Lesson& lesson : lessons) {
    if (lesson.cancelled) continue;
    std::vector<Lesson*>& before = by_zone[lesson.zone_id];
    const Instant opens = lesson.time.from - lesson.rules->early;
    std::erase_if(before, [&](const Lesson* old) { return old->time.to + kDay < lesson.time.from; });
    for (Lesson* first : before) {
      const auto [start, end] = first->time;
      if (end > lesson.time.from || end <= opens) continue;
      const Duration grace = first->rules->grace;
      const Instant changeover = std::max({end - grace, std::min(start + grace + kMoment, end), opens});
      lesson.earlier.push_back({&first->rules->group, changeover});
      first->later.push_back({&lesson.rules->group, changeover});
    }
    before.push_back(&lesson);
  }
}

}  // namespace

bool Lesson::is_in_group(const Member& member, std::string_view group) const {
  // Someone who is erased during a lesson stays in its sums.
  return member.is_in(group,
                      member.left > time.from ? std::min(roll_time, member.left - kMoment) : roll_time);
}

const std::string& Lesson::teacher() const {
  return latest->substitute.covers(date) ? latest->substitute.teacher : latest->teacher;
}

Window Lesson::swipe_window(const Member* member) const {
  Window window{time.from - rules->early, time.to};
  if (!member) return window;
  for (const auto& [group, changeover] : earlier) {
    if (is_in_group(*member, *group)) window.from = std::max(window.from, changeover);
  }
  for (const auto& [group, changeover] : later) {
    if (is_in_group(*member, *group)) window.to = std::min(window.to, changeover);
  }
  return window;
}

Timetable::Timetable(SharedRulebook rulebook, std::span<const LessonChange> changes)
    : rulebook_(std::move(rulebook)) {
  for (const LessonChange& change : changes) changes_[{change.date, change.class_id}] = change;
}

const ClassSettings* Timetable::latest(std::string_view class_id) const {
  const Classes& classes = rulebook_->settings().classes;
  if (const auto found = classes.find(class_id); found != classes.end()) return &found->second;
  const auto former = rulebook_->former_classes().find(class_id);
  if (former == rulebook_->former_classes().end()) return nullptr;
  const ClassSettings* last = nullptr;
  for (const FormerClass& version : former->second) last = version.was ? &*version.was : last;
  return last;
}

const ClassSettings* Timetable::rules_on(const std::string& class_id, Date date) const {
  if (const auto former = rulebook_->former_classes().find(class_id);
      former != rulebook_->former_classes().end()) {
    const auto version = std::ranges::upper_bound(former->second, date, {}, &FormerClass::until);
    if (version != former->second.end()) return version->was ? &*version->was : nullptr;
  }
  const auto found = rulebook_->settings().classes.find(class_id);
  return found == rulebook_->settings().classes.end() ? nullptr : &found->second;
}

std::optional<Lesson> Timetable::find(const std::string& class_id, Date date) const {
  const ClassSettings* known = latest(class_id);
  return known ? lesson_of(class_id, *known, date) : std::nullopt;
}

std::optional<Lesson> Timetable::lesson_of(const std::string& class_id, const ClassSettings& latest,
                                           Date date) const {
  const ClassSettings* rules = rules_on(class_id, date);
  if (!rules || date >= latest.until || !rules->meets_on(date)) return std::nullopt;
  const auto found = changes_.find({date, class_id});
  const LessonChange change = found == changes_.end() ? LessonChange{} : found->second;
  const Date day = change.new_date.value_or(date);
  if (day == date && is_closed(rulebook_->settings().closed, date)) return std::nullopt;

  const TimeOfDay start = change.start.value_or(rules->start);
  const TimeOfDay length = change.end ? length_of(start, *change.end) : length_of(rules->start, rules->end);
  const TimeZone& zone = rulebook_->timezone();
  Lesson lesson{class_id,
                date,
                {zone.instant_of(day + start), zone.instant_of(day + start + length)},
                change.zone_id.empty() ? rules->zone_id : change.zone_id,
                rules,
                &latest,
                change.cancelled};
  lesson.moved = day != date || start != rules->start || length != length_of(rules->start, rules->end) ||
                 lesson.zone_id != rules->zone_id;
  lesson.roll_time = (start + length > kDay ? zone.instant_of(day + kDay) : lesson.time.to) - kMoment;
  // A change of the clocks can leave a lesson no time.
  return lesson.time.empty() ? std::nullopt : std::optional(std::move(lesson));
}

std::vector<Lesson> Timetable::lessons(Window window) const {
  // The lessons of the days around the window may be neighbours.
  const Date first = rulebook_->timezone().date_of(window.from) - kDay;
  const Date last = rulebook_->timezone().date_of(window.to) + kDay;
  std::vector<Lesson> lessons;
  const auto add_class = [&](const std::string& class_id) {
    const ClassSettings* known = latest(class_id);
    const bool unchanged = !rulebook_->former_classes().contains(class_id);
    for (Date date = first; known && date <= last; date += kDay) {
      if (unchanged && !known->meets_on(date)) continue;
      if (std::optional<Lesson> lesson = lesson_of(class_id, *known, date))
        lessons.push_back(*std::move(lesson));
    }
  };
  for (const auto& [id, weekly] : rulebook_->settings().classes) add_class(id);
  for (const auto& [id, versions] : rulebook_->former_classes()) {
    if (!rulebook_->settings().classes.contains(id)) add_class(id);
  }
  for (const auto& [key, change] : changes_) {
    if (!change.new_date || (first <= change.date && change.date <= last)) continue;
    if (std::optional<Lesson> lesson = find(change.class_id, change.date))
      lessons.push_back(*std::move(lesson));
  }
  std::ranges::sort(lessons, {},
                    [](const Lesson& one) { return std::tie(one.time.from, one.class_id, one.date); });
  link_neighbours(lessons);
  std::erase_if(lessons, [&](const Lesson& lesson) { return !window.contains(lesson.time.from); });
  return lessons;
}

bool is_swipe_for_next_lesson(std::span<const Lesson> lessons, const Member& member, std::string_view zone_id,
                              Instant time, Instant last_seen, const TimeZone& zone) {
  bool last_is_spent = zone.date_of(last_seen) < zone.date_of(time);
  for (const Lesson& lesson : lessons) {
    if (lesson.cancelled || lesson.zone_id != zone_id || !lesson.expects(member)) continue;
    const Window swipes = lesson.swipe_window(&member);
    if (swipes.contains(time) && time < lesson.time.from + lesson.time.length() / 2)
      return last_is_spent && last_seen < swipes.from && lesson.rules->evidence != Evidence::stay;
    last_is_spent |= swipes.contains(last_seen);
  }
  return false;
}

}  // namespace headcount
