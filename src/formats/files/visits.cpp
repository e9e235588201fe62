#include "formats/files/visits.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <vector>

#include "counting/limits.hpp"
#include "counting/sessions.hpp"

namespace headcount::files {
namespace {

// Within one instant a visit ends before the next begins, unless it is its own beginning that it follows.
constexpr std::int64_t kOutSeq = 0;
constexpr std::int64_t kInSeq = 1;
constexpr std::int64_t kInstantOutSeq = 2;

/// The person, then a NUL, which no id holds, then the zone.
std::string person_and_zone(const Event& event) {
  return std::get<Pass>(event.what).id + '\0' + event.zone_id;
}

struct Visit {
  std::string key;
  Instant start, end;
  Place place;
  bool by_card = false;
  std::uint16_t time_zone = 0;
};

void add_visit(const Visit& visit, EventQueue& events) {
  const std::size_t cut = visit.key.find('\0');
  Event event{
      .what =
          Pass{.id = visit.key.substr(0, cut), .by_card = visit.by_card, .expires_at = visit.end + kMoment},
      .zone_id = visit.key.substr(cut + 1),
      .timestamp = visit.start,
      .time_zone = visit.time_zone,
      .seq = kInSeq};
  events.add(event, visit.place, EventQueue::Seq::kept);
  Pass& pass = std::get<Pass>(event.what);
  pass.direction = Direction::out;
  pass.expires_at.reset();
  event.timestamp = visit.end;
  event.seq = visit.end == visit.start ? kInstantOutSeq : kOutSeq;
  events.add(event, visit.place, EventQueue::Seq::kept);
}

}  // namespace

std::optional<Instant> end_of_visit(const Event& event) {
  const auto* pass = std::get_if<Pass>(&event.what);
  if (!pass || event.stamped || !event.device_id.empty() ||
      (!pass->session_id.empty() && !is_visit_session(pass->session_id)))
    return std::nullopt;
  if (pass->direction == Direction::out)
    return event.seq == kOutSeq || event.seq == kInstantOutSeq ? std::optional(event.timestamp)
                                                               : std::nullopt;
  return event.seq == kInSeq && pass->expires_at ? std::optional(*pass->expires_at - kMoment) : std::nullopt;
}

void add_visits(EventQueue& visits, EventQueue& events) {
  std::vector<Visit> latest;  // Apart from the map, whose order changes from run to run.
  absl::flat_hash_map<std::string, std::size_t> index_of;
  visits.for_each([&](Event& event, Place place, bool /*alone*/) {
    const Pass& pass = std::get<Pass>(event.what);
    std::string key = person_and_zone(event);
    const auto found = index_of.find(key);
    Visit* before = found == index_of.end() ? nullptr : &latest[found->second];
    const bool overlaps = before && (event.timestamp < before->end || event.timestamp == before->start);
    if (!pass.expires_at || is_open_visit_session(pass.session_id)) {
      event.seq = kInSeq;
      if (!overlaps || before->start == before->end) events.add(event, place, EventQueue::Seq::kept);
      return true;
    }
    Visit visit{std::move(key), event.timestamp, *pass.expires_at - kMoment,
                place,          pass.by_card,    event.time_zone};
    if (!before) {
      index_of.emplace(visit.key, latest.size());
      latest.push_back(std::move(visit));
    } else if (overlaps && visit.end < before->start + kMaxStay) {
      before->end = std::max(before->end, visit.end);
    } else {
      if (overlaps) visit.start = before->end;
      add_visit(std::exchange(*before, std::move(visit)), events);
    }
    return true;
  });
  for (const Visit& visit : latest) add_visit(visit, events);
}

}  // namespace headcount::files
