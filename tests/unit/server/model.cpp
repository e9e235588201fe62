#include "server/model.hpp"

#include <algorithm>
#include <cmath>

#include "counting/hindsight_maker.hpp"

namespace headcount {

using namespace std::chrono_literals;

const SiteSettings& ModelSite::settings_at(Instant time) const {
  return std::prev(settings.upper_bound(time))->second;
}

bool ModelSite::starts_period(Instant time) const {
  const Duration of_day = time - std::chrono::floor<std::chrono::days>(time);
  return settings.contains(time) || std::ranges::count(settings_at(time).periods, of_day) > 0;
}

// The tests' periods all start on the hour.
Instant ModelSite::period_start(Instant time) const {
  Instant hour = std::chrono::floor<std::chrono::hours>(time);
  while (!starts_period(hour)) hour -= 1h;
  return hour;
}

Instant ModelSite::period_end(Instant time) const {
  Instant hour = std::chrono::floor<std::chrono::hours>(time) + 1h;
  while (!starts_period(hour)) hour += 1h;
  return hour;
}

namespace {

const ZoneSettings& own_settings(const SiteSettings& site, const std::string& zone) {
  static const ZoneSettings none;
  if (const auto declared = site.zones.find(zone); declared != site.zones.end()) return declared->second;
  for (std::size_t length = zone.size() + 1; !zone.empty() && !site.zone_rules.empty() && length-- > 0;) {
    if (const auto rule = site.zone_rules.find(zone.substr(0, length) + "*"); rule != site.zone_rules.end())
      return rule->second;
  }
  return none;
}

}  // namespace

std::vector<std::string> Model::path_up(const std::string& zone, Instant time) const {
  std::vector<std::string> path{zone};
  while (!path.back().empty()) path.push_back(own_settings(site_.settings_at(time), path.back()).parent_id);
  return path;
}

bool Model::within(const std::string& zone, const std::string& outer, Instant time) const {
  return std::ranges::count(path_up(zone, time), outer) > 0;
}

std::set<std::string> Model::zones_of(const Chains& chains, Instant time) const {
  std::set<std::string> zones;
  for (const auto& [session, stays] : chains) {
    if (stays.empty()) continue;
    for (const std::string& zone : path_up(stays.back().zone, time)) zones.insert(zone);
  }
  return zones;
}

template <class T>
T Model::inherited(const std::string& zone, Instant time, std::optional<T> ZoneSettings::* own,
                   T SiteSettings::* site) const {
  const SiteSettings& settings = site_.settings_at(time);
  for (const std::string& id : path_up(zone, time)) {
    if (const std::optional<T>& value = own_settings(settings, id).*own) return *value;
  }
  return settings.*site;
}

Duration Model::ttl(const std::string& zone, Instant time) const {
  const Duration stay = inherited(zone, time, &ZoneSettings::max_stay, &SiteSettings::max_stay);
  return std::chrono::round<Duration>(stay * site_.settings_at(time).safety_factor);
}

Instant Model::deadline_of(const Event& event) const {
  const auto* pass = std::get_if<Pass>(&event.what);
  if (pass && pass->expires_at) return *pass->expires_at;
  const Instant time = event.timestamp;
  const bool carries = inherited(event.zone_id, time, &ZoneSettings::carry_over, &SiteSettings::carry_over);
  return std::min(time + ttl(event.zone_id, time), carries ? kNever : site_.period_end(time));
}

std::string Model::person_of(const Event& event) const {
  const Pass& pass = std::get<Pass>(event.what);
  for (const Member& member : site_.roster) {
    for (const Card& card : member.cards) {
      if (pass.by_card && card.card_id == pass.id && card.held.contains(event.timestamp))
        return member.person_id;
    }
  }
  return pass.id;
}

Model::Model(const ModelSite& site, Instant clock) : site_(site), clock_(clock) {
  moments_[kMinTime] = {};
  for (const auto& [from, settings] : site.settings) {
    for (const auto& [id, zone] : settings.zones) zones_.insert(id);
  }
  for (const Event& event : site.events) {
    zones_.insert(event.zone_id);
    instants_.insert(event.timestamp);
  }
  if (instants_.empty()) return;
  prepare_estimates();
  for (Instant start = site.period_end(*instants_.begin()); start <= clock; start = site.period_end(start))
    instants_.insert(start);
  // Deadlines are added on the way.
  for (const Instant time : instants_) run_instant(time, time <= clock);
}

void Model::prepare_estimates() {
  Rulebook rulebook(site_.settings.at(kMinTime));
  for (const auto& [from, settings] : site_.settings) {
    rulebook = rulebook.with_settings(settings, from);
    for (const std::string& zone : zones_) {
      if (inherited(zone, from, &ZoneSettings::reset, &SiteSettings::reset) == Reset::automatic)
        estimated_[zone];
    }
  }
  product_zones_.emplace(std::make_shared<const Rulebook>(rulebook));
  HindsightMaker maker(product_zones_->shared_rulebook(), kMinTime, "", clock_);
  for (const Event& event : site_.events) {
    if (event.from_sensor()) maker.replay().add(event);
  }
  maker.replay().run_until(clock_ + 5min + 1us);
  hindsight_ = std::move(maker).finish(true);
}

void Model::run_instant(Instant time, bool due) {
  for (const auto& [person, chains] : people_) {
    end_stays(person, [&](const std::string&, const Stay& stay) { return due && stay.deadline == time; });
    note_changes(person, time, Fact::Kind::expiry);
    if (site_.settings.contains(time)) note_changes(person, time, std::nullopt);
  }
  ended_now_.clear();
  for (auto& [zone, count] : sensor_) {
    const bool resets = site_.starts_period(time) && inherited(zone, time, &ZoneSettings::reset,
                                                               &SiteSettings::reset) == Reset::each_period;
    if (due && (resets || silent_at_[zone] == time)) count = 0;
  }

  std::vector<Event> moves;
  std::map<std::string, std::vector<Event>> readings;
  for (const Event& event : site_.events) {
    if (event.timestamp == time) (event.from_sensor() ? readings[event.zone_id] : moves).push_back(event);
  }
  std::ranges::sort(moves, {}, [&](const Event& event) {
    const auto* pass = std::get_if<Pass>(&event.what);
    const int kind = !pass ? 0 : pass->direction == Direction::in ? 1 : 2;
    return std::tuple(event.seq, kind, path_up(event.zone_id, time).size(), event.zone_id, deadline_of(event),
                      pass ? pass->session_id : "",
                      pass ? std::vector<std::string>{} : std::get<RollCall>(event.what).present);
  });
  for (std::size_t order = 0; order < moves.size(); ++order) apply_people(moves[order], order);
  for (const auto& [zone, events] : readings) apply_sensors(zone, events);

  Moment& moment = moments_[time];
  for (auto& [zone, sensor] : estimated_) {
    const ZoneIndex index = product_zones_->intern(zone);
    sensor.advance(std::min(time, clock_), index, *product_zones_);
    std::vector<Reading> own;
    for (const Event& event : readings[zone]) own.push_back(reading_of(event));
    if (!own.empty()) sensor.apply(own, index, *product_zones_);
    if (sensor.next_change() <= clock_) instants_.insert(sensor.next_change());
    Estimate estimate = sensor.estimate();
    if (const auto timeline = hindsight_->zones().find(zone); timeline != hindsight_->zones().end()) {
      if (const Instant next = timeline->second.revise(estimate, time); next < kNever) instants_.insert(next);
    }
    sensor_[zone] = estimate.heads.count;
    moment.estimates[zone] = estimate;
    for (const std::string& above : path_up(zone, time)) {
      moment.traffic[above].usual += estimate.traffic.usual;
      moment.traffic[above].lost += estimate.traffic.lost;
    }
  }
  moment.people = people_;
  count_of("", time, moment);
}

bool Model::end_stays(const std::string& person,
                      const std::function<bool(const std::string&, const Stay&)>& over) {
  std::size_t ended = 0;
  for (auto& chain : people_[person]) {
    ended += std::erase_if(chain.second, [&](const Stay& stay) {
      if (over(chain.first, stay)) ended_now_[person].push_back(stay.zone);
      return over(chain.first, stay);
    });
  }
  return ended > 0;
}

/// Without `leaving` it is the zone tree that changed, which is no entry and no exit.
void Model::note_changes(const std::string& person, Instant time, std::optional<Fact::Kind> leaving) {
  // Deadlines come before the change of the tree.
  const std::set<std::string> now =
      zones_of(people_[person], leaving == Fact::Kind::expiry ? time - 1us : time);
  std::erase_if(inside_since_[person], [&](const auto& visit) {
    if (!now.contains(visit.first) && leaving)
      facts_.push_back({*leaving, time, visit.first, person, (time - visit.second).count(),
                        unseen_.contains({person, visit.first})});
    if (!now.contains(visit.first)) unseen_.erase({person, visit.first});
    return !now.contains(visit.first);
  });
  for (const std::string& zone : now) {
    if (inside_since_[person].emplace(zone, time).second && leaving == Fact::Kind::exit)
      facts_.push_back({Fact::Kind::entry, time, zone, person});
  }
}

void Model::check_unseen(const std::string& person, Instant time) {
  const auto max_stay = [&](const std::string& zone) {
    return inherited(zone, time, &ZoneSettings::max_stay, &SiteSettings::max_stay);
  };
  for (const auto& [zone, since] : inside_since_[person]) {
    bool unseen = time - last_seen_[person] > max_stay(zone);
    for (const auto& [session, stays] : people_[person]) {
      for (const Stay& stay : stays) {
        const bool own_deadline =
            stay.deadline != deadline_of({.zone_id = stay.zone, .timestamp = stay.time});
        if (within(stay.zone, zone, time) &&
            (own_deadline || time - last_seen_[person] <= max_stay(stay.zone)))
          unseen = false;
      }
    }
    if (unseen) unseen_.emplace(person, zone);
  }
}

void Model::apply_people(const Event& event, std::size_t order) {
  const Instant time = event.timestamp;
  const std::string& zone = event.zone_id;
  const auto enter = [&](const std::string& person, const std::string& session) {
    end_stays(person, [&](const std::string& chain, const Stay& stay) {
      return chain == session && (stay.zone == zone || !within(zone, stay.zone, time));
    });
    people_[person][session].push_back({zone, time, deadline_of(event), order});
    instants_.insert(deadline_of(event));
    for (const std::string& above : path_up(zone, time))
      facts_.push_back({Fact::Kind::seen, time, above, person});
  };

  const auto see = [&](const std::string& person) {
    check_unseen(person, time);
    last_seen_[person] = time;
  };
  if (std::holds_alternative<Pass>(event.what)) see(person_of(event));

  if (const auto* call = std::get_if<RollCall>(&event.what)) {
    std::ranges::for_each(call->present, see);
    for (const auto& [person, chains] : people_) {
      const auto is_called = [&](const auto& chain) {
        return std::ranges::any_of(chain.second,
                                   [&](const Stay& stay) { return within(stay.zone, zone, time); });
      };
      if (std::ranges::any_of(chains, is_called)) check_unseen(person, time);
      end_stays(person, [&](const std::string&, const Stay& stay) { return within(stay.zone, zone, time); });
    }
    for (const std::string& person : call->present) enter(person, "");
  } else if (const Pass& pass = std::get<Pass>(event.what); pass.direction == Direction::in) {
    enter(person_of(event), pass.session_id);
  } else {
    end_stays(person_of(event), [&](const std::string& chain, const Stay& stay) {
      return (pass.session_id.empty() || chain == pass.session_id) && within(stay.zone, zone, time);
    });
    if (std::ranges::none_of(ended_now_[person_of(event)],
                             [&](const std::string& ended) { return within(ended, zone, time); })) {
      facts_.push_back({Fact::Kind::unmatched, time, zone, "", 1});
      facts_.push_back({Fact::Kind::unmatched, time, "", "", 1});
    }
  }
  for (const auto& [person, chains] : people_) note_changes(person, time, Fact::Kind::exit);
}

std::int64_t Model::step(const Event& event, bool inwards, std::int64_t reading) {
  const auto [entry, first] = totals_.try_emplace({event.zone_id, event.device_id, inwards}, Total{reading});
  Total& total = entry->second;
  if (first || reading == total.last) return 0;
  std::int64_t step = 0;
  if (total.fall && reading >= total.fall->first && event.timestamp <= total.fall->second + 10min) {
    step = reading - total.fall->first;
  } else if (reading > total.last) {
    step = reading - total.last;
  } else if (static_cast<double>(total.last - reading) > static_cast<double>(total.last) / 10) {
    step = reading;
  }
  total.fall.reset();
  if (reading < total.last && total.last >= 100) total.fall = {total.last, event.timestamp};
  total.last = reading;
  if (step <= 10'000) return step;
  facts_.push_back({Fact::Kind::flagged, event.timestamp, event.zone_id, "", 1});
  facts_.push_back({Fact::Kind::flagged, event.timestamp, "", "", 1});
  return 0;
}

void Model::apply_sensors(const std::string& zone, const std::vector<Event>& events) {
  const Instant time = events.front().timestamp;
  std::set<std::pair<std::int64_t, std::int64_t>> counts;
  std::multimap<std::tuple<bool, std::int64_t, std::int64_t>, const Event*> totals;
  std::int64_t in = 0;
  std::int64_t out = 0;
  for (const Event& event : events) {
    if (const auto* count = std::get_if<Count>(&event.what)) counts.emplace(event.seq, count->count);
    if (const auto* crossed = std::get_if<Crossings>(&event.what)) {
      in += crossed->in;
      out += crossed->out;
    }
    if (const auto* total = std::get_if<Totals>(&event.what)) {
      if (total->in) totals.emplace(std::tuple(true, event.seq, *total->in), &event);
      if (total->out) totals.emplace(std::tuple(false, event.seq, *total->out), &event);
    }
  }
  for (const auto& [key, event] : totals)
    (std::get<0>(key) ? in : out) += step(*event, std::get<0>(key), std::get<2>(key));

  if (!counts.empty()) sensor_[zone] = counts.rbegin()->second;
  sensor_[zone] = std::max<std::int64_t>(0, sensor_[zone] + in - out);
  if (!counts.empty() || in > 0) instants_.insert(silent_at_[zone] = time + ttl(zone, time));
  for (const std::string& at : {zone, std::string()}) {
    facts_.push_back({Fact::Kind::crossed_in, time, at, "", in});
    facts_.push_back({Fact::Kind::crossed_out, time, at, "", out});
    if (path_up(zone, time).size() > 2) break;
  }
}

/// Returns count - identified.
std::int64_t Model::count_of(const std::string& zone, Instant time, Moment& moment) const {
  const std::int64_t identified =
      std::ranges::count_if(inside_since_, [&](const auto& person) { return person.second.contains(zone); });
  const std::int64_t sensor = sensor_.contains(zone) ? sensor_.at(zone) : 0;
  std::int64_t count = identified;
  for (const std::string& child : zones_) {
    if (path_up(child, time)[1] == zone) count += count_of(child, time, moment);
  }
  count = own_settings(site_.settings_at(time), zone).count_from == CountFrom::sensors
              ? sensor
              : std::max(sensor, count);
  if (count != 0) moment.counts[zone] = count;
  return count - identified;
}

const Model::Moment& Model::moment_at(Instant time) const {
  return std::prev(moments_.upper_bound(time))->second;
}

std::vector<Presence> Model::people_at(Instant time, const std::string& zone) const {
  std::vector<Presence> people;
  for (const auto& [person, chains] : moment_at(time).people) {
    std::map<std::pair<Instant, std::size_t>, std::string> holding;
    for (const auto& [session, stays] : chains) {
      if (!stays.empty() && within(stays.back().zone, zone, time))
        holding[{stays.back().time, stays.back().order}] = stays.back().zone;
    }
    if (!holding.empty()) people.push_back({person, holding.rbegin()->second, holding.rbegin()->first.first});
  }
  return people;
}

std::int64_t Model::sum(Fact::Kind kind, const std::string& zone, Window window) const {
  std::int64_t total = 0;
  for (const Fact& fact : facts_) {
    if (fact.kind == kind && fact.zone == zone && window.contains(fact.time))
      total += fact.person.empty() ? fact.amount : 1;
  }
  return total;
}

std::int64_t Model::footfall(const std::string& zone, Window window) const {
  std::int64_t came = sum(Fact::Kind::entry, zone, window);
  const std::int64_t sensed = sum(Fact::Kind::crossed_in, zone, window);
  if (!zone.empty() && sensed > 0) return std::max(sensed, came);
  for (const std::string& child : zones_) {
    if (path_up(child, window.to - 1us)[1] == zone)
      came += footfall(child, window) - sum(Fact::Kind::entry, child, window);
  }
  return came;
}

Figures Model::figures(const std::string& zone, Window window) const {
  using enum Fact::Kind;
  Figures figures{sum(entry, zone, window),     sum(exit, zone, window),       sum(expiry, zone, window),
                  sum(unmatched, zone, window), sum(crossed_in, zone, window), sum(crossed_out, zone, window),
                  sum(flagged, zone, window),   footfall(zone, window)};
  std::set<std::string> been;
  std::set<std::string> came;
  std::vector<std::int64_t> seconds;
  for (const Fact& fact : facts_) {
    if (fact.zone != zone || !window.contains(fact.time)) continue;
    if (fact.kind == seen) came.insert(fact.person);
    if (fact.kind == exit && fact.amount == 0) been.insert(fact.person);
    if (fact.kind == exit && !fact.unseen)
      seconds.push_back(std::llrint(static_cast<double>(fact.amount) / 1e6));
  }
  for (Instant time = window.from; time < window.to;) {
    const auto next = moments_.upper_bound(time);
    const Instant until = next == moments_.end() ? window.to : std::min(window.to, next->first);
    const Moment& moment = moment_at(time);
    const std::int64_t count = moment.counts.contains(zone) ? moment.counts.at(zone) : 0;
    if (count > figures.peak) std::tie(figures.peak, figures.peak_at) = std::pair(count, time);
    figures.area += count * (until - time).count();

    const Traffic traffic = moment.traffic.contains(zone) ? moment.traffic.at(zone) : Traffic{};
    figures.usual_traffic += traffic.usual * (until - time).count();
    figures.lost_traffic += traffic.lost * (until - time).count();
    std::int64_t identified = 0;
    for (const auto& [person, chains] : moment.people) {
      if (!zones_of(chains, time).contains(zone)) continue;
      been.insert(person);
      ++identified;
    }
    const Use use = use_of(count, identified,
                           moment.estimates.contains(zone) ? moment.estimates.at(zone) : Estimate{}, traffic);
    if (use == Use::in_use) *figures.in_use += until - time;
    if (use == Use::unknown) {
      figures.unknown_use += until - time;
      figures.unknown_area += count * (until - time).count();
    }
    time = until;
  }
  figures.unique = std::ssize(been);
  figures.seen = std::ssize(came);

  std::ranges::sort(seconds);
  figures.dwell.visits = std::ssize(seconds);
  for (const std::int64_t length : seconds) figures.dwell.total += length;
  if (!seconds.empty()) {
    figures.dwell.twice_median = seconds[(seconds.size() - 1) / 2] + seconds[seconds.size() / 2];
    std::size_t enough = 1;
    while (enough * 10 < seconds.size() * 9) ++enough;
    figures.dwell.p90 = seconds[enough - 1];
  }
  return figures;
}

}  // namespace headcount
