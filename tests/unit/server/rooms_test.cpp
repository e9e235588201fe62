// When the sockets of a site are told of its rooms' changes.

#include "presence/rooms.hpp"

#include <gmock/gmock.h>

#include "presence/site_presence.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

class RoomNews : public testing::Test {
 protected:
  RoomNews() {
    rooms.watch("room", &watcher);
    for (Participant& each : crowd) rooms.watch("hall", &each);
    rooms.note_count("room", 5);
    told_at(0s);
  }

  std::size_t told_at(Steady::duration time) { return rooms.take_concerned(start + time).size(); }
  void make_busy() {
    rooms.note_count("hall", 1);
    told_at(0s);
  }

  const Steady::time_point start = Steady::now();
  Participant watcher;
  std::vector<Participant> crowd = std::vector<Participant>(Rooms::kBusyWatchers);
  Rooms rooms;
};

TEST_F(RoomNews, ADepartureIsToldAtOnceUnlessTheSiteIsBusy) {
  rooms.note_count("room", 4);
  EXPECT_EQ(told_at(0s), 1);

  make_busy();
  rooms.note_count("room", 3);
  EXPECT_EQ(told_at(0s), 0);
  rooms.note_count("room", 2);
  EXPECT_EQ(told_at(Rooms::kDeparturesWait - 1ms), 0);
  EXPECT_EQ(told_at(Rooms::kDeparturesWait), 1);

  rooms.note_count("room", 1);
  EXPECT_EQ(told_at(2s), 1);
}

TEST_F(RoomNews, AnArrivalNeverWaitsAndTakesAWaitingDepartureAlong) {
  make_busy();
  rooms.note_count("room", 4);
  EXPECT_EQ(told_at(0s), 0);
  rooms.note_count("room", 5);
  EXPECT_EQ(told_at(1ms), 1);
  EXPECT_EQ(told_at(1s), 0);
}

}  // namespace
}  // namespace headcount
