#include "counting/hindsight.hpp"

#include <algorithm>
#include <span>

namespace headcount {

Instant Hindsight::Timeline::revise(Estimate& estimate, Instant time) const {
  const auto next = std::ranges::upper_bound(revisions_, time, {}, &Revision::from);
  if (next != revisions_.begin() && std::prev(next)->count >= 0) {
    estimate.heads.count = std::prev(next)->count;
    estimate.heads.low = std::prev(next)->low;
    estimate.heads.high = std::prev(next)->high;
  }
  const auto next_lost = lost_.upper_bound(time);
  if (next_lost != lost_.begin())
    estimate.traffic.lost =
        std::min(estimate.traffic.usual, estimate.traffic.lost + std::prev(next_lost)->second);
  return std::min(next == revisions_.end() ? kNever : next->from,
                  next_lost == lost_.end() ? kNever : next_lost->first);
}

std::string Hindsight::pack(Window window) const {
  // A replay starts from the counts of the moment before.
  const Instant first = window.from - kMoment;
  ByteWriter out;
  for (const auto& [zone_id, timeline] : zones_) {
    const auto& all = timeline.revisions_;
    auto from = std::ranges::upper_bound(all, first, {}, &Timeline::Revision::from);
    if (from != all.begin()) --from;
    const std::span revisions(
        from, std::ranges::lower_bound(from, all.end(), window.to, {}, &Timeline::Revision::from));
    auto lost_from = timeline.lost_.upper_bound(first);
    if (lost_from != timeline.lost_.begin()) --lost_from;
    const std::ranges::subrange lost(lost_from, timeline.lost_.lower_bound(window.to));
    if (std::ranges::all_of(revisions, [](const auto& each) { return each.count < 0; }) &&
        std::ranges::all_of(lost, [](const auto& each) { return each.second == 0; }))
      continue;

    out.text(zone_id);
    out.number(revisions.size());
    Timeline::Revision before{window.from};
    for (const Timeline::Revision& each : revisions) {
      out.duration(each.from - before.from);
      for (const auto figure :
           {&Timeline::Revision::count, &Timeline::Revision::low, &Timeline::Revision::high})
        out.integer(each.*figure - before.*figure);
      before = each;
    }
    out.number(std::ranges::distance(lost));
    for (const auto& [time, traffic] : lost) {
      out.instant(time);
      out.integer(traffic);
    }
  }
  return with_checksum(out.take());
}

SharedHindsight Hindsight::unpack(std::string_view bytes, Window window) {
  auto hindsight = std::make_shared<Hindsight>();
  hindsight->span_ = window;
  for (ByteReader in(checked(bytes)); !in.done();) {
    Timeline& timeline = hindsight->zones_[std::string(in.text())];
    timeline.revisions_.resize(in.length());
    Timeline::Revision last{window.from};
    for (Timeline::Revision& each : timeline.revisions_) {
      last.from += in.duration();
      for (std::int64_t* figure : {&last.count, &last.low, &last.high}) *figure += in.integer();
      each = last;
    }
    for (std::size_t left = in.length(); left > 0; --left) {
      const Instant time = in.instant();
      timeline.lost_[time] = in.integer();
    }
  }
  return hindsight;
}

}  // namespace headcount
