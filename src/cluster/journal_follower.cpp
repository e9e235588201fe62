#include "cluster/journal_follower.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "cluster/redis_store.hpp"
#include "sites/heads.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

constexpr auto kRound = 1s;
/// The commits of a site that a WebSocket follows are fetched no more often than this.
constexpr auto kNewsPace = 20ms;
/// Other commits wait this long for each site that has news, so that following a busy district costs little.
constexpr auto kUnwatchedPace = 10ms;
/// How long a reader waits for a node that is between the journal and Redis.
constexpr auto kLongestWait = 250ms;
constexpr auto kLagPoll = 500us;
constexpr std::size_t kMostWaiting = 20'000;

}  // namespace

JournalFollower::JournalFollower(const Stores& stores, Sites& sites, ThreadPool& pool)
    : stores_(stores), sites_(sites), pool_(pool) {
  // Twice, since Redis is known to be ahead of the journal only if the journal was asked last.
  for (const bool thorough : {true, false}) {
    look({{"", {}}}, thorough);
    pool_.drain();
  }
  next_round_ = Steady::now() + kRound;
  thread_ = std::jthread([this] { run(); });
}

JournalFollower::~JournalFollower() {
  listening_.reset();
  MutexLock lock(mutex_);
  stopping_ = true;
  wake_.notify_one();
  lock.unlock();
  thread_.join();
  pool_.drain();
}

bool JournalFollower::when_current(const std::string& site_id, std::function<void()> then) {
  {
    const MutexLock lock(mutex_);
    if (readers_waiting_ >= kMostWaiting) return false;
    ++readers_waiting_;
    waiting_[site_id].emplace_back(nullptr, [go_on = std::move(then)](void*) { go_on(); });
  }
  wake_.notify_one();
  return true;
}

void JournalFollower::hear(Peers::News news) {
  const MutexLock lock(mutex_);
  if (heard_.empty()) wake_.notify_one();
  for (const auto& [site, position] : news) heard_[site] = position;
}

void JournalFollower::reconnect() {
  if (!journal_answers_) {
    // The leader's work needs the journal, which another node may be able to reach.
    if (stores_.leads()) stores_.peers->resign();
    stores_.journal.heads(std::array{std::string(kDefaultSite)});
    journal_answers_ = true;
    log::info("the database answers again");
  }
  if (!listening_) listening_ = stores_.peers->listen([this](Peers::News news) { hear(news); });
}

void JournalFollower::run() {
  name_this_thread("follower");
  for (bool round = false;;) {
    const Readers readers = wait_for_work(round);
    if (readers.empty()) return;
    look(readers, round);
    if (round) next_round_ = Steady::now() + kRound;
  }
}

JournalFollower::Readers JournalFollower::wait_for_work(bool& round) {
  MutexLock lock(mutex_);
  while (!stopping_) {
    Readers readers = std::exchange(waiting_, {});
    readers_waiting_ = 0;
    round = Steady::now() >= next_round_;
    if (round) readers[""];
    if (!heard_.empty() && Steady::now() >= next_news_) take_news(readers);
    if (!readers.empty()) return readers;
    lock.wait_until(wake_, heard_.empty() ? next_round_ : std::min(next_round_, next_news_));
  }
  return {};
}

void JournalFollower::take_news(Readers& readers) {
  const Steady::time_point now = Steady::now();
  next_news_ = now + kNewsPace;
  const bool unwatched_too = now - last_unwatched_news_ >= heard_.size() * kUnwatchedPace;
  if (unwatched_too) last_unwatched_news_ = now;
  std::map<SiteKey, Position> unknown = std::exchange(heard_, {});
  for (const std::shared_ptr<Site>& site : sites_.all()) {
    auto news = unknown.extract(site->key());
    if (!news || (news.mapped() <= site->state()->shown && journal_answers_)) continue;
    if (unwatched_too || site->watchers() > 0) {
      readers[site->id()];
    } else {
      heard_.insert(std::move(news));
    }
  }
  if (!unknown.empty()) readers[""];
}

void JournalFollower::note_outage(const std::exception& error) {
  if (!journal_answers_.exchange(false)) return;
  ++outages_;
  log::error(fmt::format("live counts come from Redis alone until the database answers: {}", error.what()));
}

std::vector<JournalFollower::Target> JournalFollower::ask_journal(const Readers& readers) {
  // The sites are listed before the journal is asked, so that one which it lacks is deleted and not new.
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
  if (!journal_answers_) return targets;
  std::map<SiteKey, SiteHead> heads;
  try {
    for (SiteHead& head : stores_.journal.heads(ids)) {
      if (ids.empty() || readers.contains(head.id)) heads[head.key] = std::move(head);
    }
  } catch (const std::runtime_error& error) {
    note_outage(error);
    return targets;
  }
  for (Target& target : targets) {
    const auto found = heads.extract(target.site->key());
    if (!found) {
      sites_.remove(*target.site);
    } else if (SiteHead& head = found.mapped();
               head.contradicts(target.head) || head.position < target.copied) {
      target.fault = {Fault::Kind::lost, "the journal has gone back"};
    } else {
      if (head.rules == target.head.rules) head.rulebook = target.head.rulebook;
      target.head = std::move(head);
    }
  }
  std::erase_if(targets, [](const Target& target) { return target.site->state()->deleted; });
  for (auto& [key, head] : heads) targets.push_back({nullptr, std::move(head)});
  return targets;
}

void JournalFollower::look(const Readers& readers, bool thorough) {
  std::vector<Target> targets = ask_journal(readers);
  std::vector<Target*> wanted;
  for (Target& target : targets) {
    if (!target.head.rulebook || target.fault || target.site->state()->fault) continue;
    if (thorough || !journal_answers_ || target.copied < target.head.position) wanted.push_back(&target);
  }
  fetch(wanted, thorough);
  for (Target& target : targets) {
    const bool slow =
        !target.head.rulebook || (target.needs_rulebook && journal_answers_) || is_short(target);
    slow ? finish_on_pool(std::move(target), readers, thorough) : publish(target);
  }
}

void JournalFollower::finish_on_pool(Target target, const Readers& readers, bool thorough) {
  const std::string id = target.head.id;
  std::vector<Reader> held;
  for (const std::string& key : {id, std::string()}) {
    if (const auto found = readers.find(key); found != readers.end())
      held.insert(held.end(), found->second.begin(), found->second.end());
  }
  const MutexLock lock(mutex_);
  if (const auto [busy, added] = on_pool_.try_emplace(id); !added) {
    std::ranges::move(held, std::back_inserter(busy->second));
    return;
  }
  // The readers go on when the task is dropped.
  const bool taken = pool_.offer(
      {"follow " + id}, [this, id, thorough, mine = std::move(target), waiting = std::move(held)]() mutable {
        finish(mine, thorough);
        const MutexLock again(mutex_);
        auto later = on_pool_.extract(id);
        if (later.mapped().empty()) return;
        std::ranges::move(later.mapped(), std::back_inserter(waiting_[id]));
        wake_.notify_one();
      });
  if (!taken) on_pool_.erase(id);
}

void JournalFollower::finish(Target& target, bool thorough) {
  const auto read_rulebook = [&] {
    const std::optional<SiteHead> head = stores_.journal.site(target.head.key);
    if (!head) return false;
    target = {target.site ? target.site : open_site(stores_, sites_, *head), *head, target.copied};
    const Site::SharedState state = target.site->state();
    state->live->use(*head);
    if (!state->fault) fetch({&target}, thorough);
    return true;
  };
  try {
    // A site that has been deleted meanwhile is removed at the next look.
    if (!target.head.rulebook && !read_rulebook()) return;
    for (const Steady::time_point deadline = Steady::now() + kLongestWait;
         is_short(target) && Steady::now() < deadline;) {
      std::this_thread::sleep_for(kLagPoll);
      if (is_short(target)) fetch({&target}, false);
    }
    if (target.needs_rulebook && journal_answers_ && !read_rulebook()) return;
  } catch (const std::runtime_error& error) {
    return note_outage(error);
  }
  publish(target);
}

bool JournalFollower::is_short(const Target& target) {
  const Site::SharedState state = target.site->state();
  // A site that was found behind before is for the repair job, and not worth every reader's wait.
  return !target.fault && !state->deleted && !state->fault &&
         state->live->position() < target.head.position && (!state->behind || state->shown == 0);
}

void JournalFollower::fetch(const std::vector<Target*>& targets, bool thorough) {
  std::vector<std::future<void>> answers;
  answers.reserve(targets.size());
  for (const Target* target : targets)
    answers.push_back(redis::state_of(*target->site->state()).refresh(thorough));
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

void JournalFollower::publish(const Target& target) const {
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
