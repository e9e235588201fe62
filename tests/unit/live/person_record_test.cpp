#include "live/person_record.hpp"

#include <gmock/gmock.h>

#include "support/events.hpp"

namespace headcount {
namespace {

auto fields_of(const Whereabouts& whereabouts) {
  std::vector<std::tuple<Instant, std::int64_t, Instant, std::string, ZoneIndex, Action, bool>> fields;
  for (const Move& move : whereabouts.moves()) {
    fields.emplace_back(move.time, move.seq, move.deadline, move.session.id(), move.zone, move.action,
                        move.holds);
  }
  return fields;
}

TEST(PersonRecord, GivesBackItsIdAndMovesAsItGrowsAndShrinksPastItsOwnRoom) {
  const std::vector<Move> moves{
      {kStart, 0, kStart + 12h, {}, 1, Action::in, true},
      {kStart + 1us, 0, kStart + 1us, {}, 99'999, Action::out, false},
      {kStart - 24h, -7, kStart + 1500ms, {}, 2, Action::roll_call, true},
      {Instant{} - 1h, INT64_MAX, kStart, Session(std::string(256, 's')), 3, Action::in, false}};
  for (std::size_t length = 1; length <= 256; ++length) {
    const std::string id(length, 'x');
    PersonRecord record(id);
    for (const std::size_t count : {0, 1, 2, 3, 4, 1, 0}) {
      Whereabouts whereabouts;
      for (const Move& move : std::span(moves).first(count)) whereabouts.append() = move;
      record.store(whereabouts);
      PersonRecord moved = std::move(record);
      ASSERT_EQ(moved.id(), id);
      ASSERT_EQ(fields_of(moved.load()), fields_of(whereabouts));
      record = std::move(moved);
    }
  }
}

}  // namespace
}  // namespace headcount
