#include "upkeep/lookout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "log/log.hpp"
#include "sites/following.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

constexpr auto kRound = 1s;
/// Commits that nobody has asked about are fetched no more often than this.
constexpr auto kNewsPace = 20ms;
/// How long a reader waits for a node that is between the journal and Redis.
constexpr auto kLongestWait = 250ms;
constexpr auto kLagPoll = 500us;
constexpr std::size_t kMostWaiting = 20'000;

}  // namespace

Lookout::Lookout(const Stores& stores, Sites& sites) : stores_(stores), sites_(sites) {
  // Twice, since Redis is known to be ahead of the journal only if the journal was asked last.
  for (const bool thorough : {true, false}) look({{"", {}}}, thorough);
  for (const Target& target : std::exchange(lagging_, {})) publish(target);
  watch_thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  reconnect_thread_ = std::jthread([this](const std::stop_token& stop) { reconnect(stop); });
}

bool Lookout::when_current(const std::string& site_id, std::function<void()> then) {
  {
    const std::lock_guard lock(mutex_);
    if (readers_waiting_ >= kMostWaiting) return false;
    ++readers_waiting_;
    waiting_[site_id].emplace_back(nullptr, [go_on = std::move(then)](void*) { go_on(); });
  }
  wake_.notify_one();
  return true;
}

void Lookout::hear(SiteKey site, Position position) {
  const std::lock_guard lock(mutex_);
  if (heard_.empty()) wake_.notify_one();
  heard_[site] = position;
}

/// On a thread of its own, since each try may take seconds.
void Lookout::reconnect(const std::stop_token& stop) {
  std::shared_ptr<void> listening;
  do {
    try {
      if (!journal_answers_) {
        // The leader's work needs the journal, which another node may be able to reach.
        if (stores_.leads()) stores_.peers->resign();
        stores_.journal.heads(std::array{std::string(kDefaultSite)});
        journal_answers_ = true;
        log::info("the database answers again");
      }
      if (!listening)
        listening = stores_.peers->listen([this](SiteKey site, Position at) { hear(site, at); });
    } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch)
      // Each failure is logged where it first shows.
    }
  } while (rest(stop, 200ms));
}

void Lookout::watch(const std::stop_token& stop) {
  Steady::time_point next_round = Steady::now() + kRound;
  Steady::time_point next_news;
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    const Steady::time_point next_work = lagging_.empty() ? next_round : Steady::now() + kLagPoll;
    wake_.wait_until(lock, stop, next_work, [&] { return !waiting_.empty() || !heard_.empty(); });
    wake_.wait_until(lock, stop, std::min(next_news, next_work), [&] { return !waiting_.empty(); });
    Readers readers = std::exchange(waiting_, {});
    readers_waiting_ = 0;
    std::map<SiteKey, Position> heard;
    if (Steady::now() >= next_news) {
      heard.swap(heard_);
      next_news = Steady::now() + kNewsPace;
    }
    lock.unlock();

    for (const auto& site : heard.empty() ? std::vector<std::shared_ptr<Site>>() : sites_.all()) {
      const auto news = heard.extract(site->key());
      if (news && (news.mapped() > site->state()->shown || !journal_answers_)) readers[site->id()];
    }
    const bool round = Steady::now() >= next_round;
    if (round || !heard.empty()) readers[""];
    poll_those_that_lag();
    if (!readers.empty()) look(readers, round);
    if (round) next_round = Steady::now() + kRound;
  }
}

void Lookout::ask_journal(const std::vector<std::string>& ids, std::vector<Target>& targets) {
  std::map<SiteKey, Standpoint> heads;
  for (Standpoint& head : stores_.journal.heads(ids)) {
    if (ids.empty() || std::ranges::binary_search(ids, head.id)) heads[head.key] = std::move(head);
  }
  for (Target& target : targets) {
    const auto found = heads.extract(target.site->key());
    const std::optional<Standpoint> head =
        found ? with_rulebook(stores_.journal, found.mapped(), target.head) : std::nullopt;
    if (!head) {
      sites_.remove(*target.site);
    } else if (head->contradicts(target.head) || head->position < target.copied) {
      target.fault = {Fault::Kind::lost, "the journal has gone back"};
    } else {
      target.head = *head;
    }
  }
  for (const auto& [key, head] : heads) {
    if (const std::optional<Standpoint> site = stores_.journal.site(key))
      targets.push_back({open_site(stores_, sites_, *site), *site});
  }
}

bool Lookout::Target::is_short() const {
  const Site::SharedState state = site->state();
  // One that was found behind before is the mender's, and not worth every reader's wait.
  return !fault && !state->deleted && !state->fault && state->live->position() < head.position &&
         (!state->behind || state->shown == 0) && Steady::now() < waits_until;
}

void Lookout::fetch(const std::vector<Target*>& targets, bool thorough) {
  std::vector<std::future<void>> answers;
  answers.reserve(targets.size());
  for (const Target* target : targets) answers.push_back(target->site->state()->live->refresh(thorough));
  for (std::size_t at = 0; at < targets.size(); ++at) {
    Target& target = *targets[at];
    try {
      answers[at].get();
    } catch (const RulebookOutdated& error) {
      target.needs_rulebook = true;
      target.fault = Fault::of(error);
    } catch (const LiveStateLost& error) {
      // A new site is in the journal before it is in Redis. It is behind until then, and no more.
      if (target.head.events > 0 || target.copied > 0) target.fault = Fault::of(error);
    } catch (const StoreError& error) {
      target.fault = Fault::of(error);
    }
  }
}

void Lookout::look(const Readers& readers, bool thorough, bool last_try) {
  // Before the journal is asked, so that a site which it lacks is deleted and not new.
  std::vector<Target> targets;
  const auto add = [&](const std::shared_ptr<Site>& site) {
    const Site::SharedState state = site ? site->state() : nullptr;
    if (state) targets.push_back({site, state->head, state->live->position()});
  };
  std::vector<std::string> ids;
  if (readers.contains("")) {
    std::ranges::for_each(sites_.all(), add);
  } else {
    for (const auto& [id, theirs] : readers) add(sites_.find(ids.emplace_back(id)));
  }
  try {
    if (journal_answers_) ask_journal(ids, targets);
  } catch (const std::runtime_error& error) {
    journal_answers_ = false;
    ++outages_;
    log::error(fmt::format("live counts come from Redis alone until the database answers: {}", error.what()));
  }

  std::vector<Target*> wanted;
  for (Target& target : targets) {
    const Site::SharedState state = target.site->state();
    state->live->use(target.head);
    target.waits_until = Steady::now() + kLongestWait;
    if (state->deleted || state->fault || target.fault) continue;
    if (thorough || !journal_answers_ || state->live->position() < target.head.position)
      wanted.push_back(&target);
  }
  fetch(wanted, thorough);

  Readers again;
  for (Target& target : targets) {
    const bool retry = target.needs_rulebook && !last_try && journal_answers_;
    if (!retry && !target.is_short()) {
      publish(target);
      continue;
    }
    std::vector<Reader>& held = retry ? again[target.site->id()] : target.readers;
    for (const std::string& id : {target.site->id(), std::string()}) {
      if (const auto found = readers.find(id); found != readers.end())
        held.insert(held.end(), found->second.begin(), found->second.end());
    }
    if (!retry) lagging_.push_back(std::move(target));
  }
  if (!again.empty()) look(again, thorough, true);
}

void Lookout::poll_those_that_lag() {
  std::set<SiteKey> sites;
  std::vector<Target*> wanted;
  for (Target& target : lagging_) {
    if (target.is_short() && sites.insert(target.site->key()).second) wanted.push_back(&target);
  }
  fetch(wanted, false);
  Readers again;
  for (Target& target : std::exchange(lagging_, {})) {
    if (target.needs_rulebook) {
      std::ranges::move(target.readers, std::back_inserter(again[target.site->id()]));
    } else if (target.is_short()) {
      lagging_.push_back(std::move(target));
    } else {
      publish(target);
    }
  }
  if (!again.empty()) look(again, false, true);
}

void Lookout::publish(const Target& target) const {
  const Site::SharedState seen = target.site->state();
  if (target.head.position <= seen->head.position && seen->live->revision() == seen->revision &&
      !target.fault && !target.site->overdue(stores_.now())) {
    return;
  }
  target.site->change([&](Site::State& state) {
    state.move_on_to(target.head);
    if (target.fault) state.fault = target.fault;
  });
}

}  // namespace headcount
