#include "api/outlook_cache.hpp"

namespace headcount {

using namespace std::chrono_literals;

std::shared_ptr<const Outlook> OutlookCache::of(const Site& site, const std::string& zone_id,
                                                const Stores& stores) {
  const Position position = site.state()->head.position;
  const Instant now = stores.now();
  MutexLock lock(mutex_);
  if (!entries_.contains({site.key(), zone_id}))
    std::erase_if(entries_, [](const auto& entry) { return entry.second->used + 1h < Steady::now(); });
  std::shared_ptr<Entry>& place = entries_[{site.key(), zone_id}];
  const std::shared_ptr<Entry> entry = place ? place : place = std::make_shared<Entry>();
  entry->used = Steady::now();
  std::shared_ptr<const Outlook> known = entry->outlook;
  const bool of_this_hour = known && !known->hours.empty() && known->hours.front().window.contains(now);
  const bool resting = Steady::now() < entry->rests_until;
  if (of_this_hour ? resting || entry->position == position : known && known->hours.empty() && resting)
    return known;
  // Others go on with the old one meanwhile.
  entry->rests_until = Steady::now() + 1min;
  lock.unlock();

  const MutexLock alone(entry->making);
  lock.lock();
  if (entry->outlook != known) return entry->outlook;
  lock.unlock();
  const Steady::time_point began = Steady::now();
  Outlook outlook;
  try {
    HistoryReader past = site.past(stores);
    outlook = outlook_of(past, zone_id, past.site().clock + 24h, stores.slicing);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
    // The count is worth showing without a forecast.
  }
  lock.lock();
  entry->position = position;
  // So a zone's forecast takes at most a hundredth of one core.
  entry->rests_until = Steady::now() + 100 * (Steady::now() - began);
  return entry->outlook = std::make_shared<const Outlook>(std::move(outlook));
}

}  // namespace headcount
