#include "history/lesson_swipes.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

namespace headcount {
namespace {

namespace chrono = std::chrono;

/// One person's time in one zone, from a swipe there to their next swipe there or their leaving.
struct Stretch {
  PersonIndex person;
  Window time;
  Instant visit_since;
  bool left_by_event = false;
};

/// The earliest swipe that still shows someone to be in the room. An older stay is a forgotten exit.
Instant oldest_fresh_swipe(const Lesson& lesson, const TimeZone& zone) {
  if (lesson.class_id.empty()) return kMinTime;
  return std::min({zone.instant_of(zone.date_of(lesson.time.from)), lesson.time.from - chrono::hours{6},
                   lesson.time.from - lesson.rules->early});
}

/// Adds up one person's stretches, which are in order. `counted` are the times at which a swipe is for the
/// lesson, and `until` is where the replay stopped.
std::optional<Sighting> sighting_of(std::span<const Stretch> stretches, Window lesson, Window counted,
                                    Instant until) {
  std::optional<Sighting> sighting;
  for (auto next = stretches.begin(); next != stretches.end();) {
    if (next->time.from < counted.from) {
      ++next;
      continue;
    }
    Stretch visit = *next;
    for (++next; next != stretches.end() && next->visit_since == visit.visit_since; ++next)
      std::tie(visit.time.to, visit.left_by_event) = std::tie(next->time.to, next->left_by_event);
    const Instant since = visit.visit_since >= counted.from ? visit.visit_since : visit.time.from;
    const bool gone_before = since < lesson.from && visit.time.to <= lesson.from && visit.time.to < until;
    if (gone_before || since >= (sighting ? lesson.to : counted.to)) continue;
    if (!sighting) sighting.emplace().arrived = since;
    sighting->left =
        visit.left_by_event && visit.time.to < lesson.to ? std::optional(visit.time.to) : std::nullopt;
    sighting->time +=
        std::max(Duration::zero(), std::min(visit.time.to, lesson.to) - std::max(since, lesson.from));
  }
  return sighting;
}

/// Someone of the class before or after is in the room for a moment, as the two change over.
bool is_changing_over(const Sighting& sighting, const Member* member, const Lesson& lesson) {
  const auto has_them = [&](const Lesson::Neighbour& other) {
    return lesson.is_in_group(*member, *other.group);
  };
  return member && sighting.time <= lesson.rules->grace &&
         (std::ranges::any_of(lesson.earlier, has_them) || std::ranges::any_of(lesson.later, has_them)) &&
         !lesson.expects(*member);
}

}  // namespace

/// How the zones' readers were used in the days around some lessons.
class SwipeReader::ReaderUse {
 public:
  ReaderUse(HistoryReader& past, std::span<const Lesson> lessons) : zones_(past.site().rulebook) {
    Window span{kNever, kMinTime};
    for (const Lesson& lesson : lessons) {
      const bool settled = lesson.rules->evidence && !lesson.class_id.empty();
      if (settled || lesson.cancelled) continue;
      people_.try_emplace(zones_.intern(lesson.zone_id));
      span = {std::min(span.from, lesson.time.from), std::max(span.to, lesson.time.to)};
    }
    if (people_.empty()) return;
    const ZoneIndex only = people_.size() == 1 ? people_.begin()->first : kSite;
    const bool leaf = only != kSite && zones_.today().tree(only).size() <= 1;
    std::size_t events = 0;
    past.journal().scan(past.site(), {days_around(span), Among::people, leaf ? zones_.id(only) : ""},
                        [&](const Event& event) {
                          if (++events % 4096 == 0) past.reserve(0);
                          add(event);
                          return true;
                        });
  }

  bool knows(const std::string& zone_id) {
    const ZoneIndex zone = zones_.intern(zone_id);
    return zone == kSite || zones_.today()[zone].declared || !people_[zone].empty();
  }

  /// It goes by the lesson's own days, so a day's register and a term's agree.
  Evidence evidence_of(const Lesson& lesson) {
    if (lesson.rules->evidence) return *lesson.rules->evidence;
    const ZoneIndex zone = zones_.intern(lesson.zone_id);
    const ByDay& people = people_[zone];
    std::int64_t came = 0;
    std::int64_t went = 0;
    const Window days = days_around(lesson.time);
    for (auto day = people.lower_bound(days.from); day != people.end() && day->first < days.to; ++day) {
      came += day->second[static_cast<std::size_t>(Direction::in)];
      went += day->second[static_cast<std::size_t>(Direction::out)];
    }
    return zones_.at(lesson.time.from)[zone].carry_over && went > 0 && 2 * went >= came ? Evidence::stay
                                                                                        : Evidence::swipe;
  }

 private:
  using ByDay = std::map<Instant, std::array<std::int64_t, 2>>;  ///< Different people, by direction.

  static Window days_around(Window lessons) {
    return {chrono::floor<chrono::days>(lessons.from) - chrono::weeks{1},
            chrono::ceil<chrono::days>(lessons.to) + chrono::days{1}};
  }

  void add(const Event& event) {
    const Instant day = chrono::floor<chrono::days>(event.timestamp);
    if (std::exchange(day_, day) != day) passed_.clear();
    const auto* pass = std::get_if<Pass>(&event.what);
    const Layout& layout = zones_.at(event.timestamp);
    for (ZoneIndex zone = zones_.intern(event.zone_id);; zone = layout[zone].parent) {
      if (const auto watched = people_.find(zone); watched != people_.end()) {
        auto& counts = watched->second.try_emplace(watched->second.end(), day)->second;
        if (pass && passed_.emplace(std::hash<std::string>{}(pass->id), zone, pass->direction).second)
          ++counts.at(static_cast<std::size_t>(pass->direction));
      }
      if (zone == kSite) break;
    }
  }

  Zones zones_;
  absl::flat_hash_map<ZoneIndex, ByDay> people_;
  Instant day_;
  absl::flat_hash_set<std::tuple<std::size_t, ZoneIndex, Direction>> passed_;  ///< On that day.
};

/// Records who is in some zones of a replay, between `start` and `finish`.
class SwipeReader::Recorder final : public Observer {
 public:
  using ByZone = absl::flat_hash_map<std::string, std::vector<Stretch>>;

  explicit Recorder(const Replay& replay) : replay_(replay) {}

  void start(std::span<const Lesson* const> lessons) {
    for (const Lesson* lesson : lessons) stretches_.try_emplace(lesson->zone_id);
    lists_.clear();
    for (const PersonIndex person : replay_.inside()) {
      for (const OpenVisit& visit : replay_.visits_of(person)) {
        if (!list_of(visit.zone)) continue;
        Instant swiped = visit.since;
        for (const Move& stay : replay_.stays_of(person)) {
          if (replay_.zones().today().within(stay.zone, visit.zone)) swiped = std::max(swiped, stay.time);
        }
        open_[{visit.zone, person}] = {person, {swiped, swiped}, visit.since};
      }
    }
  }

  void seen(ZoneIndex zone, PersonIndex person, Instant time) override {
    std::vector<Stretch>* list = list_of(zone);
    if (!list) return;
    const auto [open, added] = open_.try_emplace({zone, person}, Stretch{person, {time, time}, time});
    if (added) return;
    list->emplace_back(open->second).time.to = time;
    open->second.time.from = time;
  }

  void left(OpenVisit visit, PersonIndex person, Instant time, Cause cause) override {
    std::vector<Stretch>* list = list_of(visit.zone);
    if (!list) return;
    const auto open = open_.extract({visit.zone, person});
    // A change of the zone tree brings people within a zone with no swipe.
    Stretch& stretch = list->emplace_back(open ? open.mapped() : Stretch{person, {visit.since}, visit.since});
    stretch.time.to = time;
    stretch.left_by_event = cause == Cause::event;
  }

  /// Returns each zone's stretches, by person and then in order.
  ByZone finish() {
    for (const auto& [key, stretch] : open_)
      list_of(key.first)->emplace_back(stretch).time.to = replay_.time();
    open_.clear();
    lists_.clear();
    for (auto& [zone_id, list] : stretches_) std::ranges::stable_sort(list, {}, &Stretch::person);
    return std::exchange(stretches_, {});
  }

 private:
  /// Null for a zone that is not watched.
  std::vector<Stretch>* list_of(ZoneIndex zone) {
    while (lists_.size() <= zone) {
      const auto found = stretches_.find(replay_.zones().id(static_cast<ZoneIndex>(lists_.size())));
      lists_.push_back(found == stretches_.end() ? nullptr : &found->second);
    }
    return lists_[zone];
  }

  const Replay& replay_;
  ByZone stretches_;
  std::vector<std::vector<Stretch>*> lists_;
  absl::flat_hash_map<std::pair<ZoneIndex, PersonIndex>, Stretch> open_;
};

SwipeReader::SwipeReader(HistoryReader& past, std::span<const Lesson> lessons)
    : past_(past), use_(std::make_unique<ReaderUse>(past, lessons)) {}

SwipeReader::~SwipeReader() = default;

bool SwipeReader::knows_zone(const std::string& zone_id) const { return use_->knows(zone_id); }

std::vector<LessonSwipes> SwipeReader::read(std::span<const Lesson* const> day) {
  std::vector<LessonSwipes> all;
  Window span{kNever, kMinTime};
  for (const Lesson* lesson : day) {
    all.push_back({lesson->class_id, lesson->date, use_->evidence_of(*lesson)});
    const Instant oldest = std::min(past_.site().kept_from, lesson->time.from);
    span = {std::min(span.from, std::max(oldest, lesson->time.from - lesson->rules->early)),
            std::max(span.to, std::min(lesson->time.to, past_.site().clock + kMoment))};
  }
  if (span.empty()) return all;

  if (replay_ && replay_->time() <= span.from && past_.opening_time(span.from) <= replay_->time()) {
    past_.play(*replay_, {&span.from, 1});
  } else {
    replay_ = past_.replay_until(span.from);
    recorder_ = std::make_unique<Recorder>(*replay_);
    replay_->watch(*recorder_);
  }
  recorder_->start(day);
  past_.play(*replay_, {&span.to, 1});
  const Recorder::ByZone by_zone = recorder_->finish();

  const Roster& roster = past_.rulebook().roster();
  for (std::size_t at = 0; at < day.size(); ++at) {
    const Lesson& lesson = *day[at];
    const Instant fresh = oldest_fresh_swipe(lesson, past_.rulebook().timezone());
    const Window opening{lesson.time.from - lesson.rules->early, lesson.time.to};
    const bool has_neighbours = !lesson.earlier.empty() || !lesson.later.empty();
    for (std::span<const Stretch> rest = by_zone.at(lesson.zone_id); !rest.empty();) {
      const PersonIndex person = rest.front().person;
      const auto end = std::ranges::find_if(rest, [&](const Stretch& one) { return one.person != person; });
      const std::span<const Stretch> theirs(rest.begin(), end);
      rest = {end, rest.end()};
      if (theirs.back().time.to < opening.from || theirs.front().visit_since >= opening.to) continue;
      const std::string& person_id = replay_->person_ids()[person];
      const Member* member = has_neighbours ? roster.record_of(person_id) : nullptr;
      Window counted = lesson.swipe_window(member);
      if (all[at].evidence == Evidence::stay) counted.from = fresh;
      std::optional<Sighting> sighting = sighting_of(theirs, lesson.time, counted, span.to);
      if (!sighting || is_changing_over(*sighting, member, lesson)) continue;
      sighting->person_id = person_id;
      all[at].people.push_back(*std::move(sighting));
    }
    std::ranges::sort(all[at].people, {}, &Sighting::person_id);
  }
  return all;
}

}  // namespace headcount
