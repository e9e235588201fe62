// The Writer's work that time brings: stays that run out, a clock that is set, and memory to give back.

#include <fmt/format.h>

#include "base/log.hpp"
#include "ingest/clock_steps.hpp"
#include "ingest/writer_slot.hpp"

namespace headcount {
namespace {

/// Expiry is the leader's work. Other nodes do it when it is this late, so that a count is never wrong for
/// want of a leader.
constexpr std::chrono::milliseconds kLeadersHeadStart{200};
constexpr std::chrono::seconds kSecond{1};

}  // namespace

Instant Writer::due_time(const Site& site) const {
  const Site::SharedState state = site.state();
  if (state->fault || state->deleted) return kNever;
  return state->live->quiet_until() + (stores_.leads() ? Duration::zero() : kLeadersHeadStart);
}

Instant Writer::clock_of(Site& site) {
  const Instant now = std::max(stores_.now(), site.state()->head.clock);
  const MutexLock lock(mutex_);
  return std::max(now, slot_of(site).clock);
}

void Writer::tick() {
  const Instant now = stores_.now();
  if (!stores_.clock.agrees()) return;
  follow_clock_if_set();
  const bool every_second = now - last_second_.load() >= kSecond || now < last_second_.load();
  if (every_second) {
    last_second_ = now;
    trim_idle_sites();
  }
  MutexLock lock(mutex_);
  if (!every_second && now < next_tick_) return;
  next_tick_ = kNever;
  lock.unlock();

  const std::vector<std::shared_ptr<Site>> all = sites_.all();
  std::vector<Instant> due_times;
  due_times.reserve(all.size());
  for (const std::shared_ptr<Site>& site : all) due_times.push_back(due_time(*site));
  lock.lock();
  for (std::size_t at = 0; at < all.size(); ++at) {
    Slot& slot = slot_of(*all[at]);
    slot.probe_due |= every_second && at == 0 && appender_.failing();
    // Without Redis, a tick is also how a site tries again that is behind, and learns of a restored database.
    if (slot.probe_due || (every_second && !stores_.peers) || due_times[at] <= std::max(now, slot.clock)) {
      queue_.request_tick(slot);
    } else {
      next_tick_ = std::min(next_tick_, due_times[at]);
    }
  }
  schedule();
}

void Writer::trim_idle_sites() {
  std::vector<std::unique_ptr<Slot>> deleted;
  const MutexLock lock(mutex_);
  for (auto& [site, held] : slots_) {
    Slot& slot = *held;
    slot.trim_due = true;
    if (slot.waiting_tasks > 0 || slot.listed || !WriteQueue::may_start_task(slot, false)) continue;
    if (site->state()->deleted) {
      deleted.push_back(std::move(held));
    } else if (stores_.peers) {
      // Such a site gets no tick every second, which would take its lock from the node that writes it.
      queue_.start_task(slot);
      slot.trim_due = false;
      executor_.post([this, &slot] {
        slot.writer.trim();
        release(slot);
      });
    }
  }
  absl::erase_if(slots_, [](const auto& entry) { return !entry.second; });
}

void Writer::follow_clock_if_set() {
  const MutexLock lock(clock_mutex_);
  const Instant now = stores_.now();
  const bool went_back = now + kSecond < last_second_.load();
  clock_went_back_ |= went_back || stores_.clock.stepped();
  try {
    if (clock_went_back_ && !failing() && clock_backoff_.may_try()) {
      follow_clock(*this, sites_);
      clock_went_back_ = false;
      clock_backoff_.succeed();
    }
  } catch (const std::runtime_error& error) {
    if (!appender_.failing()) {
      clock_backoff_.fail();
      log::warn(fmt::format("the sites cannot follow the clock yet: {}", error.what()));
    }
  }
  if (went_back) last_second_ = now - kSecond;
}

void Writer::confirm_present_time() {
  const MutexLock lock(clock_mutex_);
  confirm_clock(*this, sites_);
}

}  // namespace headcount
