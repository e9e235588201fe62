#include "counting/tally.hpp"

#include <algorithm>

#include "counting/hyperloglog.hpp"

namespace headcount {
namespace {

Lengths lengths_of(std::vector<std::int64_t>& seconds) {
  std::ranges::sort(seconds);
  Lengths lengths;
  for (const std::int64_t length : seconds) {
    if (lengths.empty() || lengths.back().first != length) lengths.emplace_back(length, 0);
    ++lengths.back().second;
  }
  return lengths;
}

EachId ids_of(const std::vector<PersonIndex>& people, const Names& names) {
  return [&](const auto& visit) {
    for (const PersonIndex person : people) visit(names[person]);
  };
}

std::int64_t estimate_of(const std::vector<PersonIndex>& people, const Names& names) {
  HyperLogLog sketch;
  for (const PersonIndex person : people) sketch.add(names[person]);
  return sketch.estimate();
}

}  // namespace

Tally::Tally(Replay& replay, Doors doors) : replay_(replay), wanted_doors_(std::move(doors)) {
  replay.watch(*this);
  start(replay.time());
}

void Tally::start(Instant time) {
  from_ = time;
  const Counts& counts = replay_.counts();
  for (ZoneIndex zone = 0; zone < replay_.zones().end(); ++zone) {
    if (counts.count(zone) > 0 || counts.identified(zone) > 0 || counts.traffic(zone).usual > 0 ||
        counts.estimate(zone).entries_only())
      counted(zone, time, counts.count(zone));
  }
}

Tally::Line& Tally::line(Lines& lines, Names::Index index) {
  Line& found = slot(lines.all, index);
  if (!found.open) {
    found.open = true;
    found.count_since = from_;
    lines.open.push_back(index);
  }
  return found;
}

Tally::Line* Tally::door_line(DoorIndex door) {
  if (door == kNoDoor) return nullptr;
  if (wanted_doors_.only.empty()) return door < wanted_doors_.first ? &line(doors_, door) : nullptr;
  return replay_.door_ids()[door] == wanted_doors_.only ? &line(doors_, 0) : nullptr;
}

void Tally::entered(ZoneIndex zone, PersonIndex /*person*/, Cause cause) {
  line(zones_, zone).figures.entries += cause == Cause::event;
}

void Tally::left(OpenVisit visit, PersonIndex person, Instant time, Cause cause) {
  Line& zone = line(zones_, visit.zone);
  // Someone who leaves as the window starts is in it at no moment, unless they also came then.
  if (time > from_ || visit.since == time) zone.been.push_back(person);
  if (cause == Cause::layout) return;
  ++(cause == Cause::event ? zone.figures.exits : zone.figures.expired);
  if (cause != Cause::deadline && !visit.unseen)
    zone.dwell_seconds.push_back(std::chrono::round<std::chrono::seconds>(time - visit.since).count());
}

void Tally::seen(ZoneIndex zone, PersonIndex person, Instant /*time*/) {
  line(zones_, zone).seen.push_back(person);
}

void Tally::passed(DoorIndex door, PersonIndex person, Direction direction, bool crossed_zone) {
  Line* at = door_line(door);
  if (!at) return;
  if (direction == Direction::in) at->seen.push_back(person);
  (direction == Direction::in ? at->figures.entries : at->figures.exits) += crossed_zone;
}

void Tally::unmatched(ZoneIndex zone, DoorIndex door) {
  ++line(zones_, zone).figures.unmatched_exits;
  ++line(zones_, kSite).figures.unmatched_exits;
  if (Line* at = door_line(door)) ++at->figures.unmatched_exits;
}

void Tally::crossed(ZoneIndex zone, bool top_level, DoorIndex door, const Crossed& crossed) {
  const Figures own{.sensor_in = crossed.in, .sensor_out = crossed.out, .flagged = crossed.flagged};
  line(zones_, zone).figures.add(own);
  line(zones_, kSite).figures.add(top_level ? own : Figures{.flagged = crossed.flagged});
  if (Line* at = door_line(door)) at->figures.add(own);
}

void Tally::counted(ZoneIndex zone, Instant time, std::int64_t count) {
  Line& at = line(zones_, zone);
  hold_count(at, time);
  at.count = count;
  const Counts& counts = replay_.counts();
  at.traffic = counts.traffic(zone);
  at.use = use_of(count, counts.identified(zone), counts.estimate(zone), at.traffic);
}

void Tally::hold_count(Line& line, Instant until) {
  if (until == line.count_since) return;
  if (line.count > line.figures.peak) {
    line.figures.peak = line.count;
    line.figures.peak_at = line.count_since;
  }
  const Duration held = until - line.count_since;
  line.figures.area += absl::uint128(line.count) * held.count();
  if (line.use == Use::in_use) *line.figures.in_use += held;
  if (line.use == Use::unknown) {
    line.figures.unknown_use += held;
    line.figures.unknown_area += absl::uint128(line.count) * held.count();
  }
  if (line.traffic.usual > 0) {
    line.figures.usual_traffic += absl::uint128(line.traffic.usual) * held.count();
    line.figures.lost_traffic += absl::uint128(line.traffic.lost) * held.count();
  }
  line.count_since = until;
}

void Tally::drop_repeats(std::vector<PersonIndex>& people) {
  listed_.resize(replay_.person_ids().end());
  std::erase_if(people, [&](PersonIndex person) {
    const bool repeat = listed_[person];
    listed_[person] = true;
    return repeat;
  });
  for (const PersonIndex person : people) listed_[person] = false;
}

Tally::Closed Tally::close(const std::function<bool(const Subject&)>& detailed) {
  Closed closed{.window = {from_, replay_.time()}};
  const Zones& zones = replay_.zones();
  const auto wanted = [&](const Subject& subject) { return detailed && detailed(subject); };

  // A plain count of unique people needs no list of those inside, which may be long and rarely changes.
  const bool sketched = zones.rulebook().epoch_at(from_).settings->distinct == DistinctMode::hll;
  bool any_lists = false;
  for (const ZoneIndex zone : zones_.open) {
    any_lists |= zones_.all[zone].lists_inside = sketched || wanted({zones.id(zone)});
  }
  for (const PersonIndex person : any_lists ? replay_.inside() : std::span<const PersonIndex>{}) {
    for (const OpenVisit& visit : replay_.visits_of(person)) {
      if (zones_.all[visit.zone].lists_inside) zones_.all[visit.zone].been.push_back(person);
    }
  }

  for (const ZoneIndex zone : std::exchange(zones_.open, {})) {
    const Subject subject{zones.id(zone)};
    close_line(zones_.all[zone], subject, zone, wanted(subject), closed);
  }
  for (const DoorIndex door : std::exchange(doors_.open, {})) {
    const Subject subject{wanted_doors_.only.empty() ? replay_.door_ids()[door] : wanted_doors_.only, true};
    close_line(doors_.all[door], subject, std::nullopt, wanted(subject), closed);
  }
  fill_footfall(closed.sheet, *zones.rulebook().epoch_at(closed.window.to - kMoment).settings);
  start(replay_.time());
  return closed;
}

void Tally::close_line(Line& line, Subject subject, std::optional<ZoneIndex> zone, bool detailed,
                       Closed& closed) {
  Figures& figures = line.figures;
  hold_count(line, closed.window.to);
  drop_repeats(line.been);
  drop_repeats(line.seen);
  const Lengths lengths = lengths_of(line.dwell_seconds);
  figures.dwell = dwell_of(lengths);

  const Names& names = replay_.person_ids();
  const DistinctMode mode = replay_.zones().rulebook().epoch_at(from_).settings->distinct;
  figures.estimated = mode == DistinctMode::hll;
  figures.seen = figures.estimated ? estimate_of(line.seen, names) : std::ssize(line.seen);
  figures.unique = figures.estimated ? estimate_of(line.been, names) : std::ssize(line.been);
  if (zone && !line.lists_inside) {
    const auto gone = [&](PersonIndex person) {
      return !std::ranges::binary_search(replay_.visits_of(person), *zone, {}, &OpenVisit::zone);
    };
    figures.unique = replay_.counts().identified(*zone) + std::ranges::count_if(line.been, gone);
  }

  if (detailed)
    closed.details[subject] = pack_detail(mode, ids_of(line.been, names), ids_of(line.seen, names), lengths);
  closed.sheet[std::move(subject)] = figures;
  line = {};
}

}  // namespace headcount
