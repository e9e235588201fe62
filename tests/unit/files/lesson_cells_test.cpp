#include "formats/files/lesson_cells.hpp"

#include <gmock/gmock.h>

#include "formats/times.hpp"

namespace headcount::files {
namespace {

/// The days as ISO numbers, or the message of the refusal.
std::string days_in(std::string_view cell, bool monday_is_one = false) {
  const auto days = read_weekdays(cell, monday_is_one);
  if (!days) return days.error().message;
  std::string text;
  for (const std::chrono::weekday day : *days) text += std::to_string(day.iso_encoding());
  return text;
}

std::string times_in(std::string_view start, std::string_view end) {
  const Result<LessonTimes> times = read_lesson_times(start, end);
  return times ? format_time_of_day(times->start) + '-' + format_time_of_day(times->end)
               : times.error().message;
}

TEST(LessonCells, WeekdaysAreReadAsPeopleWriteThem) {
  for (const auto& [cell, days] : {std::pair("Tue Thu", "24"),
                                   {"THURSDAY, tuesday", "24"},
                                   {"Tues. & Thurs.", "24"},
                                   {"TTh", "24"},
                                   {"MWF", "135"},
                                   {"Mo/We/Fr", "135"},
                                   {"Mondays and Weds", "13"},
                                   {"Mon–Fri", "12345"},
                                   {"Monday to Wednesday", "123"},
                                   {"Mon-Tue, Thu-Fri", "1245"},
                                   {"Sun-Tue", "127"},
                                   {"weekdays", "12345"},
                                   {"SatSun", "67"},
                                   {"周一至周五", "12345"},
                                   {"星期二、四", "24"},
                                   {"礼拜天", "7"},
                                   {"周3", "3"},
                                   {R"(["tue","thu"])", "24"}})
    EXPECT_EQ(days_in(cell), days) << cell;
}

TEST(LessonCells, DoubtfulWeekdaysAreRefused) {
  for (const char* cell : {"T", "S", "MTWTF", "Mon-", "Mon-Wed-Fri", "daily", "Mi", "Monthly"})
    EXPECT_THAT(days_in(cell), testing::HasSubstr("is no weekday")) << cell;
  EXPECT_THAT(days_in("2"), testing::HasSubstr("from Monday or from Sunday"));
  EXPECT_EQ(days_in("2,4-5", true), "245");
  EXPECT_THAT(days_in("0", true), testing::HasSubstr("is no weekday"));
}

TEST(LessonCells, TimesAreReadAsPeopleWriteThem) {
  for (const auto& [start, end, times] : {std::tuple("9:00", "9:45", "09:00-09:45"),
                                          {"9.00", "9.45", "09:00-09:45"},
                                          {"0900", "945", "09:00-09:45"},
                                          {"9h", "9h45", "09:00-09:45"},
                                          {"0.375", "0,40625", "09:00-09:45"},
                                          {"09:00:00", "09:44:59.999", "09:00-09:45"},
                                          {"09:00 – 09:45", "", "09:00-09:45"},
                                          {"9.00-9.45", "", "09:00-09:45"},
                                          {"1:00 PM", "1.45pm", "13:00-13:45"},
                                          {"1-1:45 p.m.", "", "13:00-13:45"},
                                          {"11:30-12:15pm", "", "11:30-12:15"},
                                          {"11am to 1pm", "", "11:00-13:00"},
                                          {"下午2:00~2:45", "", "14:00-14:45"},
                                          {"22:00", "24:00", "22:00-00:00"},
                                          {"22:00", "06:00", "22:00-06:00"},
                                          {"1899-12-30 09:00", "1899-12-30 09:45", "09:00-09:45"}})
    EXPECT_EQ(times_in(start, end), times) << start;
}

TEST(LessonCells, DoubtfulTimesAreRefused) {
  for (const auto& [start, end, message] : {std::tuple("1:30", "2:15", "may be 01:30 or 13:30"),
                                            {"12:30", "1:15", "is not after the start"},
                                            {"09:00", "09:00", "is not after the start"},
                                            {"1", "2", "not a time of day"},
                                            {"3-4", "", "not a time of day"},
                                            {"9.5", "10.5", "not a time of day"},
                                            {"09:00", "", "end is empty"},
                                            {"25:00", "26:00", "not a time of day"}})
    EXPECT_THAT(times_in(start, end), testing::HasSubstr(message)) << start;
}

}  // namespace
}  // namespace headcount::files
