#include "ingest/writer.hpp"

#include <algorithm>
#include <future>

#include "ingest/writer_slot.hpp"
#include "sites/live_store.hpp"
#include "sites/peers.hpp"

namespace headcount {
namespace {

/// The longest that a request waits for others to share its commit.
constexpr std::chrono::microseconds kLongestGathering{700};
constexpr std::chrono::seconds kLongestWaitForLock{30};
constexpr const char* kBusyElsewhere = "another node is busy with the site";
/// A site's task that takes longer than this no longer holds up the others.
constexpr std::chrono::milliseconds kSlowTask{5};
constexpr std::size_t kWriterThreads = 8;
/// A record with so many events is published beside the next round.
constexpr std::size_t kLargeRecord = 1024;
/// In shared mode, a round of so many sites waits for PostgreSQL while the last round's sites wait for Redis.
constexpr std::size_t kManySites = 5;

WriteQueue::Overlap overlap_after(bool large_record, bool under_lock) {
  if (!under_lock) return {INT32_MAX - 1};
  // The site keeps its lock meanwhile, so other nodes must get their chance. And Redis takes much longer for
  // two small records than for one large.
  return {large_record ? 16 : 0, WriteQueue::kEventsPerCommit * 3 / 4};
}

}  // namespace

struct Writer::Round {
  std::vector<SiteQueue*> sites;
  WriteLocks locks;
  std::optional<StoreError> failure;  ///< Why no lock could be taken.
};

Writer::Writer(const Stores& stores, Sites& sites)
    : stores_(stores), sites_(sites), executor_("writer", kWriterThreads, kSlowTask) {
  for (const SiteHead& head : stores.journal.sites()) open_site(stores, sites, head);
  tick();
  wait_until_idle();
}

Writer::~Writer() { wait_until_idle(); }

void Writer::wait_until_idle() {
  MutexLock lock(mutex_);
  while (in_round_ || !queue_.is_idle()) lock.wait(released_);
}

Writer::Slot& Writer::slot_of(Site& site) {
  std::unique_ptr<Slot>& slot = slots_[&site];
  if (!slot) slot = std::make_unique<Slot>(appender_, sites_, site);
  return *slot;
}

void Writer::submit(Submission&& submission) {
  submission.take_fingerprints();
  MutexLock lock(mutex_);
  if (!queue_.push(slot_of(*submission.site), submission)) {
    lock.unlock();
    return submission.done(
        refuse("unavailable", "nothing was stored, because too many events are waiting to be written"));
  }
  schedule();
  if (!gathering_ || !queue_.has_gathered()) return;
  gathering_ = false;
  lock.unlock();
  gathered_.notify_one();
}

Result<Receipt> Writer::submit_and_wait(Submission submission) {
  const auto answer = std::make_shared<std::promise<Result<Receipt>>>();
  submission.done = [answer](Result<Receipt> receipt) { answer->set_value(std::move(receipt)); };
  std::future<Result<Receipt>> receipt = answer->get_future();
  submit(std::move(submission));
  return receipt.get();
}

void Writer::schedule() {
  if (in_round_ || (!queue_.has_work() && validated_.empty() && to_unlock_.empty())) return;
  in_round_ = true;
  executor_.post([this] { start_round(); });
}

bool Writer::may_overlap_publishing() {
  const MutexLock lock(mutex_);
  return appender_.takes_locks() && last_round_sites_ >= kManySites && queue_.has_work() &&
         queue_.has_gathered();
}

void Writer::start_round() {
  // The last round's replies go first.
  if (executor_.has_queue() && !may_overlap_publishing()) return executor_.post([this] { start_round(); });
  unlock_finished_sites();
  if (stores_.now() + std::chrono::seconds{1} < last_second_.load() || stores_.clock.stepped())
    follow_clock_if_set();

  const auto round = std::make_shared<Round>();
  MutexLock lock(mutex_);
  gathering_ = queue_.has_work() && validated_.empty() && !queue_.has_gathered();
  for (const Steady::time_point deadline = Steady::now() + kLongestGathering; gathering_;)
    gathering_ &= lock.wait_until(gathered_, deadline);
  if (queue_.has_work()) round->sites = queue_.start_round();
  lock.unlock();

  if (appender_.takes_locks() && !round->sites.empty()) lock_sites(*round);
  for (SiteQueue* site : round->sites)
    executor_.post([this, site, round] { validate(static_cast<Slot&>(*site), *round); });
  executor_.post([this] { append(); }, appender_.takes_locks() && round->sites.size() >= kManySites);
}

void Writer::lock_sites(Round& round) {
  // A site whose last record is still being published has kept its lock.
  const auto locked = std::ranges::partition(
      round.sites, [](SiteQueue* site) { return !static_cast<Slot*>(site)->lock_epoch; });
  const std::span unlocked(round.sites.begin(), locked.begin());
  if (unlocked.empty()) return;
  const Steady::time_point now = Steady::now();
  const std::size_t waited = site_to_wait_for(round.sites, now).value_or(SIZE_MAX);
  if (waited < unlocked.size()) {
    std::swap(unlocked.front(), unlocked[waited]);
    unlocked.front()->waited_at = now;
  }
  std::vector<SiteKey> keys;
  keys.reserve(unlocked.size());
  for (SiteQueue* site : unlocked) {
    Slot& slot = static_cast<Slot&>(*site);
    keys.push_back(slot.writer.site().key());
    // From before the journal is asked, so that an earlier head there means that it has gone back.
    slot.known = slot.writer.site().state();
  }
  try {
    round.locks = appender_.lock(keys, waited < unlocked.size());
  } catch (const std::runtime_error& error) {
    round.failure.emplace(error.what());
    return;
  }
  std::erase_if(round.sites, [&](SiteQueue* site) {
    Slot& slot = static_cast<Slot&>(*site);
    if (slot.lock_epoch) return false;
    slot.refused_since = slot.refused_since.value_or(now);
    if (std::ranges::count(round.locks.refused, slot.writer.site().key()) == 0) {
      slot.lock_epoch = round.locks.connection_epoch;
    } else if (now - *slot.refused_since < kLongestWaitForLock) {
      release(slot);
      return true;
    }
    slot.refused_since.reset();
    return false;
  });
}

void Writer::validate(Slot& slot, const Round& round) {
  SiteWriter& writer = slot.writer;
  MutexLock lock(mutex_);
  std::vector<Submission> submissions = queue_.take_share(slot, round.sites.size());
  const bool published = slot.unpublished == 0;
  slot.ticking = published && std::exchange(slot.tick_due, false);
  const bool probe = slot.ticking && std::exchange(slot.probe_due, false);
  const bool trim = std::exchange(slot.trim_due, false);
  lock.unlock();
  if (trim) writer.trim();

  try {
    if (appender_.takes_locks()) {
      if (!slot.lock_epoch) throw round.failure.value_or(StoreError(kBusyElsewhere));
      if (slot.known) writer.follow(round.locks, *std::exchange(slot.known, nullptr));
    } else if (published && writer.site().state()->behind) {
      stores_.live.catch_up(stores_, writer.site(), writer.head(), false);
    }
  } catch (const std::runtime_error& error) {
    for (const Submission& submission : submissions) submission.done(unavailable(error));
    // A stay is over at its deadline, whether or not that can be written down.
    if (slot.ticking) writer.expire_unrecorded();
    return release(slot);
  }
  if (writer.site().state()->deleted) {
    redirect(std::move(submissions));
    return release(slot);
  }

  auto unstaged = submissions.begin();
  while (unstaged != submissions.end() && writer.stage(*unstaged, published)) ++unstaged;
  slot.batch = writer.take_batch(slot.ticking, probe);
  lock.lock();
  queue_.put_back(slot, {unstaged, submissions.end()});
  if (slot.batch.record) {
    validated_.push_back(&slot);
    return schedule();
  }
  lock.unlock();
  slot.batch.submissions.empty() ? release(slot) : start_publishing(slot, std::move(slot.batch));
}

void Writer::append() {
  MutexLock lock(mutex_);
  const std::vector<Slot*> slots = std::exchange(validated_, {});
  last_round_sites_ = slots.size();
  lock.unlock();

  std::vector<Record> records;
  records.reserve(slots.size());
  for (Slot* slot : slots) records.push_back(*std::move(slot->batch.record));
  std::exception_ptr failure;
  try {
    if (!records.empty()) appender_.append(records);
  } catch (const StoreError&) {
    failure = std::current_exception();
  }
  for (std::size_t at = 0; at < slots.size(); ++at) {
    Slot& slot = *slots[at];
    slot.batch.record = std::move(records[at]);
    if (!failure) {
      start_publishing(slot, std::move(slot.batch));
      continue;
    }
    executor_.post([this, &slot, failure] {
      try {
        std::rethrow_exception(failure);
      } catch (const StoreError& error) {
        slot.writer.failed(std::move(slot.batch), error);
      }
      if (slot.ticking) slot.writer.expire_unrecorded();
      release(slot);
    });
  }

  lock.lock();
  in_round_ = false;
  schedule();
  if (!in_round_) released_.notify_all();
}

void Writer::start_publishing(Slot& slot, SiteBatch batch) {
  const bool large = batch.record && batch.record->events().size() >= kLargeRecord;
  std::unique_ptr<Publication> publication = slot.writer.appended(std::move(batch));
  const MutexLock lock(mutex_);
  slot.clock = slot.writer.clock();
  slot.publications.push_back(std::move(publication));
  if (slot.publications.size() == 1) executor_.post([this, &slot] { publish(slot); }, large);
  queue_.release_to_publish(slot, overlap_after(large, appender_.takes_locks()));
  schedule();
}

void Writer::publish(Slot& slot) {
  MutexLock lock(mutex_);
  Publication& publication = *slot.publications.front();
  lock.unlock();
  // Its request to Redis is under way while the other sites send theirs.
  if (!publication.step()) return executor_.post([this, &slot] { publish(slot); });

  const Instant due = due_time(slot.writer.site());
  lock.lock();
  // It is freed outside the lock, since it holds all the record's events.
  std::unique_ptr<Publication> done = std::move(slot.publications.front());
  slot.publications.pop_front();
  if (!slot.publications.empty()) executor_.post([this, &slot] { publish(slot); }, true);
  if (stores_.peers && done->record())
    to_announce_.emplace_back(done->record()->site, done->record()->position);
  next_tick_ = std::min(next_tick_, due);
  queue_.published(slot);
  note_finished(slot);
  lock.unlock();
}

void Writer::release(Slot& slot) {
  const Instant due = due_time(slot.writer.site());
  const MutexLock lock(mutex_);
  slot.clock = slot.writer.clock();
  next_tick_ = std::min(next_tick_, due);
  queue_.release(slot);
  note_finished(slot);
}

void Writer::note_finished(Slot& slot) {
  if (!slot.owned && slot.unpublished == 0 && slot.lock_epoch)
    to_unlock_[*std::exchange(slot.lock_epoch, std::nullopt)].push_back(slot.writer.site().key());
  schedule();
  if (slot.waiting_tasks > 0 || !in_round_) released_.notify_all();
}

void Writer::unlock_finished_sites() {
  if (!appender_.takes_locks()) return;
  MutexLock lock(mutex_);
  const auto by_epoch = std::exchange(to_unlock_, {});
  const auto news = std::exchange(to_announce_, {});
  lock.unlock();
  for (const auto& [epoch, sites] : by_epoch) stores_.journal.unlock(sites, epoch);
  if (!news.empty()) stores_.peers->announce(news);
}

void Writer::redirect(std::vector<Submission> submissions) {
  for (Submission& submission : submissions) {
    try {
      // Another node may have made the site again.
      submission.site = stores_.peers ? find_in_journal(submission.site->id()) : nullptr;
    } catch (const std::runtime_error& error) {
      submission.done(unavailable(error));
      continue;
    }
    submission.site ? submit(std::move(submission))
                    : submission.done(refuse("not_found", "the site has been deleted"));
  }
}

std::shared_ptr<Site> Writer::find_in_journal(const std::string& id) {
  for (const SiteHead& head : stores_.journal.heads({&id, 1})) {
    const std::optional<SiteHead> site = head.id == id ? stores_.journal.site(head.key) : std::nullopt;
    if (site) return open_site(stores_, sites_, *site);
  }
  return nullptr;
}

bool Writer::create_site(const std::string& id, const SiteSettings& settings) {
  appender_.require_agreed_clock();
  SiteHead head;
  try {
    head = stores_.journal.create_site(id, settings, stores_.now());
  } catch (const SiteTaken&) {
    if (!find_in_journal(id)) throw;
    return false;
  }
  const std::shared_ptr<Site> site = open_site(stores_, sites_, head);
  if (!stores_.peers) return true;
  run(*site, [&](SiteWriter& locked) {
    // Another node may have been there first.
    const Site::SharedState state = site->state();
    if (locked.head().position != head.position || state->unreachable()) return;
    if (try_live(*site, [&] { state->live->replace(head, create_in_memory(head, {})); }))
      move_site_on(stores_, *site, head, std::nullopt);
  });
  stores_.peers->announce(std::array{std::pair(head.key, head.position)});
  return true;
}

DeviceCounts Writer::take_device_counts() {
  DeviceCounts counts;
  const MutexLock lock(mutex_);
  for (const auto& [site, slot] : slots_) slot->writer.devices().take(site->key(), counts);
  return counts;
}

Writer::Task::Task(Writer& writer, Site& site, bool urgent) : writer_(writer) {
  MutexLock lock(writer.mutex_);
  slot_ = &writer.slot_of(site);
  ++slot_->waiting_tasks;
  while (!WriteQueue::may_start_task(*slot_, urgent)) lock.wait(writer.released_);
  --slot_->waiting_tasks;
  writer.queue_.start_task(*slot_);
  lock.unlock();
  try {
    for (const Steady::time_point deadline = Steady::now() + kLongestWaitForLock;
         writer.appender_.takes_locks() && !slot_->lock_epoch;) {
      if (Steady::now() > deadline) throw StoreError(kBusyElsewhere);
      const Site::SharedState known = site.state();
      const WriteLocks locks = writer.appender_.lock(std::array{site.key()}, true);
      if (locks.refused.empty()) {
        slot_->lock_epoch = locks.connection_epoch;
        slot_->writer.follow(locks, *known);
      } else {
        // The other sites need the connection too.
        std::this_thread::sleep_for(kSlowTask * 4);
      }
    }
    if (site.state()->deleted) throw StoreError("the site has been deleted");
    if (!writer.appender_.takes_locks() && site.state()->behind)
      writer.stores_.live.catch_up(writer.stores_, site, slot_->writer.head(), false);
    began_at_ = site.state()->head.position;
  } catch (...) {
    began_at_ = site.state()->head.position;
    end();
    throw;
  }
}

SiteWriter& Writer::Task::writer() const { return slot_->writer; }

void Writer::Task::end() {
  Site& site = slot_->writer.site();
  if (slot_->lock_epoch)
    writer_.stores_.journal.unlock(std::array{site.key()}, *std::exchange(slot_->lock_epoch, std::nullopt));
  const Site::SharedState state = site.state();
  if (writer_.stores_.peers && (state->deleted || state->head.position != began_at_))
    writer_.stores_.peers->announce(
        std::array{std::pair(site.key(), state->deleted ? INT64_MAX : state->head.position)});
  const Instant due = writer_.due_time(site);
  const MutexLock lock(writer_.mutex_);
  slot_->clock = slot_->writer.clock();
  writer_.next_tick_ = std::min(writer_.next_tick_, due);
  writer_.queue_.end_task(*slot_);
  writer_.note_finished(*slot_);
}

}  // namespace headcount
