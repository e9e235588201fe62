#include "live/memory_store.hpp"

#include <mutex>

#include "live/checkpoint.hpp"
#include "live/summarised.hpp"

namespace headcount {
namespace {

class MemoryState final : public Summarised {
 public:
  MemoryState(std::unique_ptr<SiteState> state, Position position) : Summarised(std::move(state), position) {}

  bool apply(Advance advance, std::span<const Event> events, const Backlog& backlog) override {
    const std::unique_lock lock(mutex_);
    if (advance.from != position_) return false;
    state_->advance(advance.clock, events, backlog);
    position_ = advance.to;
    return true;
  }

  bool strays_from(const Standpoint& /*head*/) const override { return false; }

  std::future<void> refresh(bool /*thorough*/) override {
    return std::async(std::launch::deferred, [] {});
  }

  void use(const Standpoint& site) override {
    const std::unique_lock lock(mutex_);
    state_->use(site.rulebook);
  }

  std::shared_ptr<LiveState> replace(const Standpoint& /*site*/, std::shared_ptr<LiveState> fresh) override {
    return fresh;
  }

  bool changes_by(Instant now) override {
    const std::unique_lock lock(mutex_);
    return state_->changes_by(now);
  }

  Instant quiet_until() const override { return read(&SiteState::quiet_until); }

  PeoplePage people(const PeopleQuery& query) override {
    // One search of everyone at a time: while they overlap, the writer never gets its turn.
    std::unique_lock turn(search_mutex_, std::defer_lock);
    if (query.person_id.empty()) turn.lock();
    const std::shared_lock lock(mutex_);
    const KnownPeople::Records& people = state_->people().records();
    return people_of(query, state_->zones(), state_->zones().today(), people,
                     [&](PeopleSearch& search, std::string_view id, PersonIndex person) {
                       search.add(id, people[person].load().moves());
                     });
  }

  void each_session(std::span<const std::string> ids,
                    const std::function<void(std::string_view, std::string_view)>& visit) override {
    const std::shared_lock lock(mutex_);
    const KnownPeople::Records& people = state_->people().records();
    for (const std::string& id : ids) {
      if (const std::optional<PersonIndex> person = people.find(id))
        each_open_session(people[*person].load().moves(), [&](auto session) { visit(id, session); });
    }
  }

  void each_person(const std::function<void(std::string_view, std::string_view)>& visit) override {
    const std::shared_lock lock(mutex_);
    const KnownPeople::Records& people = state_->people().records();
    for (PersonIndex person = 0; person < people.end(); ++person) {
      if (const std::string stays = pack_stays(people[person].load().moves(), state_->zones());
          !stays.empty())
        visit(people[person].id(), stays);
    }
  }

  std::string checkpoint() override {
    const std::shared_lock lock(mutex_);
    CheckpointWriter out(position_, state_->summary());
    state_->people().each_packed([&](const PackedPerson& person) { out.add(person); });
    return std::move(out).finish();
  }

  std::size_t size() const override {
    const std::shared_lock lock(mutex_);
    return state_->people().records().size() + state_->size_of_sensors();
  }

 private:
  bool edit(Position position, const std::function<void(SiteState&)>& work) override {
    const std::unique_lock lock(mutex_);
    if (position == position_) work(*state_);
    return position == position_;
  }

  std::mutex search_mutex_;
};

}  // namespace

std::shared_ptr<LiveState> create_in_memory(const Standpoint& site, const Closing& opening) {
  return std::make_shared<MemoryState>(std::make_unique<SiteState>(site.rulebook, opening, site.clock),
                                       site.position);
}

std::shared_ptr<LiveState> restore_in_memory(const Standpoint& site, std::string_view bytes) {
  const Checkpoint checkpoint(bytes);
  auto state = std::make_unique<SiteState>(site.rulebook, checkpoint.summary);
  checkpoint.each_person(
      [&](const PackedPerson& person) { state->people().take_in(person.id, person.moves); });
  state->advance(state->clock());
  return std::make_shared<MemoryState>(std::move(state), checkpoint.position);
}

}  // namespace headcount
