#include "formats/files/log_reader.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "counting/overloaded.hpp"
#include "formats/times.hpp"

namespace headcount::files {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Lines = std::vector<std::string>;

constexpr Instant kNow{std::chrono::sys_days{std::chrono::year{2026} / 6 / 1}};

/// Such as "03-14T08:00 r a in #1", with the time in UTC and any `seq` after the #.
std::string line_of(const Event& event) {
  const std::string what = std::visit(
      Overloaded{[](const Pass& pass) {
                   return fmt::format("{}{} {}", pass.by_card ? "card " : "", pass.id,
                                      pass.direction == Direction::in ? "in" : "out");
                 },
                 [](const RollCall& call) { return fmt::format("{} present", call.present.size()); },
                 [](const Crossings& people) { return fmt::format("+{} -{}", people.in, people.out); },
                 [](const Totals& totals) {
                   return fmt::format("totals {} {}", totals.in.value_or(-1), totals.out.value_or(-1));
                 },
                 [](const Count& count) { return fmt::format("={}", count.count); }},
      event.what);
  return fmt::format("{} {} {}{}", format_time(event.timestamp, TimeZone{}).substr(5, 11), event.zone_id,
                     what, event.seq == 0 ? "" : fmt::format(" #{}", event.seq));
}

struct Outcome {
  Lines events, rejected, notes;
  std::size_t rows = 0, skipped = 0, repeats = 0;
  std::string refusal;
};

Outcome read_all(const Lines& files, const LogOptions& options = {}, const SiteSettings& settings = {}) {
  Lines names;
  for (std::size_t index = 0; index < files.size(); ++index) names.push_back(std::to_string(index));
  Result<Log> log = read_log(
      names, [&](const std::string& name) { return files[std::stoul(name)]; }, options, settings, kNow,
      load_layouts("").value());
  if (!log) return {.refusal = log.error().message};
  Outcome outcome{.notes = log->notes, .rows = log->rows, .skipped = log->skipped, .repeats = log->repeats};
  for (const Rejection& row : log->rejected)
    outcome.rejected.push_back(fmt::format("{}: {}", row.place.line, row.message));
  log->events.for_each([&](const Event& event, Place, bool /*alone*/) {
    outcome.events.push_back(line_of(event));
    return true;
  });
  return outcome;
}

Outcome read(const std::string& file, const LogOptions& options = {}, const SiteSettings& settings = {}) {
  return read_all({file}, options, settings);
}

const std::string kHeader = "person_id,zone_id,direction,timestamp\n";

TEST(LogReader, OrdinaryFilesGiveTheSameEventsAsACleanOne) {
  const std::vector<std::pair<std::string, LogOptions>> files{
      {kHeader + "a,r,in,2026-03-14 08:00\na,r,out,2026-03-14 09:00\n", {}},
      {"Door report\nPrinted 15/03/2026;;\n\nTime;Status;Type;Student No.;Name;Room\n14/03/2026 "
       "08:00;OK;Entry;a;Ann;r\n"
       "Door report\nTime;Status;Type;Student No.;Name;Room\n14/03/2026 09:00;OK;EXIT.;a;Ann;r\n",
       {}},
      {"学号,姓名,地点,进出,日期,时间\na,安,r,进门,2026年3月14日,上午8:00\na,安,r,离开,2026年3月14日,上午9:"
       "00\n",
       {}},
      {"Name,Room,Dir,Date,Time\na,r,I,20260314,080000\na,r,O,20260314,0900\n", {}},
      {kHeader + "a,r,in,2026-03-14 08:00\nTime,Direction,Room,User\n2026-03-14 09:00,out,r,a\n", {}},
      {"[{\"user\":\"a\",\"room\":\"r\",\"direction\":\"out\",\"time\":1773478800},\n"
       "{\"user\":\"a\",\"room\":\"r\",\"direction\":\"in\",\"time\":\"2026-03-14T08:00Z\"}]",
       {}},
      {"a,1,03/14/2026,8:00\na,0,03/14/2026,9:00\n",
       {{.map = {"person_id=1", "direction=2", "timestamp={3} {4}"},
         .set = {"zone_id=r"},
         .in = {"1"},
         .out = {"0"}}}},
      {"Log of 2026\nWer,Wann,Tür\na,2026-03-14 08:00,r (rein)\na,2026-03-14 09:00,r (raus)\n",
       {{.map = {"person_id=1", "timestamp=2"},
         .split = {"3={zone_id} ({direction})"},
         .in = {"Rein"},
         .out = {"raus"}}}},
  };
  for (const auto& [file, options] : files) {
    const Outcome outcome = read(file, options);
    EXPECT_THAT(outcome.events, ElementsAre("03-14T08:00 r a in", "03-14T09:00 r a out"))
        << file << outcome.refusal;
    EXPECT_THAT(outcome.rejected, IsEmpty()) << file;
    EXPECT_EQ(outcome.rows, 2) << file;
  }
}

TEST(LogReader, WhatWouldNeedAGuessIsRefusedWithTheFlagToAdd) {
  const std::string time = "2026-03-14 08:00\n";
  const std::vector<std::pair<std::string, std::string>> files{
      {kHeader + "a,r,in,03/04/2026 08:00\n", "--date-order dmy or --date-order mdy"},
      {kHeader + "a,r,in,14/03/26 08:00\n", "--date-order ymd or --date-order dmy"},
      {kHeader + "a,r,in,14/03/2026 08:00\na,r,in,03/15/2026 08:00\n", "different orders"},
      {kHeader + "a,r,1," + time, "--in VALUE"},
      {"Card No,Time\na," + time, "--alternate"},
      {"Direction,Time\nin," + time, "--anonymous"},
      {"a,r,in," + time, "--map timestamp=COLUMN"},
      {"Student ID,Staff ID,Direction,Time\na,b,in," + time, "--map person_id=1 or --map person_id=2"},
      {"ID,Name,Direction,Time\n1,Ann,in," + time + "2,Ann,out," + time, "may only number the rows"},
      {"Name,Direction,Date,Clock\nAnn,in,2026-03-14,08:00\n", "--map timestamp=4"},
      {"Name,Direction,Time (UTC)\nAnn,in," + time, "--map timestamp=COLUMN"},
      {"Date,Hour,Count\n2026-03-14,8,4\n", "--map 'timestamp={1} {2}:00'"},
      {"Entries,Exits,Time\n3169391,5," + time, "--map in_total=1"},
      {kHeader + "a,r,in,08:00\na,r,out,09:00\n", "--map date=COLUMN"},
  };
  for (const auto& [file, message] : files) EXPECT_THAT(read(file).refusal, HasSubstr(message)) << file;
}

TEST(LogReader, AMalformedFlagIsRefusedWithItsCause) {
  const std::vector<std::pair<LogOptions, std::string>> cases{
      {{{.map = {"person_id"}}}, "FIELD=COLUMN"},
      {{{.map = {"colour=1"}}}, "is no field"},
      {{{.map = {"in={1}{2}"}}}, "once for each sensor"},
      {{{.where = {"zone_id>=2"}}}, "no other operator"},
      {{{.where = {"zone_id==r"}}}, "no other operator"},
      {{{.where = {"zone_id<>r"}}}, "COLUMN!=VALUE"},
      {{.layout = "nobody's"}, "there is no layout"},
      {{{.map = {"zone_id=Floor"}}}, "no column is named \"Floor\""},
      {{{.map = {"timestamp={1"}}}, "needs a name and a }"},
      {{{.map = {"zone_id=1"}, .set = {"zone_id=r"}}}, "given twice"},
      {{{.split = {"1={zone_id}{direction}"}}}, "some text between"},
      {{{.in = {"1"}, .out = {"1"}}}, "both --in and --out"},
      {{.anonymous = true, .alternate = true}, "--anonymous is for rows with no person"},
      {{.date_order = "ydm"}, "must be ymd, dmy or mdy"},
  };
  for (const auto& [options, message] : cases) {
    EXPECT_THAT(read(kHeader + "a,r,in,2026-03-14 08:00\n", options).refusal, HasSubstr(message));
  }
}

TEST(LogReader, ABadRowCostsOnlyItself) {
  const Outcome outcome =
      read(kHeader +
           "a,r,in,14/03/2026 08:00\nb,r,in,soon\n,r,in,14/03/2026\nb,r,up,14/03/2026\nb,,in,14/03/2026\n"
           "1.23457E+11,r,in,14/03/2026\nb,r,in,14/03/2026,east\nb,r,in,31/02/2026\nb,r,in,03/06/2026\n"
           "a,r,out,01/04/2026 09:00\n");
  EXPECT_THAT(outcome.events, ElementsAre("03-14T08:00 r a in", "04-01T09:00 r a out"));
  EXPECT_THAT(outcome.rejected,
              ElementsAre(HasSubstr("3: timestamp \"soon\""), "4: person_id is empty",
                          HasSubstr("5: direction \"up\""), "6: zone_id is empty",
                          HasSubstr("rounded by a spreadsheet"), HasSubstr("8: the row has 5 cells"),
                          HasSubstr("is no date"), HasSubstr("ahead of the clock")));
  EXPECT_EQ(outcome.rows, 10);
}

TEST(LogReader, ALongFileThatThreadsShareIsReadAsIfRowByRow) {
  constexpr int kRows = 50'000;
  for (const int new_header_at : {10, kRows / 2 - 2, kRows / 2 - 1, kRows / 2, kRows - 10}) {
    std::string file = kHeader;
    Lines events;
    Lines rejected;
    for (int row = 0; row < kRows; ++row) {
      const std::string person = fmt::format("p{}", row % (kRows - 1));
      const std::string_view zone = row == kRows - 2 ? "R" : "r";
      if (row == new_header_at) {
        file += "Time,Direction,Room,User\n";
      } else if (row % 10'000 == 5) {
        file += row < new_header_at ? "a,r,,2026-03-14 08:00\n" : "2026-03-14 08:00,,r,a\n";
        rejected.push_back(fmt::format("{}: direction is empty", row + 2));
      } else {
        file += row < new_header_at ? fmt::format("{},{},in,2026-03-14 08:00\n", person, zone)
                                    : fmt::format("2026-03-14 08:00,in,{},{}\n", zone, person);
        events.push_back(fmt::format("03-14T08:00 {} {} in{}", zone, person, row == kRows - 1 ? " #1" : ""));
      }
    }
    const Outcome outcome = read(file);
    EXPECT_TRUE(outcome.events == events) << new_header_at << outcome.refusal;
    EXPECT_EQ(outcome.rejected, rejected);
    EXPECT_EQ(outcome.rows, kRows - 1);
    EXPECT_THAT(outcome.notes, testing::Contains(HasSubstr("counted as two zones")));
  }
}

TEST(LogReader, AListOfArrivalsNeedsOnlyItsDirection) {
  EXPECT_THAT(read("Name,Check In\na,2026-03-14 08:00\n", {{.set = {"direction=in"}}}).events,
              ElementsAre("03-14T08:00 main a in"));
}

TEST(LogReader, DatesThatReadAlikeInEveryOrderNeedNoFlag) {
  EXPECT_THAT(read(kHeader + "a,r,in,03/03/2026 08:00\n").events, ElementsAre("03-03T08:00 r a in"));
}

TEST(LogReader, LocalTimesFollowTheSitesClockChanges) {
  const std::string rows =
      "a,r,in,2026-03-28 12:00\na,r,in,2026-03-29 01:00\na,r,in,2026-03-29 12:00\na,r,in,2026-03-30 12:00\n";
  EXPECT_THAT(
      read(kHeader + rows, {}, {.timezone = "Europe/Berlin"}).events,
      ElementsAre("03-28T11:00 r a in", "03-29T00:00 r a in", "03-29T10:00 r a in", "03-30T10:00 r a in"));
}

TEST(LogReader, FiltersOnOneColumnAreAlternativesAndOnTwoAreBothNeeded) {
  const Outcome outcome =
      read(kHeader + "a,r,in,2026-03-14\nb,R,in,2026-03-15\nc,r,in,never\na,s,in,2026-03-16\n",
           {{.where = {"person_id=a", "person_id=b", "zone_id=r"}}});
  EXPECT_THAT(outcome.events, ElementsAre("03-14T00:00 r a in", "03-15T00:00 R b in"));
  EXPECT_EQ(outcome.skipped, 2);
}

TEST(LogReader, EqualTimesKeepTheirOrderWhicheverWayTheFileRuns) {
  const Lines rows{"a,r,in,2026-03-14 08:00\n", "a,r,out,2026-03-14 12:00\n", "b,r,in,2026-03-14 12:00\n",
                   "a,r,in,2026-03-14 12:00\n"};
  const Lines want{"03-14T08:00 r a in", "03-14T12:00 r a out", "03-14T12:00 r b in",
                   "03-14T12:00 r a in #1"};
  EXPECT_EQ(read(kHeader + rows[0] + rows[1] + rows[2] + rows[3]).events, want);
  EXPECT_EQ(read(kHeader + rows[3] + rows[2] + rows[1] + rows[0]).events, want);
}

TEST(LogReader, EqualAnonymousRowsAreTwoCrossingsInOneFileAndTheSameTwoInAnother) {
  const std::string file = "Room,Direction,People,Time\nr,in,2,2026-03-14 08:00\nr,in,2,2026-03-14 08:00\n";
  EXPECT_THAT(read_all({file, file}, {.anonymous = true}).events,
              ElementsAre("03-14T08:00 r +2 -0", "03-14T08:00 r +2 -0 #1", "03-14T08:00 r +2 -0",
                          "03-14T08:00 r +2 -0 #1"));
}

TEST(LogReader, JsonHoldsAllFiveKindsAndARepeatedSensorEventStaysADuplicate) {
  std::string file;
  for (const char* fields : {R"("card_id":7,"direction":"in")", R"("present":["a",2,"a"])", R"("in":3)",
                             R"("in":3)", R"("device_id":"d","in_total":40)", R"("count":0)"}) {
    file += fmt::format(R"({{"zone_id":"r","timestamp":"2026-03-14",{}}})", fields) + '\n';
  }
  EXPECT_THAT(read(file).events,
              ElementsAre("03-14T00:00 r card 7 in", "03-14T00:00 r 2 present", "03-14T00:00 r +3 -0 #1",
                          "03-14T00:00 r +3 -0 #1", "03-14T00:00 r totals 40 -1", "03-14T00:00 r =0 #2"));
}

TEST(LogReader, VisitsMergeWhereTheyOverlapAndStayApartWhereTheyTouch) {
  const Outcome outcome = read(
      "Name,Date,In,Out\na,2026-03-14,09:00,10:00\na,2026-03-14,08:00,08:45\na,2026-03-14,08:30,09:00\n"
      "b,2026-03-14,11:00,11:00\nc,2026-03-14,12:00,\nd,2026-03-14,22:00,06:00\n"
      "e,,2026-03-14 09:00,2026-03-14 08:00\n");
  EXPECT_THAT(outcome.events,
              ElementsAre("03-14T08:00 main a in #1", "03-14T09:00 main a out", "03-14T09:00 main a in #1",
                          "03-14T10:00 main a out", "03-14T11:00 main b in #1", "03-14T11:00 main b out #2",
                          "03-14T12:00 main c in #1", "03-14T22:00 main d in #1", "03-15T06:00 main d out"));
  EXPECT_THAT(outcome.rejected, ElementsAre(HasSubstr("is before start")));
  EXPECT_THAT(outcome.notes, AllOf(testing::Contains(HasSubstr("next day")),
                                   testing::Contains(HasSubstr("zone is \"main\""))));
}

TEST(LogReader, PunchesAlternateAcrossFilesAndStartAfreshEachPeriod) {
  const Outcome outcome =
      read_all({"Name,Time\na,2026-03-14 13:00\na,2026-03-15 08:00\n",
                "Name,Time\na,2026-03-14 08:00:00\na,2026-03-14 08:00:40\na,2026-03-14 12:00\n"},
               {.alternate = true});
  EXPECT_THAT(outcome.events, ElementsAre("03-14T08:00 main a in", "03-14T12:00 main a out",
                                          "03-14T13:00 main a in", "03-15T08:00 main a in"));
  EXPECT_EQ(outcome.repeats, 1);
}

TEST(LogReader, DevicesFillInZoneAndDirectionButAnUntrustedClockRejectsItsRows) {
  SiteSettings settings;
  settings.devices["east"] = {.zone_id = "hall", .direction = Direction::out};
  settings.devices["west"] = {.zone_id = "hall", .direction = Direction::in, .server_clock = true};
  const Outcome outcome =
      read("Name,Reader,Time\na,east,2026-03-14 08:00\na,west,2026-03-14 09:00\n", {}, settings);
  EXPECT_THAT(outcome.events, ElementsAre("03-14T08:00 hall a out"));
  EXPECT_THAT(outcome.rejected, ElementsAre(HasSubstr("clock = \"server\"")));
}

TEST(LogReader, RefusedSwipesAreLeftOutAndLookalikeIdsArePointedOut) {
  EXPECT_THAT(read("person_id,zone_id,direction,timestamp,Result\n"
                   "ann,r 2,in,2026-03-14,OK\n"
                   "bob,r 2,in,2026-03-14,Access denied\n"
                   "Ann.,r\u00A02,in,2026-03-14,OK\n")
                  .notes,
              ElementsAre(HasSubstr("left out 1 row "), HasSubstr("two zones"),
                          HasSubstr("\"ann\" and \"Ann.\" are counted as two people")));
}

}  // namespace
}  // namespace headcount::files
