#include "api/who.hpp"

namespace headcount {
namespace {

std::optional<PeoplePage> live_people(const Site::State& state, const PeopleQuery& query) {
  try {
    return state.fault ? std::nullopt : std::optional(state.live->people(query));
  } catch (const StoreError&) {
    return std::nullopt;
  }
}

}  // namespace

Who who_is_inside(const Call& call, const PeopleQuery& query, std::optional<Instant> at) {
  const Site::SharedState state = call.site()->state();
  if (std::optional<PeoplePage> live = at ? std::nullopt : live_people(*state, query))
    return {*std::move(live), state->lags() || call.site()->overdue(call.services.stores.now())};
  Past past = call.past();
  return {past.replay_until(at.value_or(past.site().clock) + kMoment)->people(query), !at};
}

}  // namespace headcount
