#include "sites/site.hpp"

#include "sites/heads.hpp"

namespace headcount {

namespace {

Site::SharedState published(Site::State state) {
  state.revision = state.live->revision();
  state.shown = state.live->position();
  state.behind = state.fault || state.shown < state.head.position || state.live->diverges_from(state.head);
  return std::make_shared<const Site::State>(std::move(state));
}

}  // namespace

Site::Site(State state)
    : key_(state.head.key),
      id_(state.head.id),
      opening_clock_(state.head.clock),
      state_(published(std::move(state))) {}

Site::SharedState Site::state() const {
  const MutexLock lock(mutex_);
  return state_;
}

SiteHead Site::head_at(Instant now) const {
  SiteHead head = state()->head;
  head.clock = std::max(head.clock, now);
  return head;
}

HistoryReader Site::past(const Stores& stores, bool ask_journal) const {
  return {stores.journal, stores.history, key_, [&](Position cursor) {
            const SiteHead known = head_at(stores.now());
            return ask_journal ? newest_head(stores.journal, known)
                               : no_earlier_than(stores.journal, known, cursor);
          }};
}

Occupancy Site::occupancy(std::string_view zone_id, Instant now) const {
  const SharedState current = state();
  Occupancy occupancy = current->live->occupancy(zone_id, now);
  occupancy.stale |= current->behind || occupancy.version < current->shown || overdue(now);
  occupancy.version = std::max(occupancy.version, current->head.position);
  // On a date when the site is closed, counters are right to see nobody.
  const bool closed = current->head.rulebook->is_closed_at(now);
  const auto mark = [&](bool& silent, std::string_view id) {
    silent = (silent && !closed) || (current->silence && current->silence->zones.contains(id));
  };
  mark(occupancy.silent, zone_id);
  for (ZoneCount& zone : occupancy.zones) mark(zone.silent, zone.zone_id);
  return occupancy;
}

bool Site::overdue(Instant now) const { return state()->live->quiet_until() + std::chrono::seconds{2} < now; }

void Site::change(const std::function<void(State&)>& edit) {
  SharedState old;  // Freed outside the lock, since it may hold a whole generation.
  std::vector<std::function<void()>> woken;
  {
    const MutexLock lock(mutex_);
    State next = *state_;
    edit(next);
    old = std::exchange(state_, published(std::move(next)));
    woken.reserve(waiting_.size());
    for (auto& [owner, wake] : waiting_) woken.push_back(std::move(wake));
    waiting_.clear();
  }
  for (const auto& wake : woken) wake();
}

void Site::wait_for_change(const void* owner, const SharedState& seen, std::function<void()> wake) {
  {
    const MutexLock lock(mutex_);
    if (state_ == seen) {
      waiting_[owner] = std::move(wake);
      return;
    }
  }
  wake();
}

void Site::stop_waiting(const void* owner) {
  const MutexLock lock(mutex_);
  waiting_.erase(owner);
}

std::shared_ptr<Site> Sites::find(std::string_view id) const {
  const MutexLock lock(mutex_);
  const auto found = sites_.find(id);
  return found == sites_.end() ? nullptr : found->second;
}

std::vector<std::shared_ptr<Site>> Sites::all() const {
  const MutexLock lock(mutex_);
  std::vector<std::shared_ptr<Site>> all;
  all.reserve(sites_.size());
  for (const auto& [id, site] : sites_) all.push_back(site);
  return all;
}

std::shared_ptr<Site> Sites::add(std::shared_ptr<Site> site) {
  MutexLock lock(mutex_);
  std::shared_ptr<Site>& place = sites_[site->id()];
  if (place && place->key() >= site->key()) return place;
  const std::shared_ptr<Site> old = std::exchange(place, site);
  lock.unlock();
  if (old) remove(*old);
  return site;
}

void Sites::remove(Site& site) {
  site.change([](Site::State& state) { state.deleted = true; });
  const MutexLock lock(mutex_);
  const auto found = sites_.find(site.id());
  if (found != sites_.end() && found->second.get() == &site) sites_.erase(found);
}

}  // namespace headcount
