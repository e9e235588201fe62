#include "jobs/checkpoint_job.hpp"

#include "sites/heads.hpp"
#include "sites/recount.hpp"

namespace headcount {

using namespace std::chrono_literals;

void save_checkpoint(const Stores& stores, const Site::State& site) {
  // A state in Redis cannot be read whole while it changes, so a copy is built aside from the last
  // checkpoint. A state in memory is saved as it is, since a copy would double the server's memory.
  auto state = std::dynamic_pointer_cast<MemoryState>(site.live);
  const auto check_journal = [&] {
    if (journal_lacks(stores, site.head, site.head.position)) throw Conflict("the journal has gone back");
  };
  if (!state) {
    check_journal();
    state = load_live(stores, site.head);
  }
  const std::string checkpoint = state->checkpoint();
  check_journal();
  stores.checkpoints.save(site.head.key, site.head.rewritten, checkpoint);
}

CheckpointJob::~CheckpointJob() {
  if (!stores_.peers) jobs_.try_each([&](Site& site, Saved& saved) { save_if_due(site, saved, true); });
}

void CheckpointJob::run() {
  jobs_.run_each([&](Site& site, Saved& saved) {
    if (is_this_nodes_job(stores_, site)) save_if_due(site, saved, false);
  });
}

void CheckpointJob::save_if_due(Site& site, Saved& saved, bool closing) const {
  const Site::SharedState state = site.state();
  if (state->fault) return;
  const std::int64_t unsaved = state->head.events - saved.events;
  const Steady::duration age = Steady::now() - saved.time;
  // The tail that a start replays stays in proportion to the checkpoint that it reads.
  constexpr std::int64_t kShortTail = 20'000;
  // Saving holds up the site's writes, so it takes a hundredth of the time, unless the tail then gets too
  // long.
  const Steady::duration pause = std::clamp<Steady::duration>(100 * saved.took, 2s, 10s);
  const bool long_tail =
      unsaved >= std::max(kShortTail, 4 * static_cast<std::int64_t>(state->live->size())) && age >= pause;
  const bool new_generation = !stores_.peers && saved.generation.lock() != state->live;
  const bool overdue = unsaved > 0 && (closing || age >= 10min);
  const std::pair under(state->head.kept_from, state->head.rewritten);
  if (!new_generation && !long_tail && !overdue && under == saved.under) return;
  std::optional<ReplayBudget::Lease> lease;
  if (!closing) {
    lease.emplace(*stores_.replay_budget, "checkpoints", std::stop_token());
    lease->grow_to(state->live->size() * ReplayBudget::kBytesAPerson);
  }
  const Steady::time_point began = Steady::now();
  save_checkpoint(stores_, *state);
  saved = {state->live, state->head.events, Steady::now(), Steady::now() - began, under};
}

}  // namespace headcount
