#include "counting/classes.hpp"

#include <absl/strings/match.h>

#include <algorithm>

namespace headcount {
namespace {

namespace chrono = std::chrono;

Date monday_of(Date date) { return date - (chrono::weekday{date} - chrono::Monday); }

/// Whether `now` gives every lesson that `was` gave, on the same terms.
bool keeps_lessons(const ClassSettings& was, ClassSettings now) {
  if (now.from > was.from || now.until < was.until) return false;
  if ((monday_of(was.from) - monday_of(now.from)) % now.every != chrono::days{0}) return false;
  if (std::ranges::is_permutation(now.days, was.days)) now.days = was.days;
  std::tie(now.name, now.teacher, now.substitute, now.from, now.until) =
      std::tie(was.name, was.teacher, was.substitute, was.from, was.until);
  return now == was;
}

bool share_a_time(const ClassSettings& one, const ClassSettings& other) {
  return one.start < other.end && other.start < one.end && one.from < other.until && other.from < one.until &&
         std::ranges::find_first_of(one.days, other.days) != one.days.end();
}

/// Ends the versions at `since`. Returns false if they end before it anyway.
bool cut_off(std::vector<FormerClass>& versions, Date since) {
  const auto last = std::ranges::lower_bound(versions, since, {}, &FormerClass::until);
  if (last == versions.end()) return false;
  last->until = since;
  versions.erase(last + 1, versions.end());
  return true;
}

class ClassEdit {
 public:
  ClassEdit(const FormerClasses& former, const Classes& before, const Classes& after,
            const ClassEditDates& dates)
      : former_(former), before_(before), after_(after), dates_(dates) {
    for (const auto& [id, added] : after) {
      if (!before.contains(id)) added_[added.group].push_back(id);
    }
  }

  FormerClasses record() && {
    for (const auto& [id, was] : before_) record_change(id, was);
    for (const std::string& id : dates_.named) {
      // A class that was removed before can be removed again from an earlier day.
      std::vector<FormerClass> versions = versions_of(id);
      if (dates_.back_dated && !before_.contains(id) && !after_.contains(id) &&
          cut_off(versions, *dates_.back_dated))
        changed_[id] = std::move(versions);
    }
    std::map<std::string, Date> reach;
    for (const FormerClasses* versions : {&std::as_const(changed_), &former_}) {
      for (const auto& [id, list] : *versions) {
        if (versions == &changed_ || !changed_.contains(id)) note_replacements(id, list, reach);
      }
    }
    for (const auto& [group, ids] : added_) {
      for (const std::string& id : ids) record_addition(id, reach);
    }
    return std::move(changed_);
  }

 private:
  std::vector<FormerClass> versions_of(const std::string& id) const {
    const auto found = former_.find(id);
    return found == former_.end() ? std::vector<FormerClass>() : found->second;
  }

  /// The first day of what follows a class: its new settings, or the classes that its group gains.
  Date start_of_successor(const ClassSettings& was, const ClassSettings* now) const {
    if (now) return now->from;
    const auto added = added_.find(was.group);
    if (added == added_.end()) return kMinDate;
    Date first = kMaxDate;
    for (const std::string& id : added->second) first = std::min(first, after_.at(id).from);
    return first;
  }

  void record_change(const std::string& id, const ClassSettings& was) {
    const auto found = after_.find(id);
    const ClassSettings* now = found == after_.end() ? nullptr : &found->second;
    const bool alike = now && keeps_lessons(was, *now);
    const bool back_dated = dates_.back_dated && (!now || *now != was || dates_.named.contains(id));
    if (alike && !back_dated && now->from == was.from) return;

    const Date today = dates_.today + chrono::days{!back_dated && dates_.is_done_today(id) ? 1 : 0};
    const Date since =
        back_dated ? *dates_.back_dated : std::min(was.until, std::max(today, start_of_successor(was, now)));
    std::vector<FormerClass> versions = versions_of(id);
    const bool has_begun = was.from < std::min(since, today);
    if (!cut_off(versions, since) && !alike && has_begun) versions.push_back({since, was});
    if (versions != versions_of(id)) changed_[id] = std::move(versions);
  }

  /// A new class that takes the place of this one must not reach back over its lessons.
  void note_replacements(const std::string& id, const std::vector<FormerClass>& versions,
                         std::map<std::string, Date>& reach) const {
    const bool removed = before_.contains(id) && !after_.contains(id);
    for (const auto& [until, was] : versions) {
      const auto added = was ? added_.find(was->group) : added_.end();
      if (added == added_.end()) continue;
      for (const std::string& new_id : added->second) {
        if (!removed && !share_a_time(*was, after_.at(new_id))) continue;
        // A class that is done for today must not hold back those that are still to meet.
        const bool waits = until == dates_.today + chrono::days{1} && !share_a_time(*was, after_.at(new_id));
        Date& since = reach.try_emplace(new_id, kMinDate).first->second;
        since = std::max(since, waits ? dates_.today : until);
      }
    }
  }

  void record_addition(const std::string& id, const std::map<std::string, Date>& reach) {
    std::vector<FormerClass> versions = versions_of(id);
    const auto held_back = reach.find(id);
    if (versions.empty() && held_back == reach.end()) return;
    const Date usual = versions.empty() ? held_back->second : std::max(dates_.today, versions.back().until);
    const Date since = dates_.back_dated.value_or(usual);
    if (!cut_off(versions, since)) versions.push_back({since, std::nullopt});
    changed_[id] = std::move(versions);
  }

  const FormerClasses& former_;
  const Classes& before_;
  const Classes& after_;
  const ClassEditDates& dates_;
  std::map<std::string, std::vector<std::string>> added_;  ///< The new classes' ids, by group.
  FormerClasses changed_;
};

}  // namespace

bool ClassSettings::meets_on(Date date) const {
  return from <= date && date < until && std::ranges::count(days, chrono::weekday{date}) > 0 &&
         (monday_of(date) - monday_of(from)) % every == chrono::days{0};
}

bool ClassSettings::is_taught_by(std::string_view key_name, std::optional<Date> date) const {
  const auto is_named = [&](const std::string& one) {
    return absl::EqualsIgnoreCase(one, {key_name.data(), key_name.size()});
  };
  return is_named(teacher) || (is_named(substitute.teacher) && (!date || substitute.covers(*date)));
}

FormerClasses former_classes_after(const FormerClasses& former, const Classes& before, const Classes& after,
                                   const ClassEditDates& dates) {
  return ClassEdit(former, before, after, dates).record();
}

}  // namespace headcount
