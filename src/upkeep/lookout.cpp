#include "upkeep/lookout.hpp"

#include <fmt/core.h>

#include <algorithm>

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
constexpr std::size_t kMostWaiting = 20'000;

}  // namespace

Lookout::Lookout(const Stores& stores, Sites& sites) : stores_(stores), sites_(sites) {
  // Twice, since Redis is known to be ahead of the journal only if the journal was asked last.
  look({}, true);
  look({}, false);
  watch_thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
  reconnect_thread_ = std::jthread([this](const std::stop_token& stop) { reconnect(stop); });
}

Lookout::~Lookout() {
  reconnect_thread_ = {};
  watch_thread_ = {};
  for (const auto& then : waiting_) then();
}

bool Lookout::when_current(const std::string& site_id, std::function<void()> then) {
  {
    const std::lock_guard lock(mutex_);
    if (waiting_.size() >= kMostWaiting) return false;
    asked_.insert(site_id);
    waiting_.push_back(std::move(then));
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
        stores_.journal.heads(std::array{std::string(kDefaultSite)});
        journal_answers_ = true;
        log::info("the database answers again");
      }
      if (!listening)
        listening = stores_.peers->listen([this](SiteKey site, Position at) { hear(site, at); });
    } catch (
        const StoreError&) {  // NOLINT(bugprone-empty-catch): each failure is logged where it first shows.
    }
  } while (rest(stop, 200ms));
}

void Lookout::watch(const std::stop_token& stop) {
  Steady::time_point next_round = Steady::now() + kRound;
  Steady::time_point next_news;
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    wake_.wait_until(lock, stop, next_round, [&] { return !waiting_.empty() || !heard_.empty(); });
    wake_.wait_until(lock, stop, next_news, [&] { return !waiting_.empty(); });
    std::set<std::string> ids = std::exchange(asked_, {});
    const std::vector<std::function<void()>> waiting = std::exchange(waiting_, {});
    std::map<SiteKey, Position> heard;
    if (Steady::now() >= next_news) {
      heard.swap(heard_);
      next_news = Steady::now() + kNewsPace;
    }
    lock.unlock();

    for (const auto& site : heard.empty() ? std::vector<std::shared_ptr<Site>>() : sites_.all()) {
      const auto news = heard.extract(site->key());
      if (news && (news.mapped() > site->state()->shown || !journal_answers_)) ids.insert(site->id());
    }
    const bool round = Steady::now() >= next_round;
    if (round || !heard.empty() || ids.contains("")) {
      look({}, round);
    } else if (!ids.empty()) {
      look({ids.begin(), ids.end()}, false);
    }
    if (round) next_round = Steady::now() + kRound;
    for (const auto& then : waiting) then();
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

std::vector<Lookout::Target*> Lookout::fetch(const std::vector<Target*>& targets, bool thorough) {
  std::vector<std::future<void>> answers;
  answers.reserve(targets.size());
  for (const Target* target : targets) answers.push_back(target->site->state()->live->refresh(thorough));
  std::vector<Target*> short_of_head;
  for (std::size_t at = 0; at < targets.size(); ++at) {
    Target& target = *targets[at];
    try {
      answers[at].get();
      const Site::SharedState state = target.site->state();
      // One that was found behind before is the mender's, and not worth every reader's wait.
      if (state->live->position() < target.head.position && (!state->behind || state->shown == 0))
        short_of_head.push_back(&target);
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
  return short_of_head;
}

void Lookout::look(const std::vector<std::string>& ids, bool thorough) {
  const std::vector<std::string> again = look_once(ids, thorough, false);
  if (!again.empty()) look_once(again, thorough, true);
}

std::vector<std::string> Lookout::look_once(const std::vector<std::string>& ids, bool thorough, bool last) {
  // Before the journal is asked, so that a site which it lacks is deleted and not new.
  std::vector<Target> targets;
  const auto add = [&](const std::shared_ptr<Site>& site) {
    const Site::SharedState state = site->state();
    targets.push_back({site, state->head, state->live->position()});
  };
  for (const auto& site : ids.empty() ? sites_.all() : std::vector<std::shared_ptr<Site>>()) add(site);
  for (const std::string& id : ids) {
    if (const std::shared_ptr<Site> site = sites_.find(id)) add(site);
  }
  try {
    if (journal_answers_) ask_journal(ids, targets);
  } catch (const std::runtime_error& error) {
    journal_answers_ = false;
    log::error(fmt::format("live counts come from Redis alone until the database answers: {}", error.what()));
  }

  const bool blind = !journal_answers_;
  std::vector<Target*> wanted;
  for (Target& target : targets) {
    const Site::SharedState state = target.site->state();
    state->live->use(target.head);
    if (state->deleted || state->fault || target.fault) continue;
    if (thorough || blind || state->live->position() < target.head.position) wanted.push_back(&target);
  }
  const Steady::time_point deadline = Steady::now() + kLongestWait;
  auto pause = 200us;
  for (wanted = fetch(wanted, thorough); !wanted.empty() && Steady::now() < deadline;
       wanted = fetch(wanted, false)) {
    std::this_thread::sleep_for(pause);
    pause = std::min<decltype(pause)>(2 * pause, 10ms);
  }

  std::set<std::string> again;
  for (const Target& target : targets) {
    if (target.needs_rulebook && !last && !blind) {
      again.insert(target.site->id());
      continue;
    }
    const Site::SharedState seen = target.site->state();
    const bool news = target.head.position > seen->head.position || seen->live->position() != seen->shown;
    if (!news && !blind && !target.fault) continue;
    target.site->change([&](Site::State& state) {
      state.move_on_to(target.head);
      if (target.fault) state.fault = target.fault;
    });
  }
  return {again.begin(), again.end()};
}

}  // namespace headcount
