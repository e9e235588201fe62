// The decisions about leases, with no threads or stores; and then sockets, heartbeats and the feed with
// threads.

#include <gtest/gtest.h>

#include <thread>

#include "presence/feeds.hpp"
#include "presence/presence_hub.hpp"
#include "server/node.hpp"

namespace headcount {
namespace {

const Lease kMinute = Lease::of_heartbeats(1min);
const SocketLeases::Key kSeat("room", "ann");
const SocketLeases::DownSince kAllUp = [](NodeId) { return std::nullopt; };

LeaseChange lease_change(LeaseChange::Kind kind, Duration time, Lease lease) {
  return {kind, kStart + time, lease, "room", "ann"};
}

std::vector<Event> beat(Heartbeats& beats, Duration time, Lease lease = kMinute) {
  std::vector<Event> passes;
  beats.renew("room", std::vector<std::string>{"ann"}, lease, kStart + time, passes);
  return passes;
}

TEST(Heartbeats, AnArrivalIsSentUntilTheJournalHasItAndARenewalNever) {
  Heartbeats beats;
  EXPECT_EQ(beat(beats, 0s), std::vector{kMinute.pass("room", "ann", Direction::in)});
  EXPECT_EQ(beat(beats, 1s).size(), 1);
  beats.note(lease_change(LeaseChange::Kind::began, 1s, kMinute), kStart + 1s);
  EXPECT_TRUE(beat(beats, 30s).empty());
  EXPECT_TRUE(beats.take_due(kStart + 89s).empty());
  EXPECT_EQ(beats.take_due(kStart + 90s).at(0).heard, kStart + 30s);
}

TEST(Heartbeats, AnIdReturnsIfAnotherNodeEndsItThoughItWasHeardHere) {
  Heartbeats beats;
  beats.note(lease_change(LeaseChange::Kind::began, 0s, kMinute), kStart);
  beat(beats, 59s);
  beats.note(lease_change(LeaseChange::Kind::lapsed, 60s, kMinute), kStart + 60s);
  EXPECT_EQ(beats.take_returns(), std::vector{kMinute.pass("room", "ann", Direction::in)});

  beats.note(lease_change(LeaseChange::Kind::began, 61s, kMinute), kStart + 61s);
  beats.note(lease_change(LeaseChange::Kind::ended, 62s, kMinute), kStart + 62s);
  EXPECT_TRUE(beats.take_returns().empty() && beats.empty());
}

TEST(SocketLeases, ADepartureWaitsForTheGraceAndIsDatedToTheClose) {
  SocketLeases leases(1);
  const Lease own = Lease::of_socket(1);
  leases.join(kSeat, "", nullptr, kStart);
  EXPECT_EQ(leases.decide(kStart, kAllUp, false).passes, std::vector{own.pass("room", "ann", Direction::in)});
  leases.note(lease_change(LeaseChange::Kind::began, 0s, own), "", kStart);
  leases.leave(kSeat, kStart + 10s, SocketLeases::kGrace, kStart + 10s);
  EXPECT_TRUE(leases.decide(kStart + 14s, kAllUp, false).passes.empty());
  const std::vector departure{own.pass("room", "ann", Direction::out, kStart + 10s)};
  EXPECT_EQ(leases.decide(kStart + 15s, kAllUp, false).passes, departure);
  EXPECT_EQ(leases.decide(kStart + 16s, kAllUp, false).passes, departure) << "it was not stored";
  leases.note(lease_change(LeaseChange::Kind::ended, 10s, own), "", kStart + 16s);
  EXPECT_TRUE(leases.decide(kStart + 16s, kAllUp, false).passes.empty() && leases.empty());
}

TEST(SocketLeases, ADeadNodesLeaseEndsAtItsDeathUnlessThePersonHasComeBack) {
  const Lease dead = Lease::of_socket(2);
  const SocketLeases::DownSince down = [](NodeId) { return kStart + 10s; };
  SocketLeases gone(1), back(1);
  for (SocketLeases* leases : {&gone, &back})
    leases->note(lease_change(LeaseChange::Kind::began, 0s, dead), "", kStart);
  EXPECT_TRUE(gone.decide(kStart + 29s, down, false).passes.empty());
  EXPECT_EQ(gone.decide(kStart + 30s, down, false).passes,
            std::vector{dead.pass("room", "ann", Direction::out, kStart + 10s)});

  back.join(kSeat, "", nullptr, kStart + 14s);
  EXPECT_EQ(back.decide(kStart + 14s, down, false).passes,
            (std::vector{Lease::of_socket(1).pass("room", "ann", Direction::in),
                         dead.pass("room", "ann", Direction::out)}));
}

TEST(PresenceHub, SocketsAndHeartbeatsOnManyThreadsEndUpInTheFeed) {
  Node node({}, kStart);
  PresenceHub hub(node.writer(), node.sites());
  Feeds feeds(node.stores(), node.sites());
  Scheduler scheduler;
  hub.schedule_on(scheduler);
  feeds.schedule_on(scheduler);
  const std::shared_ptr<SitePresence> presence = hub.of(node.site());
  constexpr int kThreads = 4, kVisits = 20;
  const auto visit = [&](const std::string& id) {
    Participant socket{.person_id = id, .sees_members = true};
    presence->join(socket, "room", 1);
    while (!presence->next_message(socket, [] {})) std::this_thread::sleep_for(1ms);
    presence->leave(socket, "room");
    node.send(presence->renew("fleet", {&id, 1}, 1min).passes);
    EXPECT_TRUE(feeds.read(node.site(), {}, 1min));
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(kThreads);
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.emplace_back([&, thread] {
        for (int number = 0; number < kVisits; ++number) visit(std::to_string(thread * kVisits + number));
      });
    }
  }
  while (node.site().state()->live->count("room") > 0) std::this_thread::sleep_for(1ms);
  std::map<std::string, int> told;
  for (const FeedPage page = feeds.read(node.site(), {}, 1min).value();
       const FeedPage::Entry& entry : page.entries) {
    if (!entry.change.person_id.empty())
      ++told[entry.change.zone_id + " " + std::string(entry.change.name())];
  }
  constexpr int kAll = kThreads * kVisits;
  EXPECT_EQ(told,
            (std::map<std::string, int>{{"fleet joined", kAll}, {"room joined", kAll}, {"room left", kAll}}));
}

}  // namespace
}  // namespace headcount
