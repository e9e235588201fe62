#include "formats/files/timetable_merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/class_json.hpp"
#include "formats/files/class_ids.hpp"
#include "formats/files/dated_lessons.hpp"
#include "formats/files/limits.hpp"
#include "formats/files/timetable_sheet.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"

namespace headcount::files {
namespace {

/// The zone of a calendar's entry that names no room, as of a log's row that names none.
constexpr std::string_view kZoneOfNoRoom = "main";

ClassSettings with_listed_keys(ClassSettings weekly, const ListedClass& listed) {
  const ClassSettings& row = listed.settings;
  const auto take = [&](Field field, auto member) {
    if (listed.has[field]) weekly.*member = row.*member;
  };
  take(Field::name, &ClassSettings::name);
  take(Field::group, &ClassSettings::group);
  take(Field::zone_id, &ClassSettings::zone_id);
  if (!std::ranges::is_permutation(weekly.days, row.days)) take(Field::days, &ClassSettings::days);
  take(Field::start, &ClassSettings::start);
  take(Field::start, &ClassSettings::end);
  take(Field::from, &ClassSettings::from);
  take(Field::until, &ClassSettings::until);
  take(Field::every, &ClassSettings::every);
  take(Field::teacher, &ClassSettings::teacher);
  take(Field::grace, &ClassSettings::grace);
  take(Field::early, &ClassSettings::early);
  take(Field::evidence, &ClassSettings::evidence);
  return weekly;
}

class TimetableMerger {
 public:
  TimetableMerger(const ListedTimetable& file, const TimetableTarget& target, MissingColumns& missing)
      : file_(file), target_(target), before_(target.site.settings().classes), missing_(missing) {
    for (const LessonChange& change : target.stored) stored_[change.class_id][change.date] = &change;
    for (const Member& member : target.site.roster().members()) {
      for (const Membership& membership : member.memberships) groups_.insert(membership.group);
    }
  }

  Result<TimetableMerge> merge() && {
    if (!target_.replace) merge_.classes = before_;
    const std::vector<std::string> ids =
        class_ids_for(file_.classes, before_, target_.site.former_classes(), target_.replace);
    for (std::size_t index = 0; index < ids.size(); ++index) {
      const ListedClass& listed = file_.classes[index];
      const auto known = before_.find(ids[index]);
      const bool is_excerpt =
          !target_.replace && known != before_.end() && is_excerpt_of(listed, known->second);
      const Result<void> added =
          is_excerpt ? add(ids[index], laid_over(listed, known->second)) : add(ids[index], listed);
      if (!added)
        return refuse(added.error().code, fmt::format("{}: {}", listed.place, added.error().message));
      if (merge_.changes.size() > kMaxSingleLessons) return refuse(too_many_single_lessons());
    }
    if (merge_.classes.size() > std::max(kMaxClasses, before_.size())) return refuse(too_many_classes());
    merge_.warnings.insert(merge_.warnings.end(), file_.skipped.begin(), file_.skipped.end());
    return std::move(merge_);
  }

 private:
  Result<ClassSettings> new_class(const ListedClass& listed) {
    ClassSettings weekly = listed.settings;
    if (weekly.zone_id.empty() && file_.headings.empty()) {
      weekly.zone_id = kZoneOfNoRoom;
      warn("unknown_zone", weekly.zone_id, "the entries with no location are in the zone \"main\"");
    }
    std::vector<Field> lacking;
    if (weekly.group.empty()) lacking.push_back(Field::group);
    if (weekly.zone_id.empty()) lacking.push_back(Field::zone_id);
    if (weekly.days.empty()) lacking.push_back(Field::days);
    if (!listed.has[Field::start]) lacking.insert(lacking.end(), {Field::start, Field::end});
    if (lacking.empty()) return weekly;
    missing_ = {.headings = file_.headings};
    for (const Field field : lacking) missing_.fields.emplace_back(name_of(field));
    return refuse("no_header", "the class is new, and " + no_timetable_columns(lacking).message);
  }

  Result<void> add(const std::string& id, const ListedClass& listed) {
    const auto known = before_.find(id);
    const ClassSettings* old = known == before_.end() ? nullptr : &known->second;
    const Result<ClassSettings> weekly = old ? with_listed_keys(*old, listed) : new_class(listed);
    if (!weekly) return refuse(weekly.error());
    if (weekly->every.count() > 1 && weekly->from == kMinDate) {
      missing_ = {{"from"}, file_.headings};
      return refuse(
          listed.has[Field::from] ? "missing_field" : "no_header",
          "a class that skips weeks needs a first day; add a column \"First day\", or --map from=COLUMN");
    }
    const Result<ClassSettings> checked = required_id(id, "id").and_then(
        [&](const std::string& /*id*/) { return read_class(to_json(*weekly), in_quotes(id)); });
    if (!checked) return refuse(checked.error());
    merge_.classes[id] = *checked;
    merge_.ids.insert(id);
    warn_of_names(*checked);
    if (listed.knows_each_lesson) merge_changes(id, listed, old);
    return {};
  }

  void merge_changes(const std::string& id, const ListedClass& listed, const ClassSettings* old) {
    std::map<Date, const LessonChange*>& stored = stored_[id];
    const auto is_past = [&](Date date) { return old && date < target_.since && old->meets_on(date); };
    std::optional<Date> first_past;
    for (LessonChange change : listed.changes) {
      change.class_id = id;
      if (!change.zone_id.empty()) warn_of_zone(change.zone_id);
      const auto known = stored.extract(change.date);
      if (known && *known.mapped() == change) continue;
      if (!is_past(change.date)) {
        merge_.changes.push_back(std::move(change));
      } else if (!first_past) {
        first_past = change.date;
      }
    }
    if (first_past) {
      warn("skipped", id,
           fmt::format("the past lessons of {0} stay as they are; to cancel or move them as the file "
                       "does, add --from {1}",
                       in_quotes(id), format_date(*first_past)));
    }
    for (const auto& [date, change] : stored) {
      const bool is_covered = !listed.covers || (listed.covers->first <= date && date <= listed.covers->last);
      if (is_past(date) || !is_covered || !listed.settings.meets_on(date)) continue;
      if (target_.replace || !old) {
        merge_.restored.push_back(*change);
      } else {
        warn("skipped", id,
             fmt::format("the lesson of {} on {} stays {}, unlike in the file; --replace puts it back",
                         in_quotes(id), format_date(date), change->cancelled ? "cancelled" : "moved"));
      }
    }
  }

  void warn_of_zone(const std::string& zone_id) {
    const auto& zones = target_.site.settings().zones;
    if (zones.empty() || zones.contains(zone_id)) return;
    warn("unknown_zone", zone_id,
         fmt::format("the room {} is no zone of the site, so only swipes with exactly "
                     "that zone count there",
                     in_quotes(zone_id)));
  }

  void warn_of_names(const ClassSettings& weekly) {
    warn_of_zone(weekly.zone_id);
    if (!groups_.contains(weekly.group))
      warn("empty_group", weekly.group,
           fmt::format("nobody on the roster is in the group {}", in_quotes(weekly.group)));
    if (!weekly.teacher.empty() && !target_.key_names.empty() &&
        std::ranges::count(target_.key_names, weekly.teacher) == 0) {
      warn("no_teacher_key", weekly.teacher,
           fmt::format("no key is named {}, so that teacher cannot sign in yet", in_quotes(weekly.teacher)));
    }
  }

  /// Gives one warning of a kind for each subject.
  void warn(const char* code, const std::string& subject, std::string message) {
    if (warned_.emplace(code, subject).second) merge_.warnings.push_back({code, subject, std::move(message)});
  }

  const ListedTimetable& file_;
  const TimetableTarget& target_;
  const Classes& before_;
  MissingColumns& missing_;
  std::map<std::string, std::map<Date, const LessonChange*>> stored_;  ///< By class.
  std::set<std::string_view> groups_;
  std::set<std::pair<std::string_view, std::string>> warned_;
  TimetableMerge merge_;
};

}  // namespace

Result<TimetableMerge> merge_timetable(const ListedTimetable& file, const TimetableTarget& target,
                                       MissingColumns& missing) {
  return TimetableMerger(file, target, missing).merge();
}

}  // namespace headcount::files
