// Estimates against simulated places whose true count is known.

#include <gmock/gmock.h>

#include "counting/forecast.hpp"
#include "counting/ledger.hpp"
#include "support/building.hpp"

namespace headcount {
namespace {

Ledger::Report estimate(std::vector<Event> events, const std::vector<Instant>& moments,
                        Instant now = kStart + 2400h, std::string_view settings = "{}") {
  std::ranges::sort(events, {}, &Event::timestamp);
  Ledger ledger(settings_from(settings), now);
  for (const Event& event : events) ledger.add(event);
  const Window window = ledger.periods_touched();
  return std::move(ledger).report(window, {Step::Unit::day}, moments).value();
}

Heads heads_at(Duration time, const std::vector<Event>& events, Instant now = kStart + 2400h,
               std::string_view settings = "{}") {
  return estimate(events, {kStart + time}, now, settings).occupancy.front().heads;
}

struct Errors {
  double live = 0, hindsight = 0, counted = 0, in_range = 0, mean = 0;
};

/// The means over every hour of the days from `first_day` up to `days`.
Errors errors_of(const Building& building, int first_day, int days) {
  const Building::Days run = building.run(days + 2);
  std::vector<Instant> moments;
  for (int hour = 24 * first_day; hour < 24 * days; ++hour) moments.push_back(kStart + hour * 1h + 1min);
  Errors sums;
  for (const Occupancy& occupancy : estimate(run.events, moments).occupancy) {
    const std::int64_t truth = run.truth_at(occupancy.timestamp);
    const auto add = [&](double& sum, std::int64_t value) {
      sum += static_cast<double>(value) / static_cast<double>(moments.size());
    };
    add(sums.live, std::abs(occupancy.heads.as_shown - truth));
    add(sums.hindsight, std::abs(occupancy.count - truth));
    add(sums.counted, std::abs(occupancy.heads.counted - truth));
    add(sums.in_range, occupancy.heads.low <= truth && truth <= occupancy.heads.high);
    add(sums.mean, truth);
  }
  return sums;
}

TEST(Estimates, ANewZoneIsPlainArithmeticThatSettlesAtFour) {
  const std::vector events{crossings("r", 23h, 9, 2)};
  EXPECT_EQ(heads_at(28h - 1us, events).count, 7);
  EXPECT_EQ(heads_at(28h - 1us, events).counted, 7);
  EXPECT_EQ(heads_at(28h, events), Heads{});
}

TEST(Estimates, ANewZoneWithHoursSettlesWhileItIsClosed) {
  const std::vector events{crossings("r", 23h, 9)};
  const std::string_view club = R"({"hours": "20:00-06:00"})";
  EXPECT_EQ(heads_at(29h, events, kStart + 99h, club).count, 9);
  EXPECT_EQ(heads_at(37h, events, kStart + 99h, club).count, 0);
}

TEST(Estimates, ASteadyLossOfExitsIsLearnedAndHindsightDoesBetterStill) {
  const Errors errors = errors_of({.missed_out = 0.06}, 7, 28);
  EXPECT_LT(errors.live, errors.counted / 3);
  EXPECT_LT(errors.hindsight, errors.live);
  EXPECT_GT(errors.in_range, 0.9);
}

TEST(Estimates, APerfectCounterIsLeftAlone) {
  const Errors errors = errors_of({}, 0, 21);
  EXPECT_EQ(std::pair(errors.live, errors.hindsight), std::pair(0.0, 0.0));
}

TEST(Estimates, AnErrorThatIsChanceIsNotScaled) {
  const Errors errors = errors_of({.missed_in = 0.08, .missed_out = 0.08}, 0, 28);
  EXPECT_LE(errors.live, 1.05 * errors.counted);
}

TEST(Estimates, AClubLearnsToSettleByDay) {
  const Building club{.arrivals = [](int hour) { return hour >= 22 || hour < 4 ? 80.0 : 0.0; },
                      .stay = 3h,
                      .missed_out = 0.03};
  const Errors errors = errors_of(club, 7, 21);
  EXPECT_LT(errors.live, errors.mean / 10);
}

TEST(Estimates, AZoneThatNeverEmptiesKeepsABelievableLevel) {
  for (const double missed_out : {0.0, 0.05}) {
    for (const double swing : {0.0, 15.0}) {
      const Building ward{.arrivals = [&](int hour) { return 30 + swing * std::sin((hour - 9) * 0.2618); },
                          .stay = 4h,
                          .missed_out = missed_out};
      const Errors errors = errors_of(ward, 14, 42);
      EXPECT_LT(errors.live, errors.mean / 3) << missed_out << " " << swing;
    }
  }
}

TEST(Hindsight, WaitsForTheDayToSettleAndThenSpreadsItsImbalance) {
  const std::vector events{crossings("r", 9h, 100), crossings("r", 17h, 0, 90)};
  EXPECT_EQ(heads_at(12h, events, kStart + 28h - 1us).count, 100);
  const Heads noon = heads_at(12h, events, kStart + 28h);
  EXPECT_EQ(std::tuple(noon.count, noon.as_shown, noon.counted), std::tuple(95, 100, 100));
  EXPECT_EQ(heads_at(23h, events).count, 0);
}

TEST(Hindsight, SpreadsNothingWhereExitsAreNotCountedOrTheLogIsCutShort) {
  EXPECT_EQ(heads_at(12h, {crossings("r", 9h, 100), crossings("r", 17h, 30)}).count, 100);
  std::vector<Event> events =
      Building{.arrivals = [](int hour) { return hour >= 8 ? 300.0 : 0.0; }}.run(1).events;
  std::erase_if(events, [](const Event& event) { return event.timestamp > kStart + 14h; });
  EXPECT_EQ(heads_at(13h, events).count, heads_at(13h, events).counted);
}

TEST(Hindsight, AHandCountIsAnAnchorOnBothSidesAtOnce) {
  const std::vector events{crossings("r", 9h, 25), crossings("r", 10h, 25), event_in("r", 11h, Count{40}),
                           crossings("r", 12h, 1)};
  const auto count_at = [&](Duration time) { return heads_at(time, events, kStart + 13h).count; };
  EXPECT_EQ(std::tuple(count_at(9h), count_at(10h), count_at(11h), count_at(12h)),
            std::tuple(20, 40, 40, 41));
}

TEST(Hindsight, ClearingARoomInTheEveningDoesNotEraseItsDay) {
  const std::vector events{crossings("r", 9h, 30), event_in("r", 17h, Count{0})};
  EXPECT_EQ(std::pair(heads_at(12h, events).count, heads_at(13h, events).count), std::pair(30L, 0L));
}

TEST(Outages, ADeadDayHasNoCoverageAndItsNeighboursHaveAll) {
  for (const bool only_exits : {false, true}) {
    std::vector<Event> events = Building{}.run(20).events;
    for (Event& event : events) {
      auto& crossed = std::get<Crossings>(event.what);
      if (Window{kStart + 16 * 24h, kStart + 17 * 24h}.contains(event.timestamp))
        crossed = {only_exits ? crossed.in : 0, 0};
    }
    for (const Bucket& bucket : estimate(events, {}).buckets) {
      EXPECT_NEAR(bucket.figures.coverage(), bucket.window.from == kStart + 16 * 24h ? 0 : 1, 0.1)
          << only_exits << " on day " << (bucket.window.from - kStart) / 24h;
    }
  }
}

TEST(Outages, ACounterThatIsSwappedForANewOneIsNotMissed) {
  std::vector<Event> events = Building{}.run(20).events;
  for (Event& event : events) event.device_id = event.timestamp < kStart + 16 * 24h ? "old" : "new";
  for (const Bucket& bucket : estimate(events, {}).buckets) EXPECT_EQ(bucket.figures.coverage(), 1);
}

TEST(Outages, WidenTheRangeToHoldThoseWhoWereMissed) {
  Building::Days run = Building{}.run(20);
  std::erase_if(run.events, [](const Event& event) { return event.timestamp > kStart + 16 * 24h; });
  const Duration noon = 16 * 24h + 12h;
  EXPECT_GE(heads_at(noon, run.events).high, run.truth_at(kStart + noon));
}

TEST(Estimates, ALibraryWhereAFewStayAllNightSettlesToThem) {
  const Building library{.arrivals = [](int hour) { return hour >= 8 && hour < 22 ? 300.0 : 15.0; },
                         .stay = 3h,
                         .missed_out = 0.05};
  EXPECT_LT(errors_of(library, 7, 21).live, 20);
}

TEST(Forecast, ACrowdAtAnHourThatIsUsuallyEmptySaysNothingAboutTheUsualRush) {
  HourlyCounts past;
  for (int hour = 0; hour < 28 * 24 + 5; ++hour)
    past.means.emplace_back(hour % 24 >= 8 && hour % 24 < 16 ? 500 : 0);
  std::fill(past.means.end() - 3, past.means.end(), 500);
  EXPECT_LT(forecast(past, {}, 5).back()->expected, 800);
}

TEST(Forecast, FollowsADayThatIsBusierThanUsualWhereSuchDaysStayBusy) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat.
  HourlyCounts past;
  const auto usual = [](int hour) { return hour >= 8 && hour < 20 ? 100.0 : 0.0; };
  for (int day = 0; day < 42; ++day) {
    const double level = std::uniform_real_distribution(0.5, 1.5)(random);
    for (int hour = 0; hour < 24; ++hour) past.means.emplace_back(level * usual(hour));
  }
  for (int hour = 0; hour < 12; ++hour) past.means.emplace_back(1.5 * usual(hour));
  const auto hours = forecast(past, {}, 168);
  EXPECT_NEAR(hours[2]->expected, 150, 15);
  EXPECT_NEAR(hours[14]->expected, 0, 5);
  EXPECT_NEAR(hours[72]->expected, 100, 30);
}

TEST(Forecast, LeavesOutHoursWithNoDataAndSaysNothingWithoutAny) {
  HourlyCounts past{.means = std::vector<std::optional<double>>(672, 50.0)};
  std::fill_n(past.means.begin() + 504, 24, std::nullopt);
  EXPECT_NEAR(forecast(past, {}, 1).front()->expected, 50, 0.01);
  EXPECT_FALSE(forecast({.means = std::vector<std::optional<double>>(672)}, {}, 1).front());
}

}  // namespace
}  // namespace headcount
