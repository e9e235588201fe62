#include "counting/stays.hpp"

#include <ranges>
#include <tuple>

namespace headcount {
namespace {

auto rank(const Move& move, std::uint32_t depth, const Zones& zones) {
  return std::tuple(move.time, move.seq, move.action, depth, std::string_view{zones.id(move.zone)},
                    move.deadline, move.session.id());
}

/// In the tree of the move's own time, for a reader that may not make that Layout.
std::uint32_t depth_of(const Move& move, const Zones& zones) {
  const auto& declared = zones.rulebook().epoch_at(move.time).settings->zones;
  std::uint32_t depth = 0;
  for (auto zone = declared.find(zones.id(move.zone)); zone != declared.end();
       zone = declared.find(zone->second.parent_id))
    ++depth;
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

Move move_of(const Event& event, Zones& zones) {
  Move move{.time = event.timestamp, .seq = event.seq, .zone = zones.intern(event.zone_id)};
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

void write_move(ByteWriter& out, const Move& move, const Zones& zones) {
  out.instant(move.time);
  out.integer(move.seq);
  out.duration(move.deadline - move.time);
  out.text(move.session.id());
  out.text(zones.id(move.zone));
  out.number(static_cast<std::uint64_t>(move.action));
  out.flag(move.holds);
}

Move read_move(ByteReader& in, Zones& zones) {
  const Instant time = in.instant();
  return {.time = time,
          .seq = in.integer(),
          .deadline = time + in.duration(),
          .session = Session(in.text()),
          .zone = zones.intern(in.text()),
          .action = static_cast<Action>(in.below(3)),
          .holds = in.flag()};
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
