#include "presence/feeds.hpp"

#include <fmt/format.h>

#include <thread>

#include "base/log.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

bool differ(const FeedHead& known, const FeedHead& seen) {
  return known.revision > seen.revision &&
         (known.next_chunk != seen.next_chunk || known.first_chunk != seen.first_chunk ||
          seen.position == FeedHead::kUnbuilt);
}

}  // namespace

// Other nodes' commits are fetched sooner for a site that is watched.
Feeds::Job::Job(std::shared_ptr<Site> of) : site(std::move(of)) { ++site->watchers(); }

Feeds::~Feeds() {
  stop_.request_stop();
  pool_.drain();
}

void Feeds::schedule_on(Scheduler& scheduler) {
  scheduler.every(200ms, "feed_heads", [this](const auto&) { poll(); });
  // Changes this close together share a commit, unless a reader is waiting.
  scheduler.every(50ms, "feeds", [this](const auto&) { run_due_jobs(); });
}

// While Redis is unreachable there is no leader. Nodes that then get in each other's way back off.
bool Feeds::writes(const Site& site) const {
  return !site.state()->deleted &&
         (stores_.leads() || (stores_.clock.agrees() && site.state()->unreachable()));
}

void Feeds::poll() {
  const std::map<SiteKey, FeedHead> heads = stores_.feeds.heads();
  std::map<SiteKey, std::shared_ptr<Site>> ours;
  for (const std::shared_ptr<Site>& site : sites_.all()) {
    const auto head = heads.find(site->key());
    if (head == heads.end()) continue;
    note(site->key(), head->second);
    if (writes(*site)) ours[site->key()] = site;
  }
  std::vector<std::shared_ptr<Job>> ended;  // Freed outside the lock.
  const MutexLock lock(mutex_);
  for (const auto& [key, job] : jobs_) {
    if (!writes(*job->site)) ended.push_back(job);
  }
  for (const std::shared_ptr<Job>& job : ended) jobs_.erase(job->site->key());
  for (const auto& [key, site] : ours) {
    if (!jobs_.contains(key)) jobs_[key] = std::make_shared<Job>(site);
  }
}

void Feeds::run_due_jobs() {
  const MutexLock lock(mutex_);
  for (const auto& [key, job] : jobs_) {
    if (job->position != job->site->state()->head.position || job->due.load() <= Steady::now()) queue(job);
  }
}

void Feeds::hurry(Site& site) {
  if (!writes(site)) return;
  const MutexLock lock(mutex_);
  std::shared_ptr<Job>& job = jobs_[site.key()];
  if (!job) job = std::make_shared<Job>(site.shared_from_this());
  queue(job);
}

void Feeds::queue(const std::shared_ptr<Job>& job) {
  if (!job->queued.exchange(true) &&
      !pool_.offer({std::to_string(job->site->key())}, [this, job] { run(job); }))
    job->queued = false;
}

void Feeds::run(const std::shared_ptr<Job>& job) {
  job->queued = false;
  if (stop_.stop_requested() || !job->backoff.may_try()) return;
  try {
    if (!job->writer) job->writer = std::make_unique<FeedWriter>(stores_, job->site);
    const bool more = job->writer->step(stop_.get_token());
    job->position = job->writer->head().position;
    job->due = Steady::now() + 1s;
    job->backoff.succeed();
    note(job->site->key(), job->writer->head());
    if (more) queue(job);
  } catch (const Cancelled&) {
    job->writer.reset();
  } catch (const Conflict&) {
    // One conflict is usual after an erasure, or when the leader changes.
    const bool again = job->position.exchange(FeedHead::kUnbuilt) == FeedHead::kUnbuilt;
    if (again) job->backoff.fail();
    job->writer.reset();
  } catch (const std::exception& error) {
    if (!job->backoff.failing() && !job->site->state()->deleted)
      log::warn(fmt::format("site={} cannot write its feed of changes: {}", in_quotes(job->site->id()),
                            error.what()));
    job->backoff.fail();
    job->writer.reset();
  }
}

void Feeds::note(SiteKey site, const FeedHead& head) {
  MutexLock lock(mutex_);
  Known& known = known_[site];
  if (head.revision <= known.head.revision) return;
  const bool moved = differ(head, std::exchange(known.head, head));
  const auto waiting = moved ? std::exchange(known.waiting, {}) : decltype(known.waiting){};
  lock.unlock();
  for (const auto& [owner, wake] : waiting) wake();
}

bool Feeds::has_moved(SiteKey site, const FeedHead& seen) const {
  const MutexLock lock(mutex_);
  const auto known = known_.find(site);
  return known != known_.end() && differ(known->second.head, seen);
}

void Feeds::wait_for_change(const void* owner, SiteKey site, const FeedHead& seen,
                            std::function<void()> wake) {
  MutexLock lock(mutex_);
  if (Known& known = known_[site]; !differ(known.head, seen)) {
    known.waiting[owner] = std::move(wake);
    return;
  }
  lock.unlock();
  wake();
}

void Feeds::stop_waiting(const void* owner, SiteKey site) {
  const MutexLock lock(mutex_);
  known_[site].waiting.erase(owner);
}

std::optional<Result<FeedPage>> Feeds::read_now(Site& site, const FeedQuery& query) {
  std::optional<FeedHead> head;
  {
    FeedView view = stores_.feeds.view(site.key());
    head = view.head();
    if (head && head->position != FeedHead::kUnbuilt) return read_feed_page(view, *head, query);
  }
  if (!head) stores_.feeds.open(site.key());
  if (query.after) return cursor_gone();
  return std::nullopt;
}

Result<FeedPage> Feeds::read(Site& site, const FeedQuery& query, Steady::duration patience,
                             const std::stop_token& stop) {
  const Position wanted = site.state()->head.position;
  const Steady::time_point deadline = Steady::now() + patience;
  for (Steady::duration pause = 1ms;; pause = std::min<Steady::duration>(pause * 3 / 2, 50ms)) {
    std::optional<Result<FeedPage>> page = read_now(site, query);
    if (page && (!*page || (*page)->more || (*page)->head.position >= wanted)) return *std::move(page);
    if (Steady::now() > deadline || stop.stop_requested() || site.state()->deleted)
      return refuse("unavailable", page ? "the feed of changes is behind the journal"
                                        : "the feed of changes is being built");
    hurry(site);
    std::this_thread::sleep_for(pause);
  }
}

}  // namespace headcount
