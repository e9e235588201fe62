#include "sites/site.hpp"

namespace headcount {

Site::Site(State state)
    : key_(state.head.key),
      id_(state.head.id),
      opening_clock_(state.head.clock),
      state_(std::make_shared<const State>(std::move(state))) {}

Site::SharedState Site::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

Standpoint Site::standpoint(Instant now) const {
  Standpoint standpoint = state()->head;
  standpoint.clock = std::max(standpoint.clock, now);
  return standpoint;
}

Past Site::past(const Stores& stores) const {
  return {stores.journal, stores.history, key_, [&] { return standpoint(stores.now()); }};
}

Occupancy Site::occupancy(std::string_view zone_id, Instant now) const {
  const SharedState current = state();
  Occupancy occupancy = current->live->occupancy(zone_id, now);
  occupancy.stale |= current->behind;
  occupancy.version = std::max(occupancy.version, current->head.position);
  return occupancy;
}

void Site::publish(State state) {
  SharedState next = std::make_shared<const State>(std::move(state));
  decltype(waiting_) waiting;
  {
    const std::lock_guard lock(mutex_);
    state_.swap(next);
    waiting_.swap(waiting);
  }
  for (const auto& [owner, wake] : waiting) wake();
}

void Site::wait_for_change(const void* owner, const SharedState& seen, std::function<void()> wake) {
  {
    const std::lock_guard lock(mutex_);
    if (state_ == seen) {
      waiting_[owner] = std::move(wake);
      return;
    }
  }
  wake();
}

void Site::stop_waiting(const void* owner) {
  const std::lock_guard lock(mutex_);
  waiting_.erase(owner);
}

std::shared_ptr<Site> Sites::find(std::string_view id) const {
  const std::lock_guard lock(mutex_);
  const auto found = sites_.find(id);
  return found == sites_.end() ? nullptr : found->second;
}

std::vector<std::shared_ptr<Site>> Sites::all() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::shared_ptr<Site>> all;
  all.reserve(sites_.size());
  for (const auto& [id, site] : sites_) all.push_back(site);
  return all;
}

void Sites::add(std::shared_ptr<Site> site) {
  const std::lock_guard lock(mutex_);
  const std::string& id = site->id();
  sites_[id] = std::move(site);
}

void Sites::remove(const std::string& id) {
  const std::lock_guard lock(mutex_);
  sites_.erase(id);
}

}  // namespace headcount
