#include "counting/stays.hpp"

#include <ranges>
#include <tuple>

namespace headcount {
namespace {

// A move's bytes open with its action, and below that a bit for each thing that is so.
constexpr unsigned kHolds = 1;
constexpr unsigned kWholeMinutes = 2;  ///< From its time to its deadline.
constexpr unsigned kUnusual = 4;       ///< It has a seq or a session.
constexpr unsigned kActionShift = 3;

auto rank(const Move& move, std::uint32_t depth, const Zones& zones) {
  return std::tuple(move.time, move.seq, move.action, depth, std::string_view{zones.id(move.zone)},
                    move.deadline, move.session.id());
}

/// In the tree of the move's own time, for a reader that may not make that Layout.
std::uint32_t depth_of(const Move& move, const Zones& zones) {
  const SiteSettings& settings = *zones.rulebook().epoch_at(move.time).settings;
  std::uint32_t depth = 0;
  for (std::string_view id = zones.id(move.zone); !id.empty(); id = settings.parent_of(id)) ++depth;
  return std::max(depth, 1U);
}

/// Calls `visit` with the stay that each chain is in: its last, which under one layout is its deepest.
void each_chain(std::span<const Move> moves, const auto& visit) {
  const Move* found = nullptr;
  for (const Move& move : std::views::reverse(moves)) {
    if (!move.holds || (found && found->session == move.session)) continue;
    found = &move;
    visit(*found);
  }
}

}  // namespace

Move move_of(const Event& event, ZoneIndex zone, Zones& zones) {
  Move move{.time = event.timestamp, .seq = event.seq, .zone = zone};
  const auto* pass = std::get_if<Pass>(&event.what);
  move.action = !pass ? Action::roll_call : pass->direction == Direction::in ? Action::in : Action::out;
  if (pass) move.session = Session(pass->session_id);
  move.holds = move.action != Action::out;
  if (!move.holds) {
    move.deadline = move.time;
  } else {
    move.deadline = pass && pass->expires_at ? *pass->expires_at : zones.deadline(move.zone, move.time);
  }
  return move;
}

void write_all_but_zone(ByteWriter& out, const Move& move, Instant base) {
  const Duration stay = move.deadline - move.time;
  const auto minutes = std::chrono::duration_cast<std::chrono::minutes>(stay);
  const bool unusual = move.seq != 0 || !move.session.none();
  out.number(static_cast<unsigned>(move.action) << kActionShift | (move.holds ? kHolds : 0) |
             (minutes == stay ? kWholeMinutes : 0) | (unusual ? kUnusual : 0));
  out.duration(move.time - base);
  out.integer(minutes == stay ? minutes.count() : stay.count());
  if (!unusual) return;
  out.integer(move.seq);
  out.text(move.session.id());
}

void read_all_but_zone(ByteReader& in, Move& move, Instant base) {
  const std::size_t head = in.below(3U << kActionShift);
  move.action = static_cast<Action>(head >> kActionShift);
  move.holds = head & kHolds;
  move.time = base + in.duration();
  move.deadline = move.time + (head & kWholeMinutes ? std::chrono::minutes{in.integer()} : in.duration());
  if (!(head & kUnusual)) return;
  move.seq = in.integer();
  move.session = Session(in.text());
}

void write_move(ByteWriter& out, const Move& move, const Zones& zones, Instant base) {
  out.text(zones.id(move.zone));
  write_all_but_zone(out, move, base);
}

Move read_move(ByteReader& in, Zones& zones, Instant base) {
  Move move{.zone = zones.intern(in.text())};
  read_all_but_zone(in, move, base);
  return move;
}

std::strong_ordering order_within_instant(const Move& one, const Move& other, Zones& zones) {
  const Layout& layout = zones.at(one.time);
  return rank(one, layout[one.zone].depth, zones) <=> rank(other, layout[other.zone].depth, zones);
}

Places places_of(std::span<const Move> moves, const Layout& layout) {
  Places places;
  each_chain(moves, [&](const Move& stay) {
    for (ZoneIndex zone = stay.zone;; zone = layout[zone].parent) {
      auto* at = std::ranges::lower_bound(places, zone);
      if (at != places.end() && *at == zone) return;
      places.insert(at, zone);
      if (zone == kSite) return;
    }
  });
  return places;
}

const Move* latest_stay(std::span<const Move> moves, ZoneIndex zone, const Layout& layout,
                        const Zones& zones) {
  const Move* latest = nullptr;
  each_chain(moves, [&](const Move& stay) {
    if (!layout.within(stay.zone, zone)) return;
    if (!latest || rank(stay, depth_of(stay, zones), zones) > rank(*latest, depth_of(*latest, zones), zones))
      latest = &stay;
  });
  return latest;
}

}  // namespace headcount
