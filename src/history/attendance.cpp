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

Evidence evidence_for(Past& past, const AttendanceQuery& query) {
  Zones zones(past.site().rulebook);
  const ZoneIndex zone = zones.intern(query.zone_id);
  if (!zones.at(query.lessons.back().from)[zone].carry_over) return Evidence::swipe;
  const bool leaf = zone != kSite && zones.today().tree(zone).size() <= 1;
  const Scan scan{{query.lessons.front().from - chrono::weeks{1}, query.lessons.back().to + chrono::days{1}},
                  Among::people,
                  leaf ? query.zone_id : ""};
  bool exits = false;
  past.journal().scan(past.site(), scan, [&](const Event& event) {
    const auto* pass = std::get_if<Pass>(&event.what);
    exits = pass && pass->direction == Direction::out &&
            zones.at(event.timestamp).within(zones.intern(event.zone_id), zone);
    return !exits;
  });
  return exits ? Evidence::stay : Evidence::swipe;
}

std::map<std::string, Sighting> watch_lesson(Past& past, const AttendanceQuery& query, Window lesson,
                                             Evidence evidence) {
  const std::unique_ptr<Replay> replay = past.replay_until(std::max(kDawn, lesson.from - query.early));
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

Attendance take_attendance(Past& past, const AttendanceQuery& query, std::span<const Excuse> excuses) {
  if (query.lessons.empty()) return {query.evidence.value_or(Evidence::stay)};
  Attendance attendance{query.evidence ? *query.evidence : evidence_for(past, query)};
  const Roster& roster = past.rulebook().roster();
  for (const Window& lesson : query.lessons) {
    if (lesson.from > past.site().clock) break;
    std::map<std::string, Sighting> sightings = watch_lesson(past, query, lesson, attendance.evidence);
    for (const auto& [person_id, member] : roster.members()) {
      if (member.is_in(query.group)) sightings.try_emplace(person_id);
    }
    Register& taken = attendance.registers.emplace_back(lesson);
    for (const auto& [person_id, sighting] : sightings) {
      const Member* member = roster.find(person_id);
      const Member* listed = member && member->is_in(query.group) ? member : nullptr;
      taken.people.push_back(judge(person_id, sighting, listed, lesson, query.grace, excuses));
    }
  }
  return attendance;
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
