#include "history/attendance.hpp"

#include <algorithm>
#include <map>

namespace headcount {
namespace {

namespace chrono = std::chrono;

/// What is known of one person at one lesson.
struct Sighting {
  std::optional<Instant> arrived;
  std::optional<Instant> left;
  Duration time{};
};

/// Watches one zone from some time before a lesson until its end.
class Monitor final : public Observer {
 public:
  Monitor(const Replay& replay, const std::string& zone_id, Instant start, Evidence evidence)
      : replay_(replay), zone_id_(zone_id), start_(start), evidence_(evidence) {}

  void seen(ZoneIndex zone, PersonIndex person, Instant time) override {
    if (watched(zone)) swiped_.try_emplace(person, time);
  }

  void left(OpenVisit visit, PersonIndex person, Instant time, Cause cause) override {
    if (!watched(visit.zone)) return;
    const auto swipe = swiped_.extract(person);
    if (evidence_ == Evidence::swipe && !swipe) return;
    const Instant since = evidence_ == Evidence::swipe ? swipe.mapped() : visit.since;
    if (time <= start_ && since < start_) return;
    Sighting& sighting = sightings[replay_.person_ids()[person]];
    sighting.arrived = sighting.arrived.value_or(since);
    sighting.left = cause == Cause::event ? std::optional(time) : std::nullopt;
    sighting.time += time - std::max(since, start_);
  }

  std::map<std::string, Sighting> sightings;

 private:
  bool watched(ZoneIndex zone) const { return replay_.zones().id(zone) == zone_id_; }

  const Replay& replay_;
  const std::string& zone_id_;
  Instant start_;
  Evidence evidence_;
  absl::flat_hash_map<PersonIndex, Instant> swiped_;  ///< Their first swipe of the current visit.
};

/// How a zone's readers were used in the days around some lessons.
class Routines {
 public:
  Routines(HistoryReader& past, const std::string& zone_id, Window lessons)
      : zones_(past.site().rulebook), zone_(zones_.intern(zone_id)) {
    const bool leaf = zone_ != kSite && zones_.today().tree(zone_).size() <= 1;
    known_ = zone_ == kSite || zones_.today()[zone_].declared;
    std::array<absl::flat_hash_set<std::string>, 2> passed;  // That day, by direction.
    past.journal().scan(
        past.site(), {days_around(lessons), Among::people, leaf ? zone_id : ""}, [&](const Event& event) {
          if (!zones_.at(event.timestamp).within(zones_.intern(event.zone_id), zone_)) return true;
          known_ = true;
          const auto* pass = std::get_if<Pass>(&event.what);
          if (!pass) return true;
          const auto [day, first] = people_.try_emplace(chrono::floor<chrono::days>(event.timestamp));
          if (first) passed = {};
          const auto direction = static_cast<std::size_t>(pass->direction);
          day->second.at(direction) += passed.at(direction).insert(pass->id).second;
          return true;
        });
  }

  /// Whether the settings or any of those events name the zone.
  bool known() const { return known_; }

  /// It goes by the lesson's own days, so a day's register and a term's agree.
  Evidence evidence_at(Window lesson) {
    std::int64_t came = 0;
    std::int64_t went = 0;
    const Window days = days_around(lesson);
    for (auto day = people_.lower_bound(days.from); day != people_.end() && day->first < days.to; ++day) {
      came += day->second[static_cast<std::size_t>(Direction::in)];
      went += day->second[static_cast<std::size_t>(Direction::out)];
    }
    return zones_.at(lesson.from)[zone_].carry_over && went > 0 && 2 * went >= came ? Evidence::stay
                                                                                    : Evidence::swipe;
  }

 private:
  static Window days_around(Window lessons) {
    return {chrono::floor<chrono::days>(lessons.from) - chrono::weeks{1},
            chrono::ceil<chrono::days>(lessons.to) + chrono::days{1}};
  }

  Zones zones_;
  ZoneIndex zone_;
  bool known_;
  std::map<Instant, std::array<std::int64_t, 2>> people_;  ///< By day, then direction.
};

std::map<std::string, Sighting> watch_lesson(HistoryReader& past, const AttendanceQuery& query, Window lesson,
                                             Evidence evidence) {
  const std::unique_ptr<Replay> replay =
      past.replay_until(std::max(std::min(past.site().kept_from, lesson.from), lesson.from - query.early));
  Monitor monitor(*replay, query.zone_id, lesson.from, evidence);
  replay->watch(monitor);
  const Instant end = std::min(lesson.to, past.site().clock + kMoment);
  past.play(*replay, {&end, 1});
  for (const PersonIndex person : replay->inside()) {
    for (const OpenVisit& visit : replay->visits_of(person))
      monitor.left(visit, person, end, Cause::deadline);
  }
  return std::move(monitor.sightings);
}

Attendee judge(const std::string& person_id, const Sighting& sighting, const Member* listed, Window lesson,
               Duration grace, std::span<const Excuse> excuses) {
  using enum Attendee::Status;
  Attendee attendee{
      .person_id = person_id, .arrived = sighting.arrived, .left = sighting.left, .time = sighting.time};
  if (!listed) {
    attendee.status = unlisted;
    return attendee;
  }
  attendee.late = sighting.arrived && *sighting.arrived > lesson.from + grace;
  attendee.left_early = sighting.left && *sighting.left < lesson.to - grace;
  attendee.excused = std::ranges::any_of(excuses, [&](const Excuse& excuse) {
    return excuse.window.overlaps(lesson) && excuse.covers(*listed);
  });
  if (!sighting.arrived) {
    attendee.status = attendee.excused ? excused : absent;
  } else {
    attendee.status = attendee.late ? late : attendee.left_early ? left_early : present;
  }
  return attendee;
}

}  // namespace

Result<std::vector<Register>> take_attendance(HistoryReader& past, const AttendanceQuery& query,
                                              std::span<const Excuse> excuses) {
  std::vector<Register> registers;
  if (query.lessons.empty()) return registers;
  Routines routines(past, query.zone_id, {query.lessons.front().from, query.lessons.back().to});
  if (!routines.known()) {
    return refuse(
        "not_found",
        "zone_id is not in the site's settings, and no pass or roll call names it around that time");
  }
  std::map<std::string, std::pair<Member, Instant>> stand_ins;
  std::vector<Excuse> all_excuses(excuses.begin(), excuses.end());
  for (const StandIn& erased : past.rulebook().erasures().stand_ins()) {
    stand_ins[erased.alias] = {{.person_id = erased.alias, .groups = erased.groups}, erased.until};
    for (const Window window : erased.excused)
      all_excuses.push_back({.person_id = erased.alias, .window = window});
  }

  for (const Window& lesson : query.lessons) {
    if (lesson.from > past.site().clock) break;
    const Evidence evidence = query.evidence.value_or(routines.evidence_at(lesson));
    std::map<std::string, Sighting> sightings = watch_lesson(past, query, lesson, evidence);
    std::map<std::string_view, const Member*> expected;
    const auto expect = [&](const Member& member) {
      if (!member.is_in(query.group)) return;
      expected[member.person_id] = &member;
      sightings.try_emplace(member.person_id);
    };
    for (const Member& member : past.rulebook().roster().members()) expect(member);
    for (const auto& [alias, stand_in] : stand_ins) {
      if (lesson.from < stand_in.second) expect(stand_in.first);
    }
    Register& taken = registers.emplace_back(lesson, evidence);
    for (const auto& [person_id, sighting] : sightings) {
      taken.people.push_back(
          judge(person_id, sighting, expected[person_id], lesson, query.grace, all_excuses));
    }
  }
  return registers;
}

std::vector<Window> lessons_of(const ClassSettings& weekly, Window window, const TimeZone& zone) {
  std::vector<Window> lessons;
  const chrono::days overnight{weekly.end <= weekly.start ? 1 : 0};
  for (auto day = chrono::floor<chrono::days>(zone.local_of(window.from)); zone.instant_of(day) < window.to;
       day += chrono::days{1}) {
    const Window lesson{zone.instant_of(day + weekly.start), zone.instant_of(day + overnight + weekly.end)};
    const bool held = std::ranges::find(weekly.days, chrono::weekday{day}) != weekly.days.end();
    if (held && window.contains(lesson.from) && !lesson.empty()) lessons.push_back(lesson);
  }
  return lessons;
}

}  // namespace headcount
