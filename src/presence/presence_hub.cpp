#include "presence/presence_hub.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "formats/ids.hpp"
#include "sites/peers.hpp"

namespace headcount {

using namespace std::chrono_literals;

PresenceHub::PresenceHub(Writer& writer, Sites& sites)
    : writer_(writer), stores_(writer.stores()), sites_(sites) {
  const std::set<SiteKey> leased = stores_.leases.sites();
  for (const std::shared_ptr<Site>& site : sites_.all()) {
    if (leased.contains(site->key())) queue(entry_of(*site));
  }
  pool_.drain();
}

PresenceHub::~PresenceHub() {
  {
    const WriterLock lock(gate_->mutex);
    gate_->open = false;
  }
  pool_.drain();
  for (const std::shared_ptr<Entry>& entry : entries()) step(*entry, true);
  try {
    pulse();
  } catch (const StoreError& error) {
    log::warn(fmt::format("the time of the stop is not stored: {}", error.what()));
  }
}

void PresenceHub::schedule_on(Scheduler& scheduler) {
  scheduler.every(100ms, "leases", [this](const auto&) {
    for (const std::shared_ptr<Entry>& entry : entries()) queue(entry);
  });
  scheduler.every(NodeWatch::kPulse, "node_pulse", [this](const auto&) { pulse(); });
  scheduler.every(1s, "leased_sites", [this](const auto&) { review_sites(); });
}

std::shared_ptr<PresenceHub::Entry> PresenceHub::entry_of(Site& site) {
  const MutexLock lock(mutex_);
  std::shared_ptr<Entry>& entry = entries_[site.key()];
  if (!entry) {
    entry = std::make_shared<Entry>();
    const auto wants_step = [this, gate = gate_, weak = std::weak_ptr(entry)] {
      const ReaderLock passing(gate->mutex);
      if (const std::shared_ptr<Entry> own = gate->open ? weak.lock() : nullptr) queue(own);
    };
    entry->presence = std::make_shared<SitePresence>(writer_, site.shared_from_this(), nodes_, wants_step);
  }
  entry->last_used = Steady::now();
  return entry;
}

std::shared_ptr<SitePresence> PresenceHub::of(Site& site) { return entry_of(site)->presence; }

std::vector<std::shared_ptr<PresenceHub::Entry>> PresenceHub::entries() const {
  std::vector<std::shared_ptr<Entry>> all;
  const MutexLock lock(mutex_);
  all.reserve(entries_.size());
  for (const auto& [key, entry] : entries_) all.push_back(entry);
  return all;
}

void PresenceHub::review_sites() {
  std::set<SiteKey> leased = stores_.leases.sites();
  for (const std::shared_ptr<Site>& site : sites_.all()) {
    if (!leased.contains(site->key())) continue;
    // A void can bring back a lease of this node, which no other node would end.
    const Position rewritten = site->state()->head.rewritten;
    const bool recounted =
        std::exchange(rewritten_.try_emplace(site->key(), rewritten).first->second, rewritten) != rewritten;
    if (recounted || stores_.leads()) entry_of(*site);
  }
  const std::vector<std::shared_ptr<Entry>> all = entries();  // Those that go are freed outside the lock.
  for (const std::shared_ptr<Entry>& entry : all) {
    if (entry->presence.use_count() > 1 || entry->presence->in_use()) entry->last_used = Steady::now();
  }
  const MutexLock lock(mutex_);
  leased_ = std::move(leased);
  std::erase_if(entries_, [](const auto& item) {
    return item.second->presence->site().state()->deleted ||
           Steady::now() - item.second->last_used.load() > 1min;
  });
}

void PresenceHub::pulse() {
  const auto has_leases = [](const std::shared_ptr<Entry>& entry) { return entry->presence->has_leases(); };
  if (std::ranges::any_of(entries(), has_leases)) nodes_.pulse();
}

void PresenceHub::queue(const std::shared_ptr<Entry>& entry) {
  if (entry->queued.exchange(true)) return;
  const bool taken = pool_.offer({std::to_string(entry->presence->site().key())}, [entry] {
    entry->queued = false;
    if (entry->backoff.may_try()) step(*entry, false);
  });
  if (!taken) entry->queued = false;
}

void PresenceHub::step(Entry& entry, bool closing) {
  const Site& site = entry.presence->site();
  try {
    if (!site.state()->deleted) entry.presence->step(closing);
    entry.backoff.succeed();
  } catch (const std::exception& error) {
    if (!entry.backoff.failing() && !site.state()->deleted)
      log::warn(fmt::format("site={} cannot store who has come online or gone: {}", in_quotes(site.id()),
                            error.what()));
    entry.backoff.fail();
  }
}

void PresenceHub::update_last_seen(Site& site, std::span<Presence> people) {
  std::shared_ptr<SitePresence> presence;
  {
    const MutexLock lock(mutex_);
    if (const auto entry = entries_.find(site.key()); entry != entries_.end())
      presence = entry->second->presence;
    if (people.empty() || (!presence && !leased_.contains(site.key()))) return;
  }
  std::vector<std::string> ids;
  for (const Presence& person : people) ids.push_back(person.person_id);
  const auto note = [&](std::string_view person_id, Instant time) {
    Instant& last_seen = std::ranges::lower_bound(people, person_id, {}, &Presence::person_id)->last_seen;
    last_seen = std::max(last_seen, time);
  };
  try {
    std::vector<Heartbeats::Beat> beats;
    site.state()->live->each_person(ids, [&](std::string_view id, std::span<const Move> moves,
                                             const Zones& zones) {
      for (const Move& move : moves) {
        const std::optional<Lease> lease = move.holds ? Lease::of_session(move.session.id()) : std::nullopt;
        if (lease && lease->kind == Lease::Kind::heartbeat)
          beats.push_back({zones.id(move.zone), std::string(id), *lease});
        if (lease && lease->kind == Lease::Kind::socket) note(id, stores_.now());
      }
    });
    std::vector<std::optional<Instant>> elsewhere(beats.size());
    if (stores_.peers) elsewhere = SharedLeases(stores_.peers->client(), site.key()).heard(beats);
    for (std::size_t at = 0; at < beats.size(); ++at) {
      const Heartbeats::Beat& beat = beats[at];
      const Instant here = presence ? presence->heard(beat.zone_id, beat.person_id, beat.lease) : kMinTime;
      const Instant heard = std::max(here, elsewhere[at].value_or(kMinTime));
      // A lease whose heartbeats were lost still held at the time of the loss. Redis may have lost them just
      // now.
      const Instant lost_at = std::max(presence ? presence->lost_at() : kMinTime,
                                       stores_.peers ? stores_.now() - beat.lease.ttl() : kMinTime);
      note(beat.person_id, heard == kMinTime ? lost_at : heard);
    }
  } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch): the time of arrival is then the last that is
                                 // known.
  }
}

}  // namespace headcount
