#include "live/memory_state.hpp"

#include "live/checkpoint.hpp"

namespace headcount {

MemoryState::MemoryState(const SiteHead& site, const Snapshot& opening)
    : LiveState(site.rulebook), state_(std::make_unique<SiteState>(site.rulebook, opening, site.clock)) {
  show(*state_, site.position);
}

MemoryState::MemoryState(const SiteHead& site, std::string_view checkpoint) : LiveState(site.rulebook) {
  const Checkpoint stored(checkpoint);
  std::unique_ptr<SiteState> state = SiteState::restored(site.rulebook, stored);
  show(*state, stored.position);
  state_ = std::move(state);
}

LiveState::Update MemoryState::start_update(Advance advance, std::span<const Event> events,
                                            const Backlog& backlog) {
  return [this, advance, events, &backlog] {
    const WriterLock lock(mutex_);
    if (advance.from != position()) return false;
    state_->advance(advance.clock, events, backlog);
    SiteState::drop_finished_zones(state_);
    show(*state_, advance.to);
    return true;
  };
}

bool MemoryState::changes_by(Instant now) {
  const WriterLock lock(mutex_);
  const bool changes = state_->changes_by(now);
  SiteState::drop_finished_zones(state_);
  show(*state_, position());
  return changes;
}

void MemoryState::use(const SiteHead& site) {
  const WriterLock lock(mutex_);
  if (&state_->zones().rulebook() == site.rulebook.get()) return;
  state_->use(site.rulebook);
  show_rulebook(site.rulebook);
}

PeoplePage MemoryState::people(const PeopleQuery& query) {
  const auto search_records = [&] {
    const ReaderLock lock(mutex_);
    const KnownPeople::Records& people = state_->people().records();
    return people_of(query, state_->zones(), state_->zones().today(), people,
                     [&](PeopleSearch& search, std::string_view id, PersonIndex person) {
                       search.add(id, people[person].load().moves());
                     });
  };
  if (!query.named().empty()) return search_records();
  const MutexLock alone(search_mutex_);
  return search_records();
}

void MemoryState::each_person(std::span<const std::string> ids, const MovesVisitor& visit) {
  const ReaderLock lock(mutex_);
  const KnownPeople::Records& people = state_->people().records();
  for (const std::string& id : ids) {
    if (const std::optional<PersonIndex> person = people.find(id))
      visit(id, people[*person].load().moves(), state_->zones());
  }
  for (PersonIndex person = 0; ids.empty() && person < people.end(); ++person)
    visit(people[person].id(), people[person].load().moves(), state_->zones());
}

LiveState::Sensors MemoryState::sensors() {
  const ReaderLock lock(mutex_);
  return {position(), state_->sensors()};
}

void MemoryState::set_sensors(const Sensors& sensors) {
  const WriterLock lock(mutex_);
  if (sensors.position != position())
    throw StoreError("the live state has moved on since its sensors were recounted");
  state_->set_sensors(sensors.bytes);
  show(*state_, position());
}

void MemoryState::set_activity(const ZoneActivity& activity) {
  const WriterLock lock(mutex_);
  state_->set_activity(activity);
  show(*state_, position());
}

std::string MemoryState::checkpoint() {
  const ReaderLock lock(mutex_);
  return state_->checkpoint(position());
}

std::unique_ptr<SiteState> MemoryState::release() && {
  const WriterLock lock(mutex_);
  return std::move(state_);
}

}  // namespace headcount
