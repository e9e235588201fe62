// Several nodes on one journal and one live state, with each step in the test's hands.

#include <gmock/gmock.h>

#include "cluster/journal_follower.hpp"
#include "jobs/checkpoint_job.hpp"
#include "jobs/reconcile.hpp"
#include "server/node.hpp"

namespace headcount {
namespace {

using testing::ElementsAre;

std::vector<std::string> alerts_of(Node& node) {
  std::vector<std::string> kinds;
  for (const Alert& alert : node.stores().alerts.of_site(node.site().key(), {})) kinds.push_back(alert.kind);
  return kinds;
}

/// What a reader at this node gets.
Occupancy read(Node& node) {
  ThreadPool pool("test", 1);
  {
    const JournalFollower follower(node.stores(), node.sites(), pool);
  }
  return node.occupancy();
}

class TwoNodes : public testing::Test {
 protected:
  /// As a node that dies right after its append.
  void append_only(Record::Body what, std::optional<Instant> recount_from = std::nullopt) {
    const SiteHead head = node.journal().sites().at(0);
    const auto* events = std::get_if<std::vector<Event>>(&what);
    const LogChecksum mark = head.checksum + (events ? checksum_of(*events) : 1);
    node.journal().append(
        std::array{Record{head.key, head.position + 1, node.now(), std::move(what), recount_from, mark}});
  }

  /// Returns what restores the journal to how it is now.
  std::function<void()> back_up() {
    return [this, head = node.journal().sites().at(0)] {
      node.database().write(sql::Database::Commit::lazy, [&](sql::Connection& db) {
        db.run("DELETE FROM blocks WHERE position > ?", head.position);
        db.run("UPDATE sites SET position = ?, events = ?, mark = ?", head.position, head.events,
               static_cast<std::int64_t>(head.checksum));
      });
    };
  }

  Node node{settings_from(R"({"zones": {"r": {"capacity": 2}}})"), kStart + 1h, {}, 2};
};

TEST_F(TwoNodes, EachKnowsTheOthersEventsAsDuplicatesAndStampsAfterThem) {
  Event stamped = in("a", "r", 0s);
  stamped.stamped = true;
  stamped.event_id = "1";
  for (const int at : {0, 1, 0, 1}) {
    node.go_to(at);
    stamped.seq += 1 - at;
    const Receipt receipt = node.send({with_seq(stamped.seq, crossings("s", 59min, 1)), stamped});
    EXPECT_EQ(receipt.duplicates, 2 * at);
  }
  std::get<Pass>(stamped.what).direction = Direction::out;
  node.send({stamped});
  EXPECT_EQ(node.counts(), (CountsById{{"", 2}, {"s", 2}}));
}

TEST_F(TwoNodes, AnAdmitCountsThoseOfOtherNodesEvenOneThatDiedBeforeRedis) {
  EXPECT_EQ(node.try_send({in("a", "r", 1h)}, true)->accepted, 1);
  append_only(std::vector{in("b", "r", 1h)});
  node.go_to(1);
  EXPECT_EQ(node.try_send({in("c", "r", 1h)}, true)->rejected.at(0).problem.code, "no_room");
  EXPECT_THAT(alerts_of(node), ElementsAre("live_state_behind"));
}

TEST_F(TwoNodes, ARecordThatRedisNeverGotMakesReadsStaleUntilItIsRepaired) {
  append_only(std::vector{in("a", "r", 1h)});
  EXPECT_TRUE(read(node).stale);
  node.repair();
  node.go_to(1);
  const Occupancy occupancy = read(node);
  EXPECT_EQ(std::pair(occupancy.count, occupancy.stale), std::pair(1L, false));
}

TEST_F(TwoNodes, AChangeOfSettingsWhoseNodeDiedIsRecounted) {
  node.send({in("a", "r", 0s), in("b", "r", 1h)});
  append_only(SettingsChange{kMinTime, settings_from(R"({"max_stay": "20m"})")}, kMinTime);
  node.go_to(1);
  EXPECT_TRUE(node.send({in("c", "r", 1h)}).stale);
  node.repair();
  node.go_to(0);
  EXPECT_EQ(counts_in(read(node)), (CountsById{{"", 2}, {"r", 2}}));
}

TEST_F(TwoNodes, AfterAFlushEventsAreTakenAndAllIsRebuiltFromACheckpointAndTheTail) {
  node.send({in("a", "r", 0s), crossings("s", 0s, 5)});
  node.save_checkpoint();
  node.lose_keys("*live*");
  EXPECT_TRUE(node.send({in("b", "r", 1min)}).stale);
  EXPECT_EQ(node.try_send({in("c", "r", 1h)}, true).error().code, "unavailable");
  node.journal().events_read = 0;
  node.repair();
  EXPECT_EQ(node.journal().events_read, 1);
  EXPECT_EQ(node.counts(), (CountsById{{"", 7}, {"r", 2}, {"s", 5}}));
  EXPECT_THAT(alerts_of(node), ElementsAre("live_state_lost"));
}

TEST_F(TwoNodes, NoCheckpointIsSavedForRecordsThatARestoreHasTakenAway) {
  const std::function<void()> restore = back_up();
  node.send({in("lost", "r", 0s)});
  const Site::SharedState before = node.site().state();
  restore();
  EXPECT_THROW(save_checkpoint(node.stores(), *before), Conflict);
  node.send({in("a", "r", 1min)});
  node.send({in("b", "r", 1min)});
  node.lose_keys("*live*");
  node.repair();
  EXPECT_EQ(node.counts(), (CountsById{{"", 2}, {"r", 2}}));
}

TEST_F(TwoNodes, ACommitWhoseOutcomeWasUnknownIsFoundAndItsRetryIsADuplicate) {
  Node alone({}, kStart + 1h, {}, Node::kOnPostgresAlone);
  for (Node* each : {&node, &alone}) {
    each->journal().replies_get_lost = true;
    EXPECT_THAT(each->try_send({crossings("s", 0s, 3)}).error().message, testing::HasSubstr("not known"));
    each->journal().replies_get_lost = false;
    const Receipt receipt = each->send({crossings("s", 0s, 3)});
    EXPECT_EQ(std::pair(receipt.duplicates, receipt.stale), std::pair(1L, false));
    EXPECT_EQ(each->counts().at("s"), 3);
  }
}

TEST_F(TwoNodes, AJournalThatGoesBackTakesLiveStateAndDuplicatesWithIt) {
  node.send({in("kept", "r", 0s)});
  const auto restore = back_up();
  node.send({in("lost", "r", 0s)});
  restore();
  EXPECT_TRUE(read(node).stale);
  node.repair();
  EXPECT_EQ(node.counts().at("r"), 1);
  EXPECT_EQ(node.send({in("lost", "r", 0s)}).accepted, 1);
  node.go_to(1);
  EXPECT_EQ(read(node).count, 2);
}

TEST_F(TwoNodes, ARestoredJournalThatReachesOrPassesRedisByOtherRecordsIsNotTakenForTheSame) {
  for (const int records : {1, 2}) {
    const Duration time = records * 1s;
    const auto restore = back_up();
    node.send({crossings("lost", time, 1)});
    restore();
    for (int record = 0; record < records; ++record)
      append_only(std::vector{with_seq(record, crossings("kept", time, 1))});
    node.go_to(records % 2);
    EXPECT_TRUE(read(node).stale);
    node.repair();
    EXPECT_EQ(node.counts(), (CountsById{{"", 2 * records - 1}, {"kept", 2 * records - 1}}));
  }
}

TEST(OneNodeOnPostgres, FollowsAJournalThatGoesBack) {
  Node node({}, kStart + 1h, {}, Node::kOnPostgresAlone);
  node.send({in("lost", "r", 0s)});
  node.database().write(sql::Database::Commit::lazy, [](sql::Connection& db) {
    db.script("DELETE FROM blocks; UPDATE sites SET position = 1, events = 0");
  });
  node.move_clock(kStart + 2h);
  EXPECT_EQ(node.counts(), CountsById{});
  EXPECT_THAT(alerts_of(node), ElementsAre("journal_rolled_back"));
  EXPECT_EQ(node.send({in("lost", "r", 0s)}).accepted, 1);
}

TEST_F(TwoNodes, AStartOnARestoredJournalDoesNotBelieveARedisThatIsAhead) {
  const auto restore = back_up();
  node.send({in("lost", "r", 0s)});
  restore();
  Sites sites;
  const Writer writer(node.stores(), sites);
  ThreadPool pool("test", 1);
  const JournalFollower follower(node.stores(), sites, pool);
  EXPECT_TRUE(sites.find(kDefaultSite)->occupancy("", node.now()).stale);
}

TEST_F(TwoNodes, ReconciliationFindsAndRepairsAPersonWhomRedisDropped) {
  node.send({in("a", "r", 0s)});
  node.redis().call("HDEL", redkit::Key("live:{1}:people:0"), 0);
  node.go_to(1);
  EXPECT_THAT(reconcile(node.writer(), node.site(), {}).people, ElementsAre("a"));
  node.go_to(0);
  read(node);
  EXPECT_EQ(node.live().people({}).people.size(), 1);
}

}  // namespace
}  // namespace headcount
