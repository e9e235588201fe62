#include <gmock/gmock.h>

#include "counting/rulebook.hpp"
#include "formats/durations.hpp"
#include "formats/times.hpp"
#include "support/events.hpp"

namespace headcount {
namespace {

using testing::ElementsAre;

/// The buckets' starts, after the first, as local times without the year.
std::vector<std::string> boundaries(const Rulebook& rulebook, const char* from, const char* to,
                                    const char* by) {
  const TimeZone& zone = rulebook.timezone();
  const Window window{*parse_time(from, zone, "from"), *parse_time(to, zone, "to")};
  const std::vector<Window> buckets = rulebook.buckets(window, *parse_step(by, "by"), 100).value();
  std::vector<std::string> starts;
  for (const Window& bucket : std::span(buckets).subspan(1))
    starts.push_back(format_time(bucket.from, zone).substr(5));
  return starts;
}

Rulebook in_zone(const std::string& timezone, std::vector<TimeOfDay> periods = {0h}) {
  return Rulebook({.timezone = timezone, .periods = std::move(periods)});
}

TEST(Calendar, APeriodStartThatAClockChangeSkipsOrRepeatsTakesTheOffsetBeforeIt) {
  const Rulebook berlin = in_zone("Europe/Berlin", {2h + 30min, 3h + 15min});
  EXPECT_THAT(boundaries(berlin, "2026-03-29", "2026-03-30", "period"),
              ElementsAre("03-29T03:15:00+02:00", "03-29T03:30:00+02:00"));
  EXPECT_THAT(boundaries(berlin, "2026-10-25", "2026-10-26", "period"),
              ElementsAre("10-25T02:30:00+02:00", "10-25T03:15:00+01:00"));
}

TEST(Calendar, HoursFollowTheWallClockThroughAChange) {
  EXPECT_THAT(boundaries(in_zone("Europe/Berlin"), "2026-10-25T01:30", "2026-10-25T03:30", "hour"),
              ElementsAre("10-25T02:00:00+02:00", "10-25T02:00:00+01:00", "10-25T03:00:00+01:00"));
  EXPECT_THAT(boundaries(in_zone("Europe/Berlin"), "2026-03-29T00:30", "2026-03-29T04:30", "hour"),
              ElementsAre("03-29T01:00:00+01:00", "03-29T03:00:00+02:00", "03-29T04:00:00+02:00"));
  EXPECT_THAT(boundaries(in_zone("Asia/Kathmandu"), "2026-03-02T08:10", "2026-03-02T09:10", "hour"),
              ElementsAre("03-02T09:00:00+05:45"));
  EXPECT_THAT(boundaries(in_zone("Australia/Lord_Howe"), "2026-10-04T01:10", "2026-10-04T03:10", "hour"),
              ElementsAre("10-04T02:30:00+11:00", "10-04T03:00:00+11:00"));
}

TEST(Calendar, ADurationUnderADayIsCountedFromMidnight) {
  EXPECT_THAT(boundaries(in_zone("Europe/Berlin"), "2026-10-25", "2026-10-25T13:00", "6h"),
              ElementsAre("10-25T06:00:00+01:00", "10-25T12:00:00+01:00"));
  EXPECT_THAT(boundaries(in_zone("UTC"), "2026-03-02T15:00", "2026-03-03T08:00", "7h"),
              ElementsAre("03-02T21:00:00Z", "03-03T00:00:00Z", "03-03T07:00:00Z"));
}

TEST(Calendar, DaysWeeksAndMonthsStartAtLocalMidnight) {
  const Rulebook berlin = in_zone("Europe/Berlin", {4h});
  EXPECT_THAT(boundaries(berlin, "2026-03-22T23:00", "2026-04-02", "week"),
              ElementsAre("03-23T00:00:00+01:00", "03-30T00:00:00+02:00"));
  EXPECT_THAT(boundaries(berlin, "2026-01-31", "2026-04-02", "month"),
              ElementsAre("02-01T00:00:00+01:00", "03-01T00:00:00+01:00", "04-01T00:00:00+02:00"));
  EXPECT_THAT(boundaries(berlin, "2026-03-28T09:00", "2026-04-02", "2d"),
              ElementsAre("03-30T00:00:00+02:00", "04-01T00:00:00+02:00"));
  // One clock skipped midnight, and another a whole day.
  EXPECT_THAT(boundaries(in_zone("America/Santiago"), "2024-09-07", "2024-09-09", "day"),
              ElementsAre("09-08T01:00:00-03:00"));
  EXPECT_THAT(boundaries(in_zone("Pacific/Apia"), "2011-12-29", "2012-01-01", "day"),
              ElementsAre("12-31T00:00:00+14:00"));
}

TEST(Calendar, EarlierPeriodsKeepTheCalendarThatTheyWereCountedUnder) {
  const Rulebook changed = in_zone("UTC").with_settings({.periods = {4h}}, kStart);
  EXPECT_THAT(boundaries(changed, "2026-02-28T12:00", "2026-03-03T12:00", "period"),
              ElementsAre("03-01T00:00:00Z", "03-02T00:00:00Z", "03-02T04:00:00Z", "03-03T04:00:00Z"));
  EXPECT_EQ(in_zone("UTC").first_difference(changed), kStart);
}

TEST(Calendar, ANameOrACapacityNeedsNoRecount) {
  const Rulebook named = in_zone("UTC").with_settings(
      settings_from(R"({"zones": {"r": {"name": "Room", "capacity": 3}}})"), kStart);
  EXPECT_EQ(named.epochs().size(), 1);
  EXPECT_EQ(in_zone("UTC").first_difference(named), std::nullopt);
}

TEST(Calendar, ATimeZoneIsAnIanaNameAndNeverAFile) {
  for (const char* name : {"", "localtime", "/etc/localtime", "../zoneinfo/UTC", "Mars/Olympus"})
    EXPECT_FALSE(TimeZone::named(name)) << name;
}

}  // namespace
}  // namespace headcount
