#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace headcount {

/// Runs `work` with each number below `count`, a few at a time, so that their waits for servers overlap. If
/// any throws, one such exception is passed on when all have ended.
void side_by_side(std::size_t count, const auto& work) {
  constexpr std::size_t kMostLanes = 6;
  std::atomic<std::size_t> next = 0;
  const auto lane = [&] {
    for (std::size_t item = next++; item < count; item = next++) work(item);
  };
  std::vector<std::future<void>> lanes;
  // A thread costs about as much as a round trip, so each has a few to make.
  for (std::size_t more = std::min(kMostLanes, count / 2); more > 1; --more)
    lanes.push_back(std::async(std::launch::async, lane));
  lane();
  for (std::future<void>& other : lanes) other.get();
}

}  // namespace headcount
