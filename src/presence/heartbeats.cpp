#include "presence/heartbeats.hpp"

#include <array>

#include "counting/prefetch.hpp"

namespace headcount {
namespace {

/// How many ids of a request have their cache misses overlap.
constexpr std::size_t kPrefetched = 64;

/// A key is the lease's ttl, the zone, and then the person.
std::string key_before_person(std::string_view zone_id, Lease lease) {
  ByteWriter out;
  out.integer(lease.number);
  out.text(zone_id);
  return out.take();
}

}  // namespace

Names::Index Heartbeats::add(const std::string& key, const std::string& zone_id, Lease lease) {
  const std::size_t before = keys_.size();
  const Names::Index index = keys_.intern(key);
  if (keys_.size() == before) return index;
  slot(states_, index) = {};
  ++ttls_[zone_id][lease.ttl()];
  return index;
}

void Heartbeats::remove(Names::Index index) {
  const Beat beat = beat_at(index);
  const auto zone = ttls_.find(beat.zone_id);
  if (--zone->second[beat.lease.ttl()] == 0) zone->second.erase(beat.lease.ttl());
  if (zone->second.empty()) ttls_.erase(zone);
  keys_.erase(index);
  if (!empty()) return;
  // Gives the memory back.
  keys_ = {};
  states_ = std::vector<State>();
  timers_ = {};
}

Heartbeats::Beat Heartbeats::beat_at(Names::Index index) const {
  ByteReader in(keys_[index]);
  const Lease lease{Lease::Kind::heartbeat, in.integer()};
  const std::string_view zone_id = in.text();
  return {std::string(zone_id), std::string(in.rest()), lease,
          std::max(states_[index].heard, states_[index].since)};
}

void Heartbeats::each_other(const std::string& zone_id, const std::string& person_id, Lease lease,
                            const auto& visit) const {
  for (const auto& [ttl, leases] : ttls_.at(zone_id)) {
    const Lease other = Lease::of_heartbeats(ttl);
    const auto index =
        other == lease ? std::nullopt : keys_.find(key_before_person(zone_id, other) + person_id);
    if (index && states_[*index].held()) visit(other);
  }
}

void Heartbeats::prefetch_leases(std::string& key, std::size_t prefix,
                                 std::span<const std::string> ids) const {
  std::array<Names::Hash, kPrefetched> hashes{};
  std::array<std::optional<Names::Index>, kPrefetched> guesses;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    key.resize(prefix);
    hashes[at] = keys_.prefetch_entry(key += ids[at]);
  }
  for (std::size_t at = 0; at < ids.size(); ++at) guesses[at] = keys_.prefetch_name(hashes[at]);
  for (const std::optional<Names::Index>& guess : guesses) {
    if (!guess) continue;
    prefetch_bytes(keys_[*guess]);
    prefetch(states_[*guess]);
    timers_.prefetch_for(*guess);
  }
}

std::vector<std::size_t> Heartbeats::renew(const std::string& zone_id, std::span<const std::string> ids,
                                           Lease lease, Instant now, std::vector<Event>& passes) {
  std::vector<std::size_t> sources;
  std::string key = key_before_person(zone_id, lease);
  const std::size_t prefix = key.size();
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (at % kPrefetched == 0)
      prefetch_leases(key, prefix, ids.subspan(at, std::min(kPrefetched, ids.size() - at)));
    key.resize(prefix);
    const Names::Index index = add(key += ids[at], zone_id, lease);
    State& state = states_[index];
    const bool repeated = std::exchange(state.heard, now) == now;
    timers_.schedule(index, now + lease.ttl());
    if (state.held() || repeated) continue;
    passes.push_back(lease.pass(zone_id, ids[at], Direction::in));
    // The latest ttl wins.
    each_other(zone_id, ids[at], lease,
               [&](Lease other) { passes.push_back(other.pass(zone_id, ids[at], Direction::out)); });
    sources.resize(passes.size(), at);
  }
  return sources;
}

void Heartbeats::note(const LeaseChange& change, Instant now) {
  const Lease lease = change.lease;
  const Names::Index index =
      add(key_before_person(change.zone_id, lease) + change.person_id, change.zone_id, lease);
  State& state = states_[index];
  // The clock may have been set back.
  state.heard = std::min(state.heard, now);
  if (change.kind == LeaseChange::Kind::began) {
    state.since = change.time;
    return timers_.schedule(index, std::max(state.heard, state.since) + lease.ttl());
  }
  state.since = kMinTime;
  // A heartbeat can cross with the `out`: it came to another node, or just before the `out` was stored.
  bool returns =
      state.heard + lease.ttl() > now &&
      (change.kind == LeaseChange::Kind::lapsed ? state.heard + lease.ttl() : state.heard) > change.time;
  each_other(change.zone_id, change.person_id, lease, [&](Lease) { returns = false; });
  if (!returns) return remove(index);
  returns_.push_back(lease.pass(change.zone_id, change.person_id, Direction::in));
}

std::vector<Heartbeats::Beat> Heartbeats::take_due(Instant now) {
  constexpr std::size_t kMost = 10'000;
  std::vector<Beat> due;
  while (due.size() < kMost) {
    const std::optional<Names::Index> index = timers_.take(now);
    if (!index) break;
    if (keys_[*index].empty()) continue;
    const State& state = states_[*index];
    const Instant deadline =
        std::max(state.heard, state.since) + std::chrono::milliseconds{ByteReader(keys_[*index]).integer()};
    if (deadline > now) {
      timers_.schedule(*index, deadline);
    } else if (state.held()) {
      due.push_back(beat_at(*index));
    } else {
      remove(*index);
    }
  }
  return due;
}

void Heartbeats::put_off(const Beat& beat, Instant until) {
  if (const auto index = keys_.find(key_before_person(beat.zone_id, beat.lease) + beat.person_id))
    timers_.schedule(*index, until);
}

Instant Heartbeats::heard(const std::string& zone_id, const std::string& person_id, Lease lease) const {
  const auto index = keys_.find(key_before_person(zone_id, lease) + person_id);
  return index ? states_[*index].heard : kMinTime;
}

bool Heartbeats::holds(const Beat& beat) const {
  const auto index = keys_.find(key_before_person(beat.zone_id, beat.lease) + beat.person_id);
  return index && states_[*index].held();
}

std::vector<Heartbeats::Beat> Heartbeats::all_heard() const {
  std::vector<Beat> beats;
  for (Names::Index index = 0; index < keys_.end(); ++index) {
    if (!keys_[index].empty() && states_[index].heard > kMinTime) beats.push_back(beat_at(index));
  }
  return beats;
}

}  // namespace headcount
