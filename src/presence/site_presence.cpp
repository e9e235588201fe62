// The steps, and heartbeats. The calls for sockets are in site_sockets.cpp.

#include "presence/site_presence.hpp"

#include <numeric>

#include "formats/ids.hpp"
#include "sites/peers.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

/// After Redis has failed, the nodes get this long to tell it what they heard meanwhile.
constexpr auto kCatchingUp = 3s;
/// Ending a lease is the leader's work. Other nodes do it when it is this late.
constexpr auto kLeadersHeadStart = 500ms;
/// Between two sweeps of the heartbeats in Redis, unless there is an erasure.
constexpr auto kSweepPause = 1min;

}  // namespace

SitePresence::SitePresence(Writer& writer, std::shared_ptr<Site> site, const NodeWatch& nodes,
                           std::function<void()> wants_step)
    : writer_(writer),
      stores_(writer.stores()),
      site_(std::move(site)),
      nodes_(nodes),
      wants_step_(std::move(wants_step)),
      seats_(nodes.own()),
      lost_at_(nodes.last_before_start()),
      shared_at_(nodes.last_alive()) {
  if (stores_.peers) shared_.emplace(stores_.peers->client(), site_->key());
  ++site_->watchers();
}

SitePresence::~SitePresence() {
  site_->stop_waiting(this);
  --site_->watchers();
}

bool SitePresence::in_use() const { return views_ > 0 || wanted_until_.load() > stores_.now(); }

bool SitePresence::has_leases() const {
  {
    const MutexLock lock(sockets_mutex_);
    if (!seats_.empty()) return true;
  }
  const MutexLock lock(beats_mutex_);
  return !beats_.empty();
}

bool SitePresence::try_shared(const std::function<void(const SharedLeases&)>& call) {
  if (!shared_) return false;
  try {
    if (site_->state()->unreachable()) throw StoreError("Redis is unreachable");
    call(*shared_);
    return true;
  } catch (const StoreError&) {
    shared_failed_ = Steady::now();
    unshared_ = true;
    return false;
  }
}

void SitePresence::follow() {
  const MutexLock lock(follow_mutex_);
  const SiteHead head = site_->state()->head;
  for (bool reached = false; !reached;) {
    reached = tracker_.follow(head) != JournalTracker::Progress::partial;
    pass_on_changes();
  }
  followed_ = head.position;
}

void SitePresence::pass_on_changes() {
  if (changes_.empty() && counts_.empty() && lease_changes_.empty()) return;
  const Instant now = stores_.now();
  std::vector<LeaseChange> lapsed, of_others, of_sockets;
  {
    const MutexLock lock(beats_mutex_);
    for (LeaseChange& change : std::exchange(lease_changes_, {})) {
      const bool began = change.kind == LeaseChange::Kind::began;
      if (change.lease.kind == Lease::Kind::socket) {
        if (shared_ && began && change.lease.node() != nodes_.own()) of_others.push_back(change);
        of_sockets.push_back(std::move(change));
        continue;
      }
      beats_.note(change, now);
      if (shared_ && !began && stores_.leads()) lapsed.push_back(std::move(change));
    }
  }
  std::vector<std::string> data;
  if (!lapsed.empty()) try_shared([&](const SharedLeases& shared) { shared.forget(lapsed); });
  if (!of_others.empty()) try_shared([&](const SharedLeases& shared) { data = shared.data_of(of_others); });
  data.resize(of_others.size() + 1);

  MutexLock lock(sockets_mutex_);
  // A large import must not hold up a network thread. A usual step's changes show together.
  std::size_t done = 0;
  constexpr std::size_t kAtOnce = 10'000;
  auto next_data = data.begin();
  for (const LeaseChange& change : of_sockets) {
    const bool began = change.kind == LeaseChange::Kind::began;
    seats_.note(change, shared_ && began && change.lease.node() != nodes_.own() ? *next_data++ : data.back(),
                now);
    if (began) rooms_.note_member(change.zone_id, change.person_id);
    if (++done % kAtOnce == 0) lock.let_others_in();
  }
  for (const PresenceChange& change : std::exchange(changes_, {})) {
    rooms_.note(change);
    if (++done % kAtOnce == 0) lock.let_others_in();
  }
  for (const auto& [zone_id, count] : std::exchange(counts_, {})) rooms_.note_count(zone_id, count);
  lock.unlock();
  wake_sockets();
}

void SitePresence::wake_sockets() {
  MutexLock lock(sockets_mutex_);
  std::vector<std::function<void()>> wakes;
  for (Participant* socket : rooms_.take_concerned(Steady::now())) {
    if (socket->wake) wakes.push_back(std::exchange(socket->wake, nullptr));
  }
  lock.unlock();
  for (const std::function<void()>& wake : wakes) wake();
}

void SitePresence::step(bool closing) {
  const Site::SharedState seen = site_->state();
  follow();
  wake_sockets();
  const Instant now = stores_.now();
  keep_shared(now);
  MutexLock lock(sockets_mutex_);
  drop_erased();
  SocketLeases::Decisions decided =
      seats_.decide(now, [&](NodeId node) { return nodes_.down_since(node); }, closing);
  lock.unlock();
  if (!decided.data.empty())
    try_shared([&](const SharedLeases& shared) { shared.put_data(nodes_.own(), decided.data); });
  add_lapses(decided.passes, now);
  if (!decided.passes.empty()) {
    store(std::move(decided.passes));
    // There may be more than one step takes.
    wants_step_();
  }
  if (views_ > 0) site_->wait_for_change(this, seen, wants_step_);
}

void SitePresence::keep_shared(Instant now) {
  if (!shared_ || Steady::now() < next_keeping_) return;
  next_keeping_ = Steady::now() + 500ms;
  try_shared([&](const SharedLeases& shared) {
    const Instant lost_at = shared.keep_heartbeats(shared_at_);
    const bool lost = unshared_.exchange(false) || lost_at != lost_at_.load();
    lost_at_ = lost_at;
    shared_at_ = now;
    if (lost) {
      MutexLock lock(beats_mutex_);
      const std::vector<Heartbeats::Beat> beats = beats_.all_heard();
      lock.unlock();
      shared.hear(beats);
    }
    sweep(shared, now);
    if (views_ == 0 || (shared.keep_data(nodes_.own()) && !lost)) return;
    MutexLock lock(sockets_mutex_);
    const auto data = seats_.own_data();
    lock.unlock();
    shared.put_data(nodes_.own(), data);
  });
}

/// The leader deletes a heartbeat when its lease ends. That is missed while there is no leader or no Redis.
void SitePresence::sweep(const SharedLeases& shared, Instant now) {
  const SiteHead head = site_->state()->head;
  const bool starts = sweep_cursor_ == SharedLeases::kStart;
  if (starts && head.rewritten == swept_under_ && Steady::now() < next_sweep_) return;
  const Erasures& erasures = head.rulebook->erasures();
  const auto is_erased = [&](const Heartbeats::Beat& beat) {
    const Tombstone* tombstone = beat.heard < erasures.watched_until()
                                     ? erasures.find(Hashed::person, beat.person_id, beat.heard)
                                     : nullptr;
    return tombstone != nullptr && tombstone->covered.contains(beat.heard);
  };
  std::string cursor = sweep_cursor_;
  std::vector<LeaseChange> left_over;
  for (const Heartbeats::Beat& beat : shared.scan(cursor)) {
    if (is_erased(beat) || (beat.heard + kSweepPause < now && !holds(beat)))
      left_over.push_back({.lease = beat.lease, .zone_id = beat.zone_id, .person_id = beat.person_id});
  }
  shared.forget(left_over);
  sweep_cursor_ = cursor;
  if (starts) swept_under_ = head.rewritten;
  next_sweep_ = Steady::now() + kSweepPause;
}

bool SitePresence::holds(const Heartbeats::Beat& beat) const {
  const MutexLock lock(beats_mutex_);
  return beats_.holds(beat);
}

void SitePresence::add_lapses(std::vector<Event>& passes, Instant now) {
  const Instant limit = stores_.leads() ? now : now - kLeadersHeadStart;
  MutexLock lock(beats_mutex_);
  std::ranges::move(beats_.take_returns(), std::back_inserter(passes));
  // No lease lapses while the other nodes' heartbeats cannot be known.
  if (shared_ && Steady::now() < shared_failed_.load() + kCatchingUp) return;
  const std::vector<Heartbeats::Beat> due = beats_.take_due(limit);
  lock.unlock();
  std::vector<std::optional<Instant>> elsewhere(due.size());
  const bool known =
      due.empty() || !shared_ || try_shared([&](const SharedLeases& shared) {
        elsewhere = shared.heard(due);
        if (std::ranges::all_of(elsewhere, &std::optional<Instant>::has_value)) return;
        // Redis may have been flushed a moment ago.
        if (const Instant lost_at = shared.keep_heartbeats(shared_at_); lost_at_.exchange(lost_at) != lost_at)
          unshared_ = true;
      });
  lock.lock();
  for (std::size_t at = 0; at < due.size(); ++at) {
    const Heartbeats::Beat& beat = due[at];
    const Instant deadline = std::max(beat.heard, elsewhere[at].value_or(lost_at_.load())) + beat.lease.ttl();
    const bool lapsed = known && deadline <= limit;
    if (lapsed) passes.push_back(beat.lease.pass(beat.zone_id, beat.person_id, Direction::out, deadline));
    beats_.put_off(beat, deadline > limit ? deadline : now + 1s);
  }
}

void SitePresence::store(std::vector<Event> passes) {
  while (!passes.empty()) {
    Submission submission{.site = site_,
                          .events = passes,
                          .receipt = {.trace_id = new_trace_id()},
                          .hears_devices = false,
                          .lists_rejections = false};
    submission.indexes.resize(passes.size());
    std::iota(submission.indexes.begin(), submission.indexes.end(), 0);
    const SharedText trace_id(submission.receipt.trace_id);
    for (Event& event : submission.events) event.trace_id = trace_id;
    const Result<Receipt> receipt = writer_.submit_and_wait(std::move(submission));
    if (!receipt) throw StoreError(receipt.error().message);
    follow();
    for (const Rejection& rejection : receipt->rejected)
      refuse_sockets(passes[rejection.index], rejection.problem);
    if (receipt->accepted == std::ssize(passes)) return;

    // A back-dated `out` may be older than retention allows, or a copy of one that was voided. It then counts
    // now.
    const MutexLock lock(follow_mutex_);
    ChangeTracker& tracker = tracker_.changes();
    std::erase_if(passes, [&](const Event& event) {
      const Pass& pass = std::get<Pass>(event.what);
      return event.stamped ||
             !tracker.holds(pass.id, event.zone_id, Lease::of_session(pass.session_id).value_or(Lease{}));
    });
    for (Event& event : passes) event.stamped = true;
  }
}

SitePresence::Renewal SitePresence::renew(const std::string& zone_id, std::span<const std::string> ids,
                                          std::chrono::milliseconds ttl) {
  // So that a heartbeat after an acknowledged `out` is an arrival, and one after an arrival is not.
  try {
    if (followed_ != site_->state()->head.position) follow();
  } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch): the heartbeat is kept, and a later step puts
                                 // that right.
  }
  const Lease lease = Lease::of_heartbeats(ttl);
  const Instant now = stores_.now();
  Renewal renewal;
  {
    const MutexLock lock(beats_mutex_);
    renewal.sources = beats_.renew(zone_id, ids, lease, now, renewal.passes);
    wanted_until_ = std::max(wanted_until_.load(), now + ttl);
  }
  renewal.shared =
      !shared_ || try_shared([&](const SharedLeases& shared) { shared.hear(zone_id, ids, lease, now); });
  return renewal;
}

Instant SitePresence::heard(const std::string& zone_id, const std::string& person_id, Lease lease) const {
  const MutexLock lock(beats_mutex_);
  return beats_.heard(zone_id, person_id, lease);
}

}  // namespace headcount
