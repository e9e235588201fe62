#pragma once

// The rules for known people: the order of their moves, which stays a move ends, and where their stays
// put them. Both the replay in event time and the live count are built from these.

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <compare>
#include <memory>
#include <span>
#include <string>

#include "counting/bytes.hpp"
#include "counting/event.hpp"
#include "counting/zones.hpp"

namespace headcount {

/// A session's id, in the space of one pointer since most passes have none.
class Session {
 public:
  Session() = default;
  explicit Session(std::string_view id)
      : id_(id.empty() ? nullptr : std::make_unique<const std::string>(id)) {}
  Session(const Session& other) : Session(other.id()) {}
  Session(Session&&) noexcept = default;
  Session& operator=(const Session& other) { return *this = Session(other); }
  Session& operator=(Session&&) noexcept = default;
  ~Session() = default;

  bool none() const { return !id_; }
  std::string_view id() const { return id_ ? std::string_view{*id_} : std::string_view{}; }
  bool operator==(const Session& other) const { return id() == other.id(); }
  auto operator<=>(const Session& other) const { return id() <=> other.id(); }

 private:
  std::unique_ptr<const std::string> id_;
};

/// In the order that they apply within one instant and seq.
enum class Action : std::uint8_t { roll_call, in, out };

/// What a pass, or a roll call that lists them, does to one person. While it `holds`, it is their stay.
struct Move {
  Instant time;
  std::int64_t seq = 0;
  Instant deadline;
  Session session;
  ZoneIndex zone = kSite;
  Action action = Action::in;
  bool holds = false;
};

/// The move of a pass or a roll call.
Move move_of(const Event& event, ZoneIndex zone, Zones& zones);
inline Move move_of(const Event& event, Zones& zones) {
  return move_of(event, zones.intern(event.zone_id), zones);
}

// A move's time is written as its distance from `base`, which is shortest if that is the move before.

void write_all_but_zone(ByteWriter& out, const Move& move, Instant base);
void read_all_but_zone(ByteReader& in, Move& move, Instant base);

void write_move(ByteWriter& out, const Move& move, const Zones& zones, Instant base = {});
Move read_move(ByteReader& in, Zones& zones, Instant base = {});

std::strong_ordering order_within_instant(const Move& one, const Move& other, Zones& zones);

inline std::strong_ordering order(const Move& one, const Move& other, Zones& zones) {
  return one.time != other.time ? one.time <=> other.time : order_within_instant(one, other, zones);
}

/// Whether a person's move ends an earlier stay of theirs. `layout` is the one at the move's time.
inline bool ends(const Move& move, const Move& stay, const Layout& layout) {
  const bool same_chain = move.session == stay.session;
  if (move.action == Action::out) {
    return (same_chain || move.session.none()) && layout.within(stay.zone, move.zone);
  }
  if (move.action == Action::roll_call && layout.within(stay.zone, move.zone)) return true;
  return same_chain && !layout.within(layout[move.zone].parent, stay.zone);
}

// The functions below take one person's moves, sorted by session and within a session by order.

/// The zones that someone is within, the site included, in ascending order.
using Places = absl::InlinedVector<ZoneIndex, 6>;
Places places_of(std::span<const Move> moves, const Layout& layout);

/// Calls `left` with each zone that is only in `before`, and `entered` with each that is only in `after`.
void compare_places(const Places& before, const Places& after, const auto& left, const auto& entered) {
  for (const ZoneIndex zone : before) {
    if (!std::ranges::binary_search(after, zone)) left(zone);
  }
  for (const ZoneIndex zone : after) {
    if (!std::ranges::binary_search(before, zone)) entered(zone);
  }
}

/// The latest stay that puts someone within `zone`, or null.
const Move* latest_stay(std::span<const Move> moves, ZoneIndex zone, const Layout& layout,
                        const Zones& zones);

}  // namespace headcount
