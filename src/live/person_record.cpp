// The bytes are the id, and then each move. They are never stored, so zones go by their numbers.

#include "live/person_record.hpp"

namespace headcount {
namespace {

// A move opens with its zone, and below that its action and a bit for each thing that is so.
constexpr unsigned kActionMask = 3;
constexpr unsigned kHolds = 1U << 2;
constexpr unsigned kWholeSeconds = 1U << 3;  ///< From its time to its deadline.
constexpr unsigned kUnusual = 1U << 4;       ///< It has a seq or a session.
constexpr unsigned kZoneShift = 5;

ByteWriter& scratch_writer() {
  thread_local ByteWriter out;
  out.clear();
  return out;
}

}  // namespace

PersonRecord::PersonRecord(std::string_view id) {
  ByteWriter& out = scratch_writer();
  out.text(id);
  set(out.bytes());
}

PersonRecord::~PersonRecord() {
  if (spilled()) delete[] spill().bytes;
}

void PersonRecord::set(std::string_view packed) {
  const PersonRecord old = std::move(*this);
  if (packed.size() < room_.size()) {
    packed.copy(room_.data(), packed.size());
    room_.back() = static_cast<char>(packed.size());
    return;
  }
  const Spill spill{new char[packed.size()], packed.size()};
  packed.copy(spill.bytes, spill.size);
  std::memcpy(room_.data(), &spill, sizeof spill);
  room_.back() = kSpilled;
}

Whereabouts PersonRecord::load() const {
  Whereabouts whereabouts;
  if (bytes().empty()) return whereabouts;
  ByteReader in(bytes());
  in.text();
  for (Instant time; !in.done();) {
    const std::uint64_t head = in.number();
    Move& move = whereabouts.append();
    move.zone = static_cast<ZoneIndex>(head >> kZoneShift);
    move.action = static_cast<Action>(head & kActionMask);
    move.holds = head & kHolds;
    move.time = time += in.duration();
    move.deadline = time + (head & kWholeSeconds ? std::chrono::seconds{in.integer()} : in.duration());
    if (!(head & kUnusual)) continue;
    move.seq = in.integer();
    move.session = Session(in.text());
  }
  return whereabouts;
}

void PersonRecord::store(const Whereabouts& whereabouts) {
  ByteWriter& out = scratch_writer();
  out.text(id());
  Instant time;
  for (const Move& move : whereabouts.moves()) {
    const Duration stay = move.deadline - move.time;
    const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(stay);
    const bool unusual = move.seq != 0 || !move.session.none();
    out.number(std::uint64_t{move.zone} << kZoneShift | static_cast<unsigned>(move.action) |
               (move.holds ? kHolds : 0) | (seconds == stay ? kWholeSeconds : 0) | (unusual ? kUnusual : 0));
    out.duration(move.time - std::exchange(time, move.time));
    out.integer(seconds == stay ? seconds.count() : stay.count());
    if (!unusual) continue;
    out.integer(move.seq);
    out.text(move.session.id());
  }
  set(out.bytes());
}

}  // namespace headcount
