// Who came to lessons, and the totals of a term.

#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "api/lesson_choice.hpp"
#include "api/register_rows.hpp"
#include "api/routes.hpp"
#include "formats/ids.hpp"
#include "history/attendance.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

/// The lessons and the people that a call asks about.
class Selection {
 public:
  Selection(const Call& call, const SiteHead& site)
      : person_id_(call.id("person_id")), group_(call.id("group")), for_teacher_(!call.teacher().empty()) {
    const Window window = window_of_lessons(call, site);
    if (call.text("class") && (call.text("group") || call.text("zone_id")))
      throw Refusal("bad_value", "a class has its own group and zone_id");
    const bool of_a_term = window.length() > 25h && site.rulebook->has_timetable() && !call.text("timetable");
    whole_timetable_ = !call.text("class") && (of_a_term || call.flag("timetable") || for_teacher_);
    if (call.text("class") || whole_timetable_) {
      lessons_ = timetabled_lessons(call, site, window);
    } else if (!window.empty()) {
      add_window(call, site, window);
    }
    if (!call.text("class") || !call.text("date")) {
      std::erase_if(lessons_, [&](const Lesson& one) { return one.cancelled || one.time.from > site.clock; });
    }
    narrow_to_people(call, site.rulebook->roster());
    replace_rules(call);
  }

  void visit(const Call& call, HistoryReader& past, const std::function<void(const Register&)>& visit) const {
    if (take_registers(past, call.services.stores, lessons_, visit)) return;
    throw Refusal(
        "not_found",
        "zone_id is not in the site's settings, and no pass or roll call names it around that time");
  }

  bool whole_timetable() const { return whole_timetable_; }

  bool includes(const Attendee& attendee, const Lesson& lesson) const {
    if (!person_id_.empty() && attendee.person_id != person_id_) return false;
    // A teacher could otherwise move a lesson to see who is in any room.
    if (for_teacher_ && lesson.moved && !attendee.member) return false;
    return !whole_timetable_ || group_.empty() ||
           (attendee.member && lesson.is_in_group(*attendee.member, group_));
  }

 private:
  void add_window(const Call& call, const SiteHead& site, Window window) {
    // Asked about a whole day or period, there is no start to be late for.
    const bool all_day = !call.text("from") || window.length() >= 23h;
    window_rules_ = {.group = group_, .grace = all_day ? window.length() : Duration::zero()};
    lessons_.push_back({.time = window,
                        .zone_id = call.id("zone_id"),
                        .rules = &window_rules_,
                        .latest = &window_rules_,
                        .roll_time = std::clamp(site.clock, window.from, window.to - kMoment)});
  }

  /// Leaves out the lessons that none of the people asked about has.
  void narrow_to_people(const Call& call, const Roster& roster) {
    const std::string group = call.text("class") && !lessons_.empty() ? lessons_.back().rules->group : group_;
    if (!group.empty() && !roster.has_group(group))
      throw Refusal("not_found", fmt::format("nobody on the roster is in the group {}", in_quotes(group)));
    if (!whole_timetable_ || (person_id_.empty() && group_.empty())) return;
    if (!person_id_.empty() && !roster.record_of(person_id_) && !for_teacher_)
      throw Refusal("not_found", fmt::format("{} is not on the roster", in_quotes(person_id_)));
    absl::flat_hash_map<std::string_view, std::vector<const Member*>> chosen;  // By each of their groups.
    for (const Member& member : roster.records()) {
      if (!person_id_.empty() ? member.person_id != person_id_
                              : std::ranges::count(member.memberships, group_, &Membership::group) == 0)
        continue;
      for (const Membership& membership : member.memberships) chosen[membership.group].push_back(&member);
    }
    std::erase_if(lessons_, [&](const Lesson& lesson) {
      return std::ranges::none_of(chosen[lesson.rules->group], [&](const Member* member) {
        return lesson.expects(*member) && lesson.is_in_group(*member, group_);
      });
    });
  }

  void replace_rules(const Call& call) {
    const std::optional<Duration> grace = call.duration("grace");
    const std::optional<Duration> early = call.duration("early");
    const std::optional<std::size_t> evidence = call.choice("evidence", {"stay", "swipe"});
    if (!grace && !early && !evidence) return;
    for (Lesson& lesson : lessons_) {
      ClassSettings& rules = replaced_.try_emplace(lesson.rules, *lesson.rules).first->second;
      rules.grace = grace.value_or(rules.grace);
      rules.early = early.value_or(rules.early);
      if (evidence) rules.evidence = static_cast<Evidence>(*evidence);
      lesson.rules = &rules;
    }
  }

  std::string person_id_, group_;
  bool for_teacher_;
  bool whole_timetable_ = false;
  ClassSettings window_rules_;
  std::map<const ClassSettings*, ClassSettings> replaced_;
  std::vector<Lesson> lessons_;
};

/// A row for each person at each lesson.
Answer attendance(Call& call) {
  constexpr std::size_t kMostRows = 200'000;
  constexpr std::size_t kBytesARow = 1500;
  HistoryReader past = call.past();
  const Selection selection(call, past.site());
  const auto phones = call.services.stores.marks.phones(past.site().key);
  const bool csv = call.wants_csv();
  json::array lessons, rows;
  selection.visit(call, past, [&](const Register& taken) {
    AttendanceSum sum;
    for (const Attendee& attendee : taken.people) {
      if (!selection.includes(attendee, taken.lesson)) continue;
      sum.add(attendee);
      const auto phone = phones.find(std::string(attendee.person_id));
      json::object row =
          attendee_row(attendee, taken.lesson,
                       phone == phones.end() ? std::nullopt : std::optional(phone->second), past.rulebook());
      // A table has the mark's fields beside the others.
      if (const json::value mark = csv ? row.at("mark") : nullptr; mark.is_object())
        row.insert(mark.get_object().begin(), mark.get_object().end());
      rows.emplace_back(std::move(row));
    }
    lessons.emplace_back(lesson_row(taken, sum, past.rulebook().timezone()));
    if (selection.whole_timetable() && rows.size() > kMostRows)
      throw Refusal("bad_value",
                    "that has over 200,000 rows; give a class, group or person_id, or fewer days");
    past.reserve(rows.size() * kBytesARow);
  });
  json::object document;
  document["lessons"] = std::move(lessons);
  document["attendance"] = std::move(rows);
  return call.listing(document, "attendance",
                      {"from", "to", "person_id", "name", "status", "arrived", "left", "minutes", "late",
                       "left_early", "excused", "class", "date", "via", "code", "note", "marked_by"});
}

class TermTotals {
 public:
  explicit TermTotals(const Selection& selection) : selection_(selection) {}

  void add(const Register& taken) {
    const Lesson& lesson = taken.lesson;
    if (lesson.cancelled) return;
    OfLessons unnamed;
    OfLessons& of_class = lesson.class_id.empty() ? unnamed : classes_[lesson.class_id];
    of_class.last = &lesson;
    for (OfLessons* sums : {&all_, &of_class}) {
      ++sums->lessons;
      sums->not_taken += taken.status == Register::Status::not_taken;
    }
    for (const Attendee& attendee : taken.people) {
      if (!selection_.includes(attendee, lesson)) continue;
      OfPerson& person = people_[absl::string_view{attendee.person_id.data(), attendee.person_id.size()}];
      for (AttendanceSum* sum : {&all_.sum, &of_class.sum, &person.sum}) sum->add(attendee);
      if (attendee.member) std::tie(person.member, person.last) = std::tie(attendee.member, lesson.roll_time);
    }
  }

  json::object document(const Roster& roster, std::optional<double> below) const {
    json::object document;
    write_lessons(document, all_);
    const std::optional<double> rate = all_.sum.rate();
    document["rate"] = rate ? json::value(*rate) : json::value();
    json::array& classes = document["classes"].emplace_array();
    for (const auto& [class_id, sums] : classes_) {
      json::object row{{"class", class_id},
                       {"name", text_or_null(sums.last->latest->name)},
                       {"group", sums.last->rules->group},
                       {"teacher", text_or_null(sums.last->latest->teacher)}};
      write_lessons(row, sums);
      write_sum(row, sums.sum);
      classes.emplace_back(std::move(row));
    }
    json::array& people = document["people"].emplace_array();
    for (const auto& [person_id, person] : std::map<std::string, OfPerson>(people_.begin(), people_.end())) {
      // Over a whole timetable, those who were never expected are staff and visitors.
      if (selection_.whole_timetable() && !person.member) continue;
      if (below && person.sum.rate().value_or(1) >= *below) continue;
      json::object row = person_row(person_id, roster);
      const auto groups = person.member ? person.member->groups_at(person.last) : std::vector<std::string>();
      row["groups"] = json::array(groups.begin(), groups.end());
      write_sum(row, person.sum);
      people.emplace_back(std::move(row));
    }
    return document;
  }

 private:
  struct OfLessons {
    AttendanceSum sum;
    std::int64_t lessons = 0, not_taken = 0;
    const Lesson* last = nullptr;
  };
  struct OfPerson {
    AttendanceSum sum;
    const Member* member = nullptr;
    Instant last;  ///< The time of the last lesson that expected them.
  };

  static void write_lessons(json::object& row, const OfLessons& sums) {
    row["lessons"] = sums.lessons;
    row["lessons_not_taken"] = sums.not_taken;
  }

  const Selection& selection_;
  OfLessons all_;
  std::map<std::string, OfLessons> classes_;
  absl::flat_hash_map<std::string, OfPerson> people_;
};

std::optional<double> threshold_of(const Call& call) {
  if (!call.text("below")) return std::nullopt;
  double below = 0;
  if (absl::SimpleAtod(std::string(*call.text("below")), &below) && below >= 0 && below <= 1) return below;
  throw Refusal("bad_value", "below must be a rate from 0 to 1, such as 0.9");
}

/// A row for each person.
Answer totals(Call& call) {
  const std::optional<double> below = threshold_of(call);
  HistoryReader past = call.past();
  const Selection selection(call, past.site());
  TermTotals totals(selection);
  selection.visit(call, past, std::bind_front(&TermTotals::add, &totals));
  return call.listing(totals.document(past.rulebook().roster(), below), "people",
                      {"person_id", "name", "present", "left_early", "late", "absent", "excused", "unlisted",
                       "minutes", "not_taken", "rate"});
}

}  // namespace

Routes attendance_routes() {
  using enum Callers;
  using enum Route::Runs;
  const std::vector<std::string_view> lessons{"class",  "group", "zone_id",   "from",
                                              "to",     "grace", "early",     "evidence",
                                              "format", "date",  "person_id", "timetable"};
  std::vector<std::string_view> term = lessons;
  term.emplace_back("below");
  return {{"GET", "/v1/sites/{site}/attendance", teachers, lessons, as_query, attendance},
          {"GET", "/v1/sites/{site}/attendance/totals", teachers, term, as_query, totals}};
}

}  // namespace headcount
