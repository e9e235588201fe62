// What PostgreSQL adds to the contracts: several processes, broken connections, and edits by other programs.

#include <gmock/gmock.h>

#include <future>

#include "contracts/implementations.hpp"
#include "postgres/listener.hpp"
#include "rig/process.hpp"
#include "sql/transfer.hpp"
#include "support/events.hpp"

namespace headcount {
namespace {

using testing::ElementsAre;

class Postgres : public testing::Test {
 protected:
  void edit(const std::string& sql) const { postgres::Connection(one.place.url, sql); }

  std::vector<std::string> names() const {
    std::vector<std::string> found;
    const SharedRulebook rulebook = one.journal->site(site.key).value().rulebook;
    for (const auto& [person_id, member] : rulebook->roster().members()) found.push_back(member.name);
    return found;
  }

  void append(RosterChange change) {
    one.journal->append(std::array{Record{site.key, ++site.position, kStart, std::move(change)}});
  }

  On<PostgresDatabase> one;
  Standpoint site = one.journal->create_site("school", {}, kStart);
};

TEST(PostgresSchema, NodesThatStartTogetherMakeItOnce) {
  const PostgresDatabase place;
  std::array<std::string, 6> identities;
  redkit::test::in_parallel(identities.size(),
                            [&](int node) { identities.at(node) = sql::identity_of(*place.open()); });
  EXPECT_THAT(identities, testing::Each(identities.front()));
}

TEST_F(Postgres, ATurnKeepsOthersFromItsSitesForLongerThanASilentNodeWould) {
  const Standpoint elsewhere = one.journal->create_site("library", {}, kStart);
  const auto database = one.place.open();
  const auto other = sql::journal_in(*database);
  std::optional<Turn> turn = one.journal->take_turn({&site.key, 1});
  EXPECT_EQ(other->take_turn({&elsewhere.key, 1}).heads.at(0).id, "library");

  auto waiting =
      std::async(std::launch::async, [&] { return other->take_turn({&site.key, 1}).heads.at(0).position; });
  EXPECT_EQ(waiting.wait_for(6500ms), std::future_status::timeout);
  append({});
  turn.reset();
  EXPECT_EQ(waiting.get(), 2);
}

TEST_F(Postgres, AfterARestartEveryCallWorksAtOnceAndTheTurnTellsOfIt) {
  const std::int64_t spell = one.journal->take_turn({&site.key, 1}).spell;
  names();
  break_connections(one.place.url);
  append({{{"a", "Ann"}}});
  EXPECT_THAT(names(), ElementsAre("Ann"));
  EXPECT_NE(one.journal->take_turn({&site.key, 1}).spell, spell);
}

TEST_F(Postgres, OnlyABreakInTheCommitLeavesItsOutcomeUnknown) {
  const auto write = [&](const char* last, bool waits) {
    try {
      one.database->write(sql::Database::Commit::synced, [&](sql::Connection& db) {
        waits ? static_cast<void>(db.query(last)) : db.run(last);
      });
      return "stored";
    } catch (const CommitUnknown&) {
      return "unknown";
    } catch (const StoreError&) {
      return "refused";
    }
  };
  EXPECT_STREQ(write("SELECT pg_terminate_backend(pg_backend_pid())", false), "unknown");
  EXPECT_STREQ(write("SELECT pg_terminate_backend(pg_backend_pid())", true), "refused");
  EXPECT_STREQ(write("INSERT INTO epochs VALUES (99, 0, '')", false), "refused");
  EXPECT_STREQ(write("DELETE FROM cards", false), "stored");
}

TEST_F(Postgres, AnEditByAnotherProgramCountsOnlyOnceARecordAdoptsIt) {
  append({{{"a", "Ann"}, {"b", "Bo"}}});
  EXPECT_THAT(one.journal->roster_edits(), testing::IsEmpty());
  edit(
      R"(UPDATE headcount.roster SET member = jsonb_set(member::jsonb, '{name}', '"Anna"') WHERE person_id = 'a';
          DELETE FROM headcount.roster WHERE person_id = 'b')");
  RosterChange change;
  for (const RosterEdit& found : one.journal->roster_edits()) change.adopts.push_back(found.id);
  edit(R"(UPDATE headcount.roster SET member = '{"person_id": "a", "name": "Annie"}')");
  EXPECT_THAT(names(), ElementsAre("Ann", "Bo"));

  append(change);
  EXPECT_THAT(names(), ElementsAre("Anna"));
  append({{{"a", "Overruled"}}});
  edit("TRUNCATE headcount.roster");
  EXPECT_THAT(names(), ElementsAre("Overruled"));
  EXPECT_THAT(one.journal->roster_edits(), ElementsAre(testing::Field(&RosterEdit::member, "")));
}

TEST_F(Postgres, AListenerHearsOfEachChangedMemberAndOfGaps) {
  postgres::RosterListener listener(one.place.url);
  EXPECT_TRUE(listener.next().gap);
  append({{{"安"}}});
  std::vector<std::string> heard;
  ASSERT_TRUE(redkit::test::eventually([&] { return !(heard = listener.next().members).empty(); }));
  EXPECT_THAT(heard, ElementsAre(std::to_string(site.key) + ":安"));
  break_connections(one.place.url);
  EXPECT_TRUE(redkit::test::eventually([&] { return listener.next().gap; }));
}

TEST(PostgresName, ShowsNoPartOfAPassword) {
  EXPECT_EQ(postgres::name_of("postgresql://u:se%40cret@db:5/x?password=secret"), "postgresql://db:5/x");
  for (const char* url : {"postgresql://u:se@cret@db/x", "postgresql://u:se/cret@db/x",
                          "postgresql://u:se%cret@db/x", "postgresql://u:se?cret@db/x?bad"}) {
    EXPECT_THAT([&] { postgres::name_of(url); },
                testing::ThrowsMessage<StoreError>(testing::Not(testing::HasSubstr("cret"))))
        << url;
  }
}

}  // namespace
}  // namespace headcount
