#include "counting/hindsight.hpp"

#include <algorithm>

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

}  // namespace headcount
