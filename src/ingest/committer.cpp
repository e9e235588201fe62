#include "ingest/committer.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "counting/limits.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "log/log.hpp"
#include "sites/recount.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

/// Deadlines this close together share a tick, so that expiry cannot take up the disk's every sync.
constexpr Duration kShortestTick = 20ms;
constexpr Duration kLongestTick = 1s;

tl::unexpected<Problem> unavailable(const std::exception& error) {
  return refuse("unavailable",
                fmt::format("nothing was stored, because the database failed: {}", error.what()));
}

}  // namespace

Committer::Committer(const Stores& stores, Sites& sites) : stores_(stores), sites_(sites) {
  for (const Standpoint& head : stores.journal.sites()) open(head, load_live(stores, head));
  tick();
}

void Committer::open(const Standpoint& head, std::shared_ptr<LiveState> live) {
  if (head.clock > stores_.now() + kMaxLead) {
    log::warn(
        fmt::format("site={} last ran at {}, later than this machine's clock; its deadlines wait until then",
                    in_quotes(head.id), format_time(head.clock, {})));
  }
  auto site = std::make_shared<Site>(Site::State{head, std::move(live)});
  gates_.try_emplace(head.key, site, stores_.journal);
  sites_.add(std::move(site));
}

void Committer::stage(Submission submission) {
  const auto found = gates_.find(submission.site->key());
  if (found == gates_.end()) return submission.done(refuse("not_found", "the site has been deleted"));
  Gate& gate = found->second;
  try {
    std::string full;
    const auto room = [&] {
      return gate.room_for(submission.events.front(), gate.clock(stores_.now()), full);
    };
    if (submission.admit && !submission.events.empty() && room() != Gate::Room::yes) {
      flush();
      settle(gate.site());
      full.clear();
      room();
    }
    gate.take(submission, stores_.now(), full);
  } catch (const std::runtime_error& error) {
    log::error(fmt::format("site={} cannot take events: {}", in_quotes(gate.site().id()), error.what()));
    return submission.done(unavailable(error));
  }
  submission.events = {};
  staged_.push_back(std::move(submission));
}

Record Committer::next_record(Gate& gate, decltype(Record::what) what) {
  return {gate.site().key(), gate.site().state()->head.position + 1, gate.clock(stores_.now()),
          std::move(what)};
}

void Committer::append(std::span<const Record> records) {
  if (records.empty()) return;
  try {
    stores_.journal.append(records);
  } catch (const StoreError& error) {
    if (!failing_.exchange(true))
      log::error(fmt::format("writes are refused until the database recovers: {}", error.what()));
    throw;
  }
  if (failing_.exchange(false)) log::info("the database takes writes again");
}

void Committer::flush() {
  std::vector<Record> records;
  for (const Submission& submission : staged_) {
    Gate& gate = gates_.at(submission.site->key());
    if (gate.holds_any()) records.push_back(next_record(gate, gate.release()));
  }
  try {
    append(records);
  } catch (const StoreError& error) {
    for (const Record& record : records)
      gates_.at(record.site).forget(std::get<std::vector<Event>>(record.what));
    // Even one with only duplicates, since their originals may be among these.
    for (Submission& submission : std::exchange(staged_, {})) submission.done(unavailable(error));
    return;
  }

  for (const Record& record : records) {
    Site& site = gates_.at(record.site).site();
    follow(site, *site.state(), record);
    log_commit(record);
  }
  for (Submission& submission : staged_) {
    keep_rejections(submission);
    const Site::SharedState state = submission.site->state();
    Receipt& receipt = submission.receipt;
    receipt.version = state->head.position;
    receipt.stale = state->behind || state->live->sensors_stale_from();
    if (!submission.count_zone.empty()) receipt.count = state->live->count(submission.count_zone);
    submission.done(std::move(receipt));
  }
  staged_.clear();
}

/// The record is in the journal, so whatever happens here the site moves on to it.
void Committer::follow(Site& site, Site::State state, const Record& record) {
  const auto* batch = std::get_if<std::vector<Event>>(&record.what);
  const auto events = batch ? std::span(*batch) : std::span<const Event>{};
  const LiveState::Advance advance{state.head.position, record.position, record.clock};
  state.head.position = record.position;
  state.head.clock = record.clock;
  state.head.events += std::ssize(events);
  try {
    if (!state.live->apply(advance, events, backlog_of(stores_.journal, state.head)))
      catch_up(stores_.journal, state.head, *state.live);
    state.behind = false;
  } catch (const std::runtime_error& error) {
    if (!state.behind)
      log::error(
          fmt::format("site={} live state is behind the journal: {}", in_quotes(site.id()), error.what()));
    state.behind = true;
  }
  next_tick_ = std::min(next_tick_, std::max(state.live->quiet_until(), stores_.now() + kShortestTick));
  site.publish(std::move(state));
}

void Committer::tick(std::span<Gate* const> gates) {
  std::vector<Record> records;
  for (Gate* gate : gates) {
    const Site::SharedState state = gate->site().state();
    // While appends fail, a tick is also how the server finds out that they work again.
    const bool probe = failing_ && gate == gates.front();
    if (state->live->changes_by(gate->clock(stores_.now())) || state->behind || probe)
      records.push_back(next_record(*gate, Tick{}));
  }
  try {
    append(records);
  } catch (const StoreError&) {
    // A stay is over at its deadline, whether or not that can be written down.
    for (Record& record : records) --record.position;
  }
  for (const Record& record : records) {
    Site& site = gates_.at(record.site).site();
    follow(site, *site.state(), record);
  }
}

void Committer::tick() {
  const Instant now = stores_.now();
  const bool round = now - trimmed_at_ >= kLongestTick || now < trimmed_at_;
  if (round) trimmed_at_ = now;
  std::vector<Gate*> due;
  for (auto& [key, gate] : gates_) {
    if (round) gate.trim(now);
    if (round || gate.site().state()->live->quiet_until() <= gate.clock(now)) due.push_back(&gate);
  }
  tick(due);

  Instant next = now + kLongestTick;
  for (auto& [key, gate] : gates_) next = std::min(next, gate.site().state()->live->quiet_until());
  next_tick_ = std::max(next, stores_.now() + kShortestTick);
}

Standpoint Committer::settle(Site& site) {
  if (site.state()->deleted) throw StoreError("the site has been deleted");
  Gate* gate = &gates_.at(site.key());
  tick({&gate, 1});
  if (site.state()->behind) throw StoreError("the live count is behind the journal");
  return site.standpoint(gate->clock(kDawn));
}

void Committer::commit(Site& site, decltype(Record::what) what, SharedRulebook rulebook,
                       std::shared_ptr<LiveState> live, std::optional<Instant> recount_from) {
  Record record = next_record(gates_.at(site.key()), std::move(what));
  record.recount_from = recount_from;
  append({&record, 1});
  Site::State state = *site.state();
  if (live) state.live = std::move(live);
  if (rulebook) state.live->use(state.head.rulebook = std::move(rulebook));
  follow(site, std::move(state), record);
}

void Committer::create_site(const std::string& id, const SiteSettings& settings) {
  const Standpoint head = stores_.journal.create_site(id, settings, stores_.now());
  open(head, stores_.live.create(head, {}));
}

void Committer::delete_site(Site& site) {
  stores_.journal.delete_site(site.key());
  Site::State state = *site.state();
  state.deleted = true;
  site.publish(std::move(state));
  sites_.remove(site.id());
  gates_.erase(site.key());
}

void Committer::log_commit(const Record& record) const {
  if (!log::shows_info()) return;
  constexpr std::size_t kMostTraces = 256;
  const auto& events = std::get<std::vector<Event>>(record.what);
  std::string traces;
  std::size_t shown = 0;
  for (const Event& event : events) {
    if (&event != events.data() && event.trace_id == (&event - 1)->trace_id) continue;
    if (++shown > kMostTraces) break;
    traces += (traces.empty() ? "" : ",") + printable(event.trace_id);
  }
  log::info(fmt::format("site={} stored events={} version={} trace_id={}{}",
                        in_quotes(gates_.at(record.site).site().id()), events.size(), record.position, traces,
                        shown > kMostTraces ? ",..." : ""));
}

void Committer::keep_rejections(const Submission& submission) {
  const std::vector<Rejection>& rejected = submission.receipt.rejected;
  if (rejected.empty()) return;
  const std::string site = in_quotes(submission.site->id());
  log::warn(fmt::format("site={} rejected events={} trace_id={} first: {}", site, rejected.size(),
                        printable(rejected.front().trace_id), rejected.front().problem.message));
  std::vector<Rejection> kept;
  std::ranges::copy_if(rejected, std::back_inserter(kept),
                       [](const Rejection& each) { return !each.payload.empty(); });
  try {
    stores_.logbook.add_rejections(submission.site->key(), kept);
  } catch (const StoreError& error) {
    log::warn(fmt::format("site={} cannot list them as rejected: {}", site, error.what()));
  }
}

}  // namespace headcount
