// The contracts of Journal, and of the stores beside it.

#include <gmock/gmock.h>

#include <thread>

#include "contracts/journal_contract.hpp"
#include "storage/block_rows.hpp"
#include "storage/blocks.hpp"
#include "support/events.hpp"

namespace headcount {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAreArray;

std::vector<Event> one_of_each_kind() {
  Event full = with_seq(-7, until(400 * 24h, by_card(in("卡 1", "图书馆", 61s + 1us, "tab"))));
  full.event_id = "e-1";
  full.device_id = "door";
  full.trace_id = "trace";
  full.stamped = true;
  full.device_time = kMinTime;
  return {full,
          out("a", "r", 61s),
          roll_call("r", 3s, {"a", "b"}),
          roll_call("r", 2s, {}),
          crossings("r", 1s, 3, 1'000'000'000),
          total("r", 0s, std::int64_t{1} << 53),
          event_in("r", -70 * 365 * 24h - 1us, Count{5})};
}

TYPED_TEST_SUITE(JournalContract, Databases);

TYPED_TEST(JournalContract, EveryFieldOfEveryKindOutlivesTheProcess) {
  this->append(one_of_each_kind());
  this->append(Tick{});
  const SiteHead head = this->reopened();
  EXPECT_EQ(std::tuple(head.id, head.position, head.clock, head.events),
            std::tuple("school", 3, kStart + 1h, 7));
  EXPECT_THAT(this->scanned({}), UnorderedElementsAreArray(one_of_each_kind()));
}

TYPED_TEST(JournalContract, AnAppendIsAllOrNothingAndTakesOnlyTheNextPosition) {
  const SiteHead other = this->journal().create_site("other", {}, kStart);
  for (const Position wrong : {other.position, other.position + 2}) {
    const std::array records{Record{this->site.key, 2, kStart, std::vector{in("a", "r", 0s)}},
                             Record{other.key, wrong, kStart}};
    EXPECT_THROW(this->journal().append(records), StoreError);
  }
  this->site.position = 2;
  EXPECT_THAT(this->scanned({}), testing::IsEmpty());
  EXPECT_EQ(this->reopened().position, 1);
}

TYPED_TEST(JournalContract, OfWritersThatRaceForAPositionOneWins) {
  std::atomic<int> winners = 0;
  std::vector<std::jthread> writers(8);
  for (std::jthread& writer : writers) {
    writer = std::jthread([&] {
      const Record record{this->site.key, 2, kStart, std::vector{in("a", "r", 0s)}};
      try {
        this->journal().append({&record, 1});
        ++winners;
      } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch): losing is what the others should do.
      }
    });
  }
  writers.clear();
  EXPECT_EQ(winners, 1);
  EXPECT_EQ(this->reopened().events, 1);
}

TYPED_TEST(JournalContract, AScanGoesByMinuteAndShowsOnlyItsWindowAndPosition) {
  this->append(std::vector{in("c", "r", 2min), in("b", "r", 70s), in("early", "r", 30s - 1us)});
  this->append(std::vector{in("a", "r", 30s), in("late", "r", 2min + 1us)});
  this->append(std::vector{in("unseen", "r", 70s)});
  --this->site.position;
  EXPECT_THAT(this->scanned({{kStart + 30s, kStart + 2min + 1us}}),
              ElementsAre(in("a", "r", 30s), in("b", "r", 70s), in("c", "r", 2min)));

  int visits = 0;
  this->journal().scan(this->site, {}, [&](const Event&) { return ++visits < 2; });
  EXPECT_EQ(visits, 2);
  std::vector<std::int64_t> counts;
  this->journal().count_minutes(this->site, {kStart + 61s, kNever}, [&](Minute, std::int64_t events) {
    counts.push_back(events);
    return true;
  });
  EXPECT_THAT(counts, ElementsAre(1, 2));
}

TYPED_TEST(JournalContract, AScanFindsEachKindAndEveryMentionOfAnId) {
  const std::vector<Event> all = one_of_each_kind();
  this->append(all);
  const auto expect = [&](Among among, std::initializer_list<int> indexes) {
    std::vector<Event> wanted;
    for (const int index : indexes) wanted.push_back(all[index]);
    EXPECT_THAT(this->scanned({.among = among}), UnorderedElementsAreArray(wanted));
  };
  expect(Among::people, {0, 1, 2, 3});
  expect(Among::sensors, {4, 5, 6});
  expect(Among::stamped_ids, {0});
  expect(Among::corrections, {2, 3, 6});
  for (const char* id : {"卡 1", "图书馆", "door", "trace"})
    EXPECT_THAT(this->scanned({.mentioning = id}), testing::Contains(all[0]));
}

TYPED_TEST(JournalContract, TheTailGivesEachRecordsEventsTogether) {
  std::vector<Event> many;
  many.reserve(50'000);
  for (int person = 0; person < 50'000; ++person)
    many.push_back(in("person-" + std::to_string(person), "r", person * 2ms));
  this->append(std::vector{in("before", "r", 0s)});
  this->append(many);
  this->append(Tick{});
  this->append(std::vector{in("after", "r", 0s)});
  std::vector<std::pair<Position, std::size_t>> records;
  this->journal().read_tail(
      this->site, 2, [&](Position position, auto events) { records.emplace_back(position, events.size()); });
  EXPECT_THAT(records, ElementsAre(std::pair(3, 50'000), std::pair(5, 1)));
}

TYPED_TEST(JournalContract, ChangesNameTheMinutesTouchedAndTheEarliestRecount) {
  this->append(std::vector{in("a", "r", 9min)}, kStart - 9h);
  this->append(std::vector{in("a", "r", 5min), in("b", "r", 1min), crossings("r", 5min, 1)});
  this->append(Tick{}, kStart - 1h);
  this->append(Tick{}, kStart);
  const Changes changes = this->journal().changes(this->site, 2);
  EXPECT_THAT(changes.minutes, ElementsAre(kStart + 1min, kStart + 5min));
  EXPECT_EQ(changes.recount_from, kStart - 1h);
  EXPECT_EQ(this->journal().changes(this->site, this->site.position).recount_from, std::nullopt);
}

TYPED_TEST(JournalContract, SettingsKeepTheirEpochsAndABackDatedChangeDropsLaterOnes) {
  const SiteSettings last =
      settings_from(R"({"timezone": "Asia/Shanghai", "zones": {"r": {"name": "阅览室", "capacity": 4}}})");
  this->append(SettingsChange{kStart + 48h, settings_from(R"({"max_stay": "1h"})")});
  this->append(SettingsChange{kStart, last});
  const SiteHead head = this->reopened();
  ASSERT_EQ(head.rulebook->epochs().size(), 2);
  EXPECT_EQ(*head.rulebook->epoch_at(kStart - 1us).settings, SiteSettings{});
  EXPECT_EQ(*head.rulebook->epoch_at(kStart + 99h).settings, last);
}

TYPED_TEST(JournalContract, TheRosterIsKeptAndACardsFirstSwipeIsKnown) {
  const Member member{"a", "安", {{"3B", {kStart, kNever}}, {"choir"}}, {{"c1", {kStart, kNever}}, {"c2"}}};
  this->append(RosterChange{{{"a"}, {"b"}}});
  this->append(RosterChange{{member}, {"b"}});
  this->append(std::vector{by_card(in("c1", "r", 5min)), by_card(out("c1", "r", 2min)), in("c2", "r", 1min)});
  const SharedRulebook rulebook = this->reopened().rulebook;
  const auto members = rulebook->roster().records();
  EXPECT_THAT(std::vector(members.begin(), members.end()), ElementsAre(member));
  EXPECT_EQ(this->journal().first_swipe(this->site.key, std::vector<std::string>{"c2", "c1"}), kStart + 2min);
  EXPECT_EQ(this->journal().first_swipe(this->site.key, std::vector<std::string>{"c2"}), std::nullopt);
}

TYPED_TEST(JournalContract, ASwipeThatWasRolledBackIsNotACardsFirst) {
  const std::array records{Record{this->site.key, 2, kStart, std::vector{by_card(in("c", "r", 1min))}},
                           Record{this->site.key, 9, kStart}};
  EXPECT_THROW(this->journal().append(records), StoreError);
  this->append(std::vector{by_card(in("c", "r", 2min))});
  EXPECT_EQ(this->journal().first_swipe(this->site.key, std::vector<std::string>{"c"}), kStart + 2min);
}

TYPED_TEST(JournalContract, ASiteMadeAgainIsEmptyButItsVersionGoesOn) {
  this->append(one_of_each_kind());
  const SiteHead old = this->site;
  this->database.tables().checkpoints.save(old.key, 0, "state");
  this->journal().delete_site(old.key);
  while (this->database.tables().purger.purge_deleted_site()) {
  }
  EXPECT_THAT(this->scanned({}), testing::IsEmpty());
  EXPECT_EQ(this->database.tables().checkpoints.load(old.key), "");
  this->site = this->journal().create_site("school", {}, kStart);
  EXPECT_NE(this->site.key, old.key);
  EXPECT_GT(this->site.position, old.position);
}

TYPED_TEST(JournalContract, ACheckpointFromBeforeARewriteIsNotSaved) {
  this->append(EventEdit{{{}, [](Event&) { return false; }}});
  this->database.tables().checkpoints.save(this->site.key, this->site.position, "newer");
  EXPECT_THROW(this->database.tables().checkpoints.save(this->site.key, 0, "older"), Conflict);
  EXPECT_EQ(this->database.tables().checkpoints.load(this->site.key), "newer");
}

TYPED_TEST(JournalContract, TheLatestCheckpointComesBackWhateverItsSize) {
  for (const std::size_t size : {std::size_t{5} << 20, std::size_t{3}, (std::size_t{1} << 20) + 1}) {
    std::string checkpoint(size, '\0');
    for (std::size_t place = 0; place < size; ++place) checkpoint[place] = static_cast<char>(place % 251);
    this->database.tables().checkpoints.save(this->site.key, 0, checkpoint);
    this->database.reopen();
    EXPECT_TRUE(this->database.tables().checkpoints.load(this->site.key) == checkpoint) << size;
  }
}

TYPED_TEST(JournalContract, OnlyTheNewestRejectionsAreKeptAndNotForEver) {
  const auto store = this->database.tables().rejections;
  std::vector<Rejection> rejections(RejectionStore::kMostRejections + 5,
                                    {.time = kStart, .problem = {"code", "cause"}, .payload = "{}"});
  rejections.back().time = kStart + 1h;
  rejections.back().trace_id = "last";
  store.add(this->site.key, rejections);
  EXPECT_EQ(store.list(this->site.key, {.limit = 99'999}, "").size(), RejectionStore::kMostRejections);
  EXPECT_EQ(store.list(this->site.key, {}, "last").size(), 1);
  store.drop_rejections_before(kStart + 1h);
  EXPECT_THAT(store.list(this->site.key, {}, ""), ElementsAre(testing::Field(&Rejection::trace_id, "last")));
}

TYPED_TEST(JournalContract, ASourcesRejectionIsListedOnceOutlastsOthersAndCanBeReplaced) {
  const auto store = this->database.tables().rejections;
  const SiteKey key = this->site.key;
  const std::array message{Rejection{.time = kStart,
                                     .trace_id = "offset-7",
                                     .problem = {"code", "cause"},
                                     .source = "doors",
                                     .replayable = true,
                                     .original = std::string("\0\xff", 2)}};
  store.add(key, message);
  store.add(key, message);
  store.add(key, std::vector<Rejection>(RejectionStore::kMostRejections + 1, {.time = kStart}));
  const std::vector<Rejection> listed = store.list(key, {}, "offset-7");
  ASSERT_EQ(listed.size(), 1);
  EXPECT_EQ(store.original_of(key, listed[0].id), message[0].original);
  store.add(key, {}, std::array{listed[0].id});
  EXPECT_TRUE(store.list(key, {}, "offset-7").empty());
}

TYPED_TEST(JournalContract, ADevicesLaterContactHoldsInEitherOrder) {
  const auto devices = this->database.tables().devices;
  const std::pair<SiteKey, std::string> door{this->site.key, "door"};
  for (const Contact& contact : {Contact{kStart, 1s, "a"}, {kStart + 2s, -3s, "b"}, {kStart + 1s, 4s, "c"}})
    devices.add({{door, {.contact = contact}}});
  EXPECT_EQ(devices.read(door.first, "", 1).at(door).contact, (Contact{kStart + 2s, -3s, "b"}));
}

TYPED_TEST(JournalContract, HeadsAndLocksShowEachSitesNewestRecordAndWhenItsRulesChanged) {
  this->append(RosterChange{{{"a"}}});
  this->append(std::vector{in("a", "r", 0s)});
  const auto is_head = testing::FieldsAre(this->site.key, "school", nullptr, 3, kStart + 1h, 1, 2,
                                          ~LogChecksum{0}, kMinTime, 0, nullptr);
  EXPECT_THAT(this->journal().heads({}), ElementsAre(is_head));
  EXPECT_THAT(this->journal().heads(std::vector<std::string>{"nowhere", "school"}), ElementsAre(is_head));
  EXPECT_THAT(this->journal().lock(std::array{this->site.key + 1, this->site.key}, false).heads,
              ElementsAre(is_head));
  EXPECT_EQ(this->journal().site(this->site.key).value().rulebook->roster().records().size(), 1);
  EXPECT_FALSE(this->journal().site(this->site.key + 1));
  EXPECT_THROW(this->journal().create_site("school", {}, kStart), SiteTaken);
}

TYPED_TEST(JournalContract, ReadersGetEveryBlockOnceHoweverManyThereAre) {
  std::vector<Event> events;
  for (Duration time{}; time < 700min; time += 1min)
    events.insert(events.end(), {in("a", "r", time), crossings("r", time, 1)});
  this->append(events);
  this->append(events);
  EXPECT_EQ(this->scanned({}).size(), 2800);
  std::vector<std::int64_t> sizes;
  this->journal().read_tail(this->site, 1,
                            [&](Position, auto record) { sizes.push_back(std::ssize(record)); });
  EXPECT_THAT(std::exchange(sizes, {}), ElementsAre(1400, 1400));
  this->journal().count_minutes(this->site, {},
                                [&](Minute, std::int64_t count) { return sizes.emplace_back(count) > 0; });
  EXPECT_EQ(sizes, std::vector<std::int64_t>(700, 4));
}

TYPED_TEST(JournalContract, ManySitesThatShareEachCommitKeepTheirOwnEventsInOrder) {
  std::vector<SiteHead> sites;
  sites.reserve(40);
  for (int number = 0; number < 40; ++number)
    sites.push_back(this->journal().create_site(std::to_string(number), {}, kStart));
  std::vector<Event> expected;
  for (int round = 0; round < 300; ++round) {
    std::vector<Record> records;
    records.reserve(sites.size());
    for (SiteHead& each : sites)
      records.push_back({each.key, ++each.position, kStart, std::vector{in(each.id, "r", round * 1s)}});
    this->journal().append(records);
    expected.push_back(in("7", "r", round * 1s));
    this->site = sites[7];
    if (round % 37 == 0) {
      ASSERT_EQ(this->scanned({}), expected);
    }
  }
  this->database.reopen();
  EXPECT_EQ(this->scanned({}), expected);
  std::vector<Event> tail;
  this->journal().read_tail(
      this->site, 0, [&](Position, auto events) { tail.insert(tail.end(), events.begin(), events.end()); });
  EXPECT_EQ(tail, expected);
}

TYPED_TEST(JournalContract, EachOfManySmallRecordsCanBeReadAloneAndRewritten) {
  std::vector<SiteHead> sites;
  sites.reserve(6);
  for (int number = 0; number < 6; ++number)
    sites.push_back(this->journal().create_site(std::to_string(number), {}, kStart));
  std::map<Position, std::vector<Event>> expected;
  for (int round = 0; round < 300; ++round) {
    std::vector events{in(std::to_string(round), "r", round * 300ms)};
    if (round % 7 == 6 && round < 100) events.push_back(crossings("r", 5min + round * 1s, 1));
    std::vector<Record> records;
    records.reserve(sites.size());
    for (SiteHead& each : sites) records.push_back({each.key, ++each.position, kStart, events});
    this->journal().append(records);
    expected[sites[0].position] = events;
  }
  this->database.reopen();
  const auto expect_records = [&] {
    for (const auto& [position, events] : expected) {
      this->site = this->journal().site(sites[0].key).value();
      this->site.position = position;
      std::map<Position, std::vector<Event>> tail;
      this->journal().read_tail(this->site, std::max<Position>(1, position - 3),
                                [&](Position at, auto record) {
                                  EXPECT_TRUE(tail.empty() || tail.rbegin()->first < at);
                                  tail[at].assign(record.begin(), record.end());
                                });
      ASSERT_EQ(tail, std::map(expected.upper_bound(position - 3), expected.upper_bound(position)));
      ASSERT_EQ(std::ssize(this->scanned({.among = Among::people})), position - 1);
      ASSERT_EQ(this->journal().changes(this->site, position - 1).minutes.size(), events.size());
    }
  };
  expect_records();

  const auto rename = [](Event& event) {
    auto* pass = std::get_if<Pass>(&event.what);
    return pass && pass->id == "150" && (pass->id = "renamed", true);
  };
  this->append(EventEdit{{{}, rename}});
  rename(expected[152].front());
  expect_records();

  const Pseudonym pseudonym("250", this->site.rulebook);
  this->site = this->journal().site(sites[0].key).value();
  this->append(Erasure{pseudonym, {minute_of(expected[252].front().timestamp)}});
  ASSERT_TRUE(pseudonym.rename(expected[252].front()));
  expect_records();
}

TYPED_TEST(JournalContract, HeadsAreRightWhetherRecordsShareTheirCommitOrNot) {
  std::vector<SiteHead> sites{this->site};
  for (int number = 1; number < 8; ++number)
    sites.push_back(this->journal().create_site(std::to_string(number), {}, kStart));
  const auto records_for = [&](std::size_t count, Duration time) {
    std::vector<Record> records;
    for (const SiteHead& each : std::span(sites).first(count)) {
      records.push_back({each.key, each.position + 1, kStart + time,
                         std::vector{in("a", "r", time), in("b", "r", time - 1min)}, std::nullopt,
                         static_cast<LogChecksum>(time.count())});
    }
    return records;
  };
  const auto append_to = [&](std::size_t count, Duration time) {
    this->journal().append(records_for(count, time));
    for (SiteHead& each : std::span(sites).first(count)) {
      ++each.position;
      each.events += 2;
      each.clock = kStart + time;
      each.checksum = static_cast<LogChecksum>(time.count());
    }
  };
  const auto figures_of = [](const std::vector<SiteHead>& heads) {
    std::map<SiteKey, std::tuple<Position, std::int64_t, Instant, LogChecksum>> figures;
    for (const SiteHead& head : heads)
      figures[head.key] = {head.position, head.events, head.clock, head.checksum};
    return figures;
  };

  append_to(8, 1h);
  append_to(2, 2h);
  append_to(6, 3h);
  append_to(1, 4h);
  EXPECT_EQ(figures_of(this->journal().heads({})), figures_of(sites));

  std::vector<Record> refused = records_for(8, 5h);
  --refused.back().position;
  EXPECT_THROW(this->journal().append(refused), StoreError);
  append_to(7, 6h);
  EXPECT_EQ(figures_of({this->journal().site(sites[3].key).value()}), figures_of({sites[3]}));

  this->database.reopen();
  EXPECT_EQ(figures_of(this->journal().sites()), figures_of(sites));
  append_to(8, 7h);
  this->journal().delete_site(sites[7].key);
  EXPECT_THROW(this->journal().append(records_for(8, 8h)), StoreError);
  EXPECT_EQ(this->journal().create_site("7", {}, kStart).position, sites[7].position + 1);
}

TYPED_TEST(JournalContract, AnAlertIsRaisedAndResolvedOnceAndMayThenComeAgain) {
  const auto alerts = this->database.tables().alerts;
  const Alert alert{.site = this->site.key, .kind = "kind", .message = "原因", .raised = kStart};
  EXPECT_TRUE(alerts.raise(alert));
  EXPECT_FALSE(alerts.raise(alert));
  const std::int64_t id = alerts.open().at(0).id;
  EXPECT_TRUE(alerts.resolve(id, kStart + 1s));
  EXPECT_FALSE(alerts.resolve(id, kStart + 2s));
  EXPECT_TRUE(alerts.raise(alert));
  EXPECT_THAT(alerts.of_site(this->site.key, {}),
              ElementsAre(testing::Field(&Alert::resolved, std::nullopt),
                          Alert{id, this->site.key, "kind", "原因", kStart, kStart + 1s}));
}

TYPED_TEST(JournalContract, DevicesCountsAddUp) {
  const auto devices = this->database.tables().devices;
  const SiteKey key = this->site.key;
  const DeviceCounts counts{{{key, "B"}, {1, 2, 3}}, {{key, "a"}, {1}}, {{key + 1, "of no site"}, {1}}};
  devices.add(counts);
  devices.add(counts);
  EXPECT_EQ(devices.read(key, "", 1), (DeviceCounts{{{key, "B"}, {2, 4, 6}}}));
  EXPECT_EQ(devices.read(key, "B", 9), (DeviceCounts{{{key, "a"}, {2}}}));
}

TYPED_TEST(JournalContract, UpdatesOfOneSketchThatRaceAllCount) {
  std::vector<std::jthread> writers(6);
  for (std::jthread& writer : writers) {
    writer = std::jthread([&] {
      this->database.tables().sketches.update(
          this->site.key, "s", kStart, [](std::string_view bytes) { return std::string(bytes) + "x"; });
    });
  }
  writers.clear();
  std::string stored;
  this->database.tables().sketches.read(this->site.key, "s", {},
                                        [&](Instant, std::string_view bytes) { stored = bytes; });
  EXPECT_EQ(stored, "xxxxxx");
}

TEST(Blocks, AnyChangedOrMissingByteIsNoticedBeforeAnEventIsRead) {
  const std::string bytes = pack_blocks(std::vector{in("a", "r", 1s), out("b", "r", 2s)}).at(0).bytes;
  const auto never = [](const Event&) -> bool { throw std::logic_error("an event was read"); };
  for (std::size_t place = 0; place < bytes.size(); ++place) {
    std::string changed = bytes;
    changed[place] ^= 1;
    EXPECT_THROW(unpack_block(changed, never), DamagedData);
    EXPECT_THROW(unpack_block(bytes.substr(0, place), never), DamagedData);
  }
}

}  // namespace
}  // namespace headcount
