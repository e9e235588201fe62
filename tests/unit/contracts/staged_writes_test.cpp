// What becomes of staged writes when their process dies.

#include "storage/staged_writes.hpp"

#include <gmock/gmock.h>

#include "contracts/journal_contract.hpp"
#include "storage/block_rows.hpp"
#include "storage/blocks.hpp"

namespace headcount {
namespace {

using testing::ElementsAre;

/// A rewrite that turns the site's one event into another, and whose process dies after staging it.
class StagedRewrite : public JournalContract<On<SqliteFile>> {
 protected:
  StagedRewrite() {
    append(std::vector{before});
    const Block block = pack_blocks({&after, 1}).at(0);
    const std::int64_t number = database.database->read()->number("SELECT block FROM blocks").value();
    const std::array<sql::Value, 6> values{site.key, site.position, sql::number_of(block.minute),
                                           number,   block.kinds,   sql::Blob{block.bytes}};
    sql::stage_writes(
        *database.database, site.key, site.position + 1,
        std::array{sql::pack_staged_write(sql::Staging::rewrite, sql::kUpdateBlock, values).value()});
  }

  void commit_its_record() {
    database.database->write(sql::Database::Commit::synced, [](sql::Connection& db) {
      db.run("UPDATE sites SET position = position + 1, rewritten = position + 1");
    });
    site.rewritten = ++site.position;
  }
  bool any_staged() { return database.database->read()->number("SELECT 1 FROM staged_writes").has_value(); }

  const Event before = in("ann", "r", 0s), after = in("alias", "r", 0s);
};

TEST_F(StagedRewrite, ChangesNothingWithoutItsRecordAndGoesAtTheNextStart) {
  EXPECT_THAT(scanned({}), ElementsAre(before));
  site = reopened();
  EXPECT_FALSE(any_staged());
  EXPECT_THAT(scanned({}), ElementsAre(before));
}

TEST_F(StagedRewrite, IsNotTakenForTheNextRewriteAtItsPosition) {
  append(EventEdit{{{}, [](Event&) { return false; }}});
  site.rewritten = site.position;
  EXPECT_THAT(scanned({}), ElementsAre(before));
}

TEST_F(StagedRewrite, WithItsRecordIsFinishedByTheNextReader) {
  commit_its_record();
  EXPECT_THAT(scanned({}), ElementsAre(after));
}

TEST_F(StagedRewrite, WithItsRecordIsFinishedAtTheNextStart) {
  commit_its_record();
  site = reopened();
  EXPECT_FALSE(any_staged());
  EXPECT_THAT(scanned({}), ElementsAre(after));
}

/// A large change of the roster, of which one statement is staged when its process dies.
class StagedRoster : public JournalContract<On<SqliteFile>> {
 protected:
  StagedRoster() {
    const std::array<sql::Value, 3> values{site.key, std::string_view("ann"),
                                           std::string_view(R"({"person_id": "ann"})")};
    sql::stage_writes(
        *database.database, site.key, site.position + 1,
        std::array{sql::pack_staged_write(sql::Staging::roster, sql::kPutMember, values).value()});
  }

  void commit_its_record() {
    database.database->write(sql::Database::Commit::synced, [](sql::Connection& db) {
      db.run("UPDATE sites SET position = position + 1, rules = position + 1");
    });
    ++site.position;
  }
  bool has_ann() { return journal().site(site.key).value().rulebook->roster().record_of("ann") != nullptr; }
};

TEST_F(StagedRoster, IsNotTakenForTheNextChangeOfRulesAtItsPosition) {
  EXPECT_FALSE(has_ann());
  append(RosterChange{{{"bob"}}});
  EXPECT_FALSE(has_ann());
}

TEST_F(StagedRoster, WithItsRecordIsFinishedByTheNextReader) {
  commit_its_record();
  EXPECT_TRUE(has_ann());
}

TEST_F(StagedRoster, WithItsRecordIsFinishedAtTheNextStart) {
  commit_its_record();
  EXPECT_TRUE(reopened().rulebook->roster().record_of("ann"));
}

TEST_F(StagedRoster, WithItsRecordComesBeforeTheNextChange) {
  commit_its_record();
  append(RosterChange{.removed = {"ann"}});
  EXPECT_FALSE(has_ann());
}

TYPED_TEST(JournalContract, ALargeChangeOfTheRosterIsStoredWhole) {
  RosterChange first, second;
  for (int number = 0; number < 6000; ++number) {
    const std::string id = std::to_string(number);
    first.put.push_back({id, "Before"});
    number % 2 == 0 ? second.removed.push_back(id) : second.put.push_back({id, "After"});
  }
  this->append(first);
  this->append(second);
  EXPECT_FALSE(this->database.database->read()->number("SELECT 1 FROM staged_writes"));
  const SharedRulebook rulebook = this->reopened().rulebook;
  EXPECT_EQ(rulebook->roster().records().size(), second.put.size());
  for (const Member& member : rulebook->roster().records()) EXPECT_EQ(member.name, "After");
}

}  // namespace
}  // namespace headcount
