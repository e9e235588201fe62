// How a Replay's state becomes a Snapshot, and back. Each half is its format's version followed by
// entries, one for each person inside or zone with a sensor, each with its length in front; then a checksum.

#include "counting/snapshot.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "counting/pseudonym.hpp"
#include "counting/replay.hpp"

namespace headcount {
namespace {

constexpr std::uint64_t kFormat = 1;

class HalfWriter {
 public:
  /// Room that is reserved takes no memory until it is written, but growing would copy everything.
  explicit HalfWriter(std::size_t entries = 0) {
    half_.reserve(entries * 96);
    half_.number(kFormat);
  }

  void add(const auto& write) {
    entry_.clear();
    write(entry_);
    const XXH128_hash_t hash = XXH3_128bits(entry_.bytes().data(), entry_.bytes().size());
    low_ += hash.low64;
    high_ += hash.high64;
    half_.text(entry_.bytes());
  }

  std::string digest() const { return fmt::format("{:016x}{:016x}", high_, low_); }
  std::string take() { return with_checksum(half_.take()); }

 private:
  ByteWriter half_;
  ByteWriter entry_;
  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

void read_half(std::string_view half, const auto& read) {
  if (half.empty()) return;
  ByteReader in(checked(half));
  in.expect_format(kFormat);
  while (!in.done()) {
    ByteReader entry(in.text());
    read(entry);
  }
}

}  // namespace

void each_person_inside(const Snapshot& snapshot, Zones& zones,
                        const std::function<void(std::string_view id, std::span<const Move> stays)>& visit) {
  std::vector<Move> stays;
  read_half(snapshot.people, [&](ByteReader& in) {
    const std::string_view id = in.text();
    stays.resize(in.length());
    for (Move& stay : stays) stay = read_move(in, zones);
    visit(id, stays);
  });
}

Snapshot Replay::snapshot() const {
  auto occupied = static_cast<std::int64_t>(inside_.size());
  HalfWriter people(inside_.size());
  for (const PersonIndex person : inside_) {
    people.add([&](ByteWriter& out) {
      out.text(person_ids_[person]);
      const PersonTable::Stays stays = stays_of(person);
      out.number(stays.size());
      for (const Move& stay : stays) write_move(out, stay, zones_);
      // Zones' numbers depend on the order of events, so they must not decide the order here.
      PersonTable::Visits visits = visits_of(person);
      std::ranges::sort(visits, {}, [&](const OpenVisit& visit) -> auto& { return zones_.id(visit.zone); });
      out.number(visits.size());
      for (const OpenVisit& visit : visits) {
        out.text(zones_.id(visit.zone));
        out.duration(time_ - visit.since);
      }
      // The rest is left out for most people, whose stays say it.
      const Instant seen = people_.seen_at(person);
      if (seen == std::ranges::max(stays, {}, &Move::time).time &&
          std::ranges::none_of(visits, &OpenVisit::unseen))
        return;
      out.duration(time_ - seen);
      for (const OpenVisit& visit : visits) out.flag(visit.unseen);
    });
  }
  HalfWriter sensors;
  for (ZoneIndex zone = 0; zone < sensors_.size(); ++zone) {
    if (sensors_[zone].blank()) continue;
    if (sensors_[zone].active()) ++occupied;
    sensors.add([&](ByteWriter& out) {
      out.text(zones_.id(zone));
      sensors_[zone].write(out);
    });
  }
  return {time_, people.take(), sensors.take(), occupied, people.digest() + sensors.digest()};
}

void Replay::open(const Snapshot& opening) {
  if (!opening.people.empty()) person_ids_.reserve(2 * opening.occupied);
  read_half(opening.people, [&](ByteReader& in) {
    const PersonIndex index = intern_person(in.text());
    PersonTable::Person& person = people_.edit(index);
    person.seen = kMinTime;
    for (std::size_t left = in.length(); left > 0; --left) {
      const Move& stay = person.stays.emplace_back(read_move(in, zones_));
      person.seen = std::max(person.seen, stay.time);
      deadlines_.schedule(index, stay.deadline);
      slot(arrivals_, stay.zone).push_back(index);
    }
    for (std::size_t left = in.length(); left > 0; --left) {
      person.visits.push_back({zones_.intern(in.text()), false, time_ - in.duration()});
      counts_.add_identified(*layout_, person.visits.back().zone, 1);
    }
    if (!in.done()) {
      person.seen = time_ - in.duration();
      for (OpenVisit& visit : person.visits) visit.unseen = in.flag();
    }
    std::ranges::sort(person.visits, {}, &OpenVisit::zone);
    people_.place_inside(index) = static_cast<std::uint32_t>(inside_.size());
    inside_.push_back(index);
  });
  read_half(opening.sensors, [&](ByteReader& in) {
    const ZoneIndex zone = zones_.intern(in.text());
    slot(sensors_, zone) = Sensor::read(in, time_ - kMoment, zone, zones_);
    show_sensor(zone, time_ - kMoment);
  });
  counts_.take_touched([](ZoneIndex) {});
}

bool Pseudonym::rename(Snapshot& snapshot) const {
  if (snapshot.people.find(person_id_) == std::string::npos) return false;
  Zones zones(rulebook_);
  HalfWriter people;
  bool found = false;
  read_half(snapshot.people, [&](ByteReader& in) {
    people.add([&](ByteWriter& out) {
      const std::string_view id = in.text();
      out.text(id == person_id_ ? alias_ : id);
      if (id == person_id_) {
        found = true;
        std::vector<Move> stays(in.length());
        for (Move& stay : stays) {
          stay = read_move(in, zones);
          stay.session = Session(disguise(stay.session.id()));
        }
        std::ranges::stable_sort(stays, {}, &Move::session);
        out.number(stays.size());
        for (const Move& stay : stays) write_move(out, stay, zones);
      }
      out.raw(in.rest());
    });
  });
  if (!found) return false;
  snapshot.digest.replace(0, people.digest().size(), people.digest());
  snapshot.people = people.take();
  return true;
}

}  // namespace headcount
