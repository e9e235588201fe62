// From bytes to cells, and from a cell to a time or a number.

#include <gmock/gmock.h>

#include "formats/files/tables.hpp"
#include "formats/files/words.hpp"
#include "formats/files/written_time.hpp"
#include "formats/times.hpp"

namespace headcount::files {
namespace {

using testing::HasSubstr;

/// "LINE:cell|cell " for each row, or the message of the refusal.
std::string rows_of(std::string_view bytes, const std::string& encoding = "UTF-8") {
  const auto tables = read_tables(bytes, encoding, [](std::string_view cell) { return cell == "id"; });
  if (!tables) return tables.error().message;
  std::string text;
  for (std::size_t index = 0; index < tables->front().size(); ++index) {
    const Row row = tables->front()[index];
    text += std::to_string(row.line()) + (row.size() == 0 ? ":broken" : ":");
    for (std::size_t column = 0; column < row.filled(); ++column) (text += column ? "|" : "") += row[column];
    text += ' ';
  }
  return text;
}

TEST(Tables, EverySeparatorAndLineEndGivesTheSameCells) {
  for (const char* text : {"a,b\nc,d\n", "a;b\r\nc;d", "a\tb\rc\td\r", "a|b\nc|d\n",
                           "\uFEFF\"a\", \"b\"\n c ,d\u00A0\n", "a,=\"b\"\nc,d\n,\n  \n"}) {
    EXPECT_EQ(rows_of(text), "1:a|b 2:c|d ") << text;
  }
}

TEST(Tables, TheHeaderOrASepLineDecidesBetweenSeparators) {
  EXPECT_EQ(rows_of("id;x\n1;a,b,c\n2;d,e,f\n3,4,5\n6,7,8\n"), "1:id|x 2:1|a,b,c 3:2|d,e,f 4:3,4,5 5:6,7,8 ");
  EXPECT_EQ(rows_of("sep=;\na,b;c,d\n"), "2:a,b|c,d ");
}

TEST(Tables, ASepLineNeverCutsACharacterInTwo) { EXPECT_EQ(rows_of("sep=§\na§b"), "1:sep=§ 2:a§b "); }

TEST(Tables, RowsKeepTheirLinesPastBlankRowsAndQuotedLineBreaks) {
  EXPECT_EQ(rows_of("a,b\n\n\"c\r\nd\",\"e\"\"\"\nf,5\" disk\n"), "1:a|b 3:c\r\nd|e\" 5:f|5\" disk ");
}

TEST(Tables, AQuoteThatNeverClosesBreaksOnlyItsOwnRow) {
  EXPECT_EQ(rows_of("a,b\n\"c,d\ne,f\n\"g\",h\ni,\"j"), "1:a|b 2:broken 3:e|f 4:g|h 5:broken ");
}

TEST(Tables, TextIsDecodedOnlyAsTheNamedEncoding) {
  EXPECT_EQ(rows_of("a,b\n\xBD\xF8,c\n", "gbk"), "1:a|b 2:进|c ");
  EXPECT_EQ(rows_of(std::string_view("\xFF\xFEx\0,\0y\0", 8), "utf-16"), "1:x|y ");
  EXPECT_THAT(rows_of("a,b\n\xBD\xF8,c\n"), testing::AllOf(HasSubstr("line 2"), HasSubstr("--encoding")));
  EXPECT_THAT(rows_of("a,b\n\xE8\xBF"), HasSubstr("--encoding"));
  EXPECT_THAT(rows_of("a,b\n", "morse"), HasSubstr("--encoding \"morse\" is not known"));
}

TEST(Tables, JsonObjectsBecomeRowsUnderAllTheirKeys) {
  // The items of an array go by their numbers, and other objects by their lines.
  const std::string want = "1:a|b.c|d 1:1 2:|x|[2,3] ";
  EXPECT_EQ(rows_of("[\n{\"a\":1},\n{\"b\":{\"c\":\"x\"},\"a\":null,\"d\":[2,3]}]"), want);
  EXPECT_EQ(rows_of("\n{\"a\":1.0}\n{\"b\":{\"c\":\"x\"},\"d\":[2,3]}\n"), "1:a|b.c|d 2:1 3:|x|[2,3] ");
  EXPECT_EQ(rows_of("{\"n\":2,\"events\":[\n{\"a\":1},\n{\"b\":{\"c\":\"x\"},\"d\":[2,3]}]}"), want);
}

TEST(Tables, ABadLineOfNdjsonIsOneRowButACutArrayIsRefused) {
  EXPECT_EQ(rows_of("1}\n{\"a\":1}\n{\"a\":\n{\"a\":3}\n7\n"), "1:a 1:broken 2:1 3:broken 4:3 5:broken ");
  EXPECT_THAT(rows_of("[{\"a\":1},\n{\"a\":"), HasSubstr("line 2: not JSON"));
  EXPECT_THAT(rows_of("[{\"a\":" + std::string(100'000, '[')), HasSubstr("too deep"));
}

TEST(Tables, FilesOfOtherKindsAreRefusedByName) {
  EXPECT_THAT(rows_of(""), HasSubstr("empty"));
  EXPECT_THAT(rows_of("\xD0\xCF\x11\xE0 and so on"), HasSubstr("not a readable xls"));
  EXPECT_THAT(rows_of("PK\x03\x04 and no more"), HasSubstr("not a readable xlsx"));
}

std::string time_of(std::string_view text, DateOrder order = DateOrder::dmy) {
  const std::optional<WrittenTime> time = scan_time(text);
  const auto day = time && time->date ? time->date->read_as(order) : std::nullopt;
  if (!day) return "none";
  const Duration clock = time->clock.value_or(Duration{}) - time->offset.value_or(Duration{});
  return format_time(Instant{day->time_since_epoch() + clock}, TimeZone{});
}

TEST(WrittenTimes, EverydaySpellingsOfOneMomentAgree) {
  for (const char* text : {"2026-03-14 20:05",
                           "2026-03-14T20:05:00.000Z",
                           "2026/3/14 8:05 PM",
                           "14.03.2026 20.05",
                           "14/03/26 20:05:00",
                           "14-Mar-26 8:05pm",
                           "Saturday, March 14th, 2026 at 8:05 p.m.",
                           "Sat Mar 14 20:05:00 UTC 2026",
                           "14/Mar/2026:21:05:00 +0100",
                           "Sat Mar 14 2026 15:05:00 GMT-0500 (Central Daylight Time)",
                           "20:05 14-03-2026",
                           "2026年3月14日 下午8:05",
                           "26年3月14日 星期六 20时05分",
                           "２０２６－０３－１４　２０：０５",
                           "2026-03-14 8:05\u202FPM",
                           "20260314200500",
                           "202603142005",
                           "20260314T200500Z",
                           "14032026 2005",
                           "2026-03-15T04:05+08:00",
                           "1773518700",
                           "1773518700000",
                           "1773518700000000",
                           "46095.83681",
                           "46095,83681",
                           "2026-03-14 12:00:00 AM 20:05"}) {
    EXPECT_EQ(time_of(text), "2026-03-14T20:05:00Z") << text;
  }
}

TEST(WrittenTimes, MidnightNoonAndFractionsAreExact) {
  for (const auto& [text, want] : {std::pair("2026-03-14 12:30 AM", "2026-03-14T00:30:00Z"),
                                   {"2026-03-14 12:30 PM", "2026-03-14T12:30:00Z"},
                                   {"2026/3/14 上午12:30", "2026-03-14T00:30:00Z"},
                                   {"2026/3/14 中午1:30", "2026-03-14T13:30:00Z"},
                                   {"2026-03-14 24:00", "2026-03-15T00:00:00Z"},
                                   {"2026-03-14", "2026-03-14T00:00:00Z"},
                                   {"14/03/98 8 am", "1998-03-14T08:00:00Z"},
                                   {"2026-03-14 08:00:01,1234567", "2026-03-14T08:00:01.123456Z"}}) {
    EXPECT_EQ(time_of(text), want) << text;
  }
}

TEST(WrittenTimes, TheOrderDecidesOnlyWhatTheDateLeavesOpen) {
  EXPECT_EQ(time_of("03/04/05", DateOrder::ymd), "2003-04-05T00:00:00Z");
  EXPECT_EQ(time_of("03/04/05", DateOrder::dmy), "2005-04-03T00:00:00Z");
  EXPECT_EQ(time_of("03/04/05", DateOrder::mdy), "2005-03-04T00:00:00Z");
  EXPECT_EQ(time_of("2026-03-04", DateOrder::dmy), "2026-03-04T00:00:00Z");
}

TEST(WrittenTimes, WhatWouldNeedAGuessIsNoTime) {
  for (const char* text :
       {"", "yesterday", "2026-03-14 08:00 CST", "2026-03-14 08", "2026-02-30", "2026-03-14 25:00",
        "2026-03-14 08:61", "2026-03-14 13:00 AM", "Mar 14 08:00", "2026-03-14 08:00 09:00", "17",
        "2026-03-14 08:00+99", "2026/3/14 晚上12:10", "2026-03-14 08:00:00 5"}) {
    EXPECT_EQ(time_of(text), "none") << text;
  }
}

TEST(Numbers, OnlySpellingsWithOneMeaningAreRead) {
  for (const char* text :
       {"1234567", "001234567", "1,234,567", "1 234 567", "1234567.0", "1.234567E+06", "+1234567"}) {
    EXPECT_EQ(whole_number(text), 1'234'567) << text;
  }
  for (const char* text :
       {"", "1.234", "1,234", "1.5", "1.23E+06", "12,34,567", "n/a", "99999999999999999999"}) {
    EXPECT_EQ(whole_number(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace headcount::files
