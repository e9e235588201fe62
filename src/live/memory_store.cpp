#include "live/memory_store.hpp"

#include <mutex>
#include <shared_mutex>

#include "live/known_people.hpp"
#include "live/sensor_counts.hpp"

namespace headcount {
namespace {

constexpr std::uint64_t kCheckpointFormat = 1;

class MemoryState final : public LiveState {
 public:
  MemoryState(const Standpoint& site, const Closing& opening)
      : zones_(site.rulebook), position_(site.position) {
    const Replay replay(site.rulebook, opening);
    people_.open(replay);
    sensors_.open(replay);
    advance_to(site.clock);
  }

  MemoryState(const Standpoint& site, std::string_view checkpoint) : zones_(site.rulebook) {
    ByteReader in(checked(checkpoint));
    in.expect_format(kCheckpointFormat);
    position_ = in.integer();
    const Instant clock = in.instant();
    people_.read(in);
    sensors_.read(in);
    advance_to(clock);
    for (Seen& seen : seen_) seen.active_at = kDawn;
    for (std::size_t left = in.length(); left > 0; --left) {
      const ZoneIndex zone = zones_.intern(in.text());
      note_activity(zone, in.instant());
    }
  }

  std::string checkpoint() const override {
    const std::shared_lock lock(mutex_);
    ByteWriter out;
    out.number(kCheckpointFormat);
    out.integer(position_);
    out.instant(clock_);
    people_.write(out);
    sensors_.write(out);
    out.number(seen_.size());
    for (ZoneIndex zone = 0; zone < seen_.size(); ++zone) {
      out.text(zones_.id(zone));
      out.instant(seen_[zone].active_at);
    }
    return with_checksum(out.take());
  }

  std::size_t size() const override {
    const std::shared_lock lock(mutex_);
    constexpr std::size_t kReadingsOfASensor = 400;
    return people_.ids().size() + sensors_.size() * kReadingsOfASensor;
  }

  Position position() const override {
    const std::shared_lock lock(mutex_);
    return position_;
  }

  bool apply(Advance advance, std::span<const Event> events, const Backlog& backlog) override {
    const std::unique_lock lock(mutex_);
    if (advance.from != position_) return false;
    advance_to(advance.clock, events, backlog);
    position_ = advance.to;
    return true;
  }

  void use(SharedRulebook rulebook) override {
    const std::unique_lock lock(mutex_);
    zones_.use(std::move(rulebook));
  }

  bool changes_by(Instant now) override {
    const std::unique_lock lock(mutex_);
    clock_ = std::max(clock_, now);
    return people_.changes_by(clock_) || sensors_.changes_by(clock_);
  }

  Instant quiet_until() const override {
    const std::shared_lock lock(mutex_);
    return std::min(people_.quiet_until(), sensors_.quiet_until());
  }

  Occupancy occupancy(std::string_view zone_id, Instant now) const override {
    const std::shared_lock lock(mutex_);
    std::optional<Instant> since;
    const auto listed = [&](ZoneIndex zone) {
      if (counts_.count(zone) > 0) return true;
      if (!since) since = zones_.rulebook().period_before(now).from;
      return zone < seen_.size() && seen_[zone].active_at >= *since;
    };
    Occupancy occupancy =
        occupancy_of(zone_id, std::max(now, clock_), zones_, zones_.today(), counts_, listed);

    occupancy.version = position_;
    occupancy.stale = sensors_.stale_from().has_value();
    return occupancy;
  }

  std::int64_t count(std::string_view zone_id) const override {
    const std::shared_lock lock(mutex_);
    const std::optional<ZoneIndex> zone = zones_.find(zone_id);
    return zone ? counts_.count(*zone) : 0;
  }

  std::vector<std::string> sessions_of(std::string_view person_id) const override {
    const std::shared_lock lock(mutex_);
    std::vector<std::string> sessions;
    const std::optional<PersonIndex> person = people_.ids().find(person_id);
    for (const Move& move : person ? people_.moves_of(*person) : std::span<const Move>{}) {
      if (move.holds && !move.session.none()) sessions.emplace_back(move.session.id());
    }
    return sessions;
  }

  PeoplePage people(const PeopleQuery& query) const override {
    // One search of everyone at a time: while they overlap, the writer never gets its turn.
    std::unique_lock turn(search_mutex_, std::defer_lock);
    if (query.person_id.empty()) turn.lock();
    const std::shared_lock lock(mutex_);
    return people_of(query, zones_, zones_.today(), people_.ids(),
                     [&](PersonIndex person) { return people_.moves_of(person); });
  }

  std::optional<Instant> sensors_stale_from() const override {
    const std::shared_lock lock(mutex_);
    return sensors_.stale_from();
  }

  std::string sensors() const override {
    const std::shared_lock lock(mutex_);
    ByteWriter out;
    sensors_.write(out);
    return out.take();
  }

  void set_sensors(std::string_view sensors) override {
    const std::unique_lock lock(mutex_);
    ByteReader in(sensors);
    sensors_.read(in);
    advance_to(clock_);
  }

  ZoneActivity activity() const override {
    const std::shared_lock lock(mutex_);
    ZoneActivity activity;
    const Instant since = zones_.rulebook().period_before(clock_).from;
    for (ZoneIndex zone = kSite + 1; zone < seen_.size(); ++zone) {
      const Instant active_at = seen_[zone].count > 0 ? clock_ : seen_[zone].active_at;
      if (active_at >= since) activity[zones_.id(zone)] = active_at;
    }
    return activity;
  }

  void set_activity(const ZoneActivity& activity) override {
    const std::unique_lock lock(mutex_);
    for (Seen& seen : seen_) seen.active_at = kDawn;
    for (const auto& [zone_id, time] : activity) note_activity(zones_.intern(zone_id), time);
  }

  void each_person(const std::function<void(std::string_view, std::string_view)>& visit) const override {
    const std::shared_lock lock(mutex_);
    for (PersonIndex person = 0; person < people_.ids().end(); ++person) {
      if (const std::string stays = stays_at(person); !stays.empty()) visit(people_.ids()[person], stays);
    }
  }

  std::map<std::string, std::int64_t> sensor_counts() const override {
    const std::shared_lock lock(mutex_);
    std::map<std::string, std::int64_t> counts;
    for (ZoneIndex zone = 0; zone < zones_.end(); ++zone) {
      if (counts_.sensor(zone) > 0) counts[zones_.id(zone)] = counts_.sensor(zone);
    }
    return counts;
  }

 private:
  /// What decides whether an undeclared zone is listed.
  struct Seen {
    std::int64_t count = 0;
    Instant active_at = kDawn;
  };

  void advance_to(Instant clock, std::span<const Event> events = {}, const Backlog& backlog = nullptr) {
    clock_ = std::max(clock_, clock);
    // People first: that can fail and be repeated, and a reading must be taken only once.
    people_.apply(events, clock_, backlog);
    sensors_.apply(events, clock_);
    for (const Event& event : events) {
      const auto* pass = std::get_if<Pass>(&event.what);
      const bool ran_out = pass && pass->expires_at && *pass->expires_at <= clock_;
      note_activity(zones_.intern(event.zone_id), ran_out ? *pass->expires_at : event.timestamp);
    }
    counts_.take_touched([&](ZoneIndex zone) {
      const std::int64_t count = counts_.count(zone);
      if (std::exchange(slot(seen_, zone).count, count) != count) note_activity(zone, clock_);
    });
  }

  void note_activity(ZoneIndex zone, Instant time) {
    Instant& active_at = slot(seen_, zone).active_at;
    active_at = std::max(active_at, time);
  }

  std::string stays_at(PersonIndex person) const {
    ByteWriter out;
    for (const Move& move : people_.moves_of(person)) {
      if (move.holds) write_move(out, move, zones_);
    }
    return out.take();
  }

  mutable std::mutex search_mutex_;
  mutable std::shared_mutex mutex_;
  Zones zones_;
  Counts counts_;
  KnownPeople people_{zones_, counts_};
  SensorCounts sensors_{zones_, counts_};
  std::vector<Seen> seen_;
  Position position_ = 0;
  Instant clock_ = kDawn;
};

}  // namespace

std::shared_ptr<LiveState> MemoryStore::create(const Standpoint& site, const Closing& opening) {
  return std::make_shared<MemoryState>(site, opening);
}

std::shared_ptr<LiveState> MemoryStore::restore(const Standpoint& site, std::string_view checkpoint) {
  return std::make_shared<MemoryState>(site, checkpoint);
}

}  // namespace headcount
