#include "cache/hot_keys.hpp"

#include <algorithm>
#include <utility>

namespace redkit {
namespace {

constexpr std::size_t kMostCounts = 1'000;
constexpr std::chrono::seconds kSecond{1};

}  // namespace

void HotKeys::turn(Moment time) {
  if (time < second_ends_) return;
  std::erase_if(counts_, [&](const auto& count) {
    return count.second < threshold_ || time >= second_ends_ + kSecond;
  });
  last_hot_ = std::exchange(counts_, {});
  second_ends_ = time + kSecond;
}

bool HotKeys::read(std::string_view key, Moment time) {
  const std::lock_guard lock(mutex_);
  turn(time);
  std::int64_t count = 1;
  if (const auto found = counts_.find(key); found != counts_.end()) {
    count = ++found->second;
  } else if (counts_.size() < kMostCounts) {
    counts_.emplace(key, 1);
  } else {
    for (auto other = counts_.begin(); other != counts_.end();)
      other = --other->second == 0 ? counts_.erase(other) : std::next(other);
  }
  return count >= threshold_ || (!last_hot_.empty() && last_hot_.contains(key));
}

std::vector<std::string> HotKeys::hottest(Moment time) {
  const std::lock_guard lock(mutex_);
  turn(time);
  ByKey<std::int64_t> hot = last_hot_;
  for (const auto& [key, count] : counts_) {
    if (count >= threshold_) hot[key] = std::max(hot[key], count);
  }
  std::vector<std::string> keys;
  for (const auto& [key, count] : hot) keys.push_back(key);
  std::ranges::sort(keys, std::greater{}, [&](const std::string& key) { return hot.at(key); });
  return keys;
}

}  // namespace redkit
