// The rules by example, with answers worked out from docs/counting.md. Random histories cover their mixtures.

#include <gmock/gmock.h>

#include <set>

#include "counting/ledger.hpp"
#include "counting/limits.hpp"
#include "support/events.hpp"

namespace headcount {
namespace {

constexpr std::string_view kBuilding = R"({"max_stay": "40m", "reset": true, "zones": {
  "hall": {}, "lab": {"parent_id": "hall", "max_stay": "20m"}, "cage": {"parent_id": "lab"},
  "shop": {"parent_id": "hall", "count_from": "sensors"},
  "class": {"carry_over": false, "max_stay": "20h"}, "depot": {"reset": false, "max_stay": "20h"}}})";

Ledger::Report report_of(std::vector<Event> events, Window window, std::span<const Instant> moments = {}) {
  std::ranges::sort(events, {}, &Event::timestamp);
  Ledger ledger(settings_from(kBuilding), kNever - 1h);
  for (const Event& event : events) EXPECT_TRUE(ledger.add(event));
  return std::move(ledger).report(window, {Step::Unit::all}, moments).value();
}

CountsById counts_at(Duration time, const std::vector<Event>& events) {
  return counts_in(report_of(events, {kStart, kStart}, std::array{kStart + time}).occupancy.front());
}

Figures figures_of(const std::string& zone, const std::vector<Event>& events,
                   Window window = {kStart, kStart + 24h}) {
  const std::vector<Bucket> buckets = report_of(events, window).buckets;
  return std::ranges::find(buckets, Subject{zone}, &Bucket::subject)->figures;
}

TEST(KnownPeople, AStayEndsAtItsInheritedDeadlineAndTheOneAroundItGoesOn) {
  const std::vector events{in("a", "hall", 0s), in("a", "cage", 1min)};
  EXPECT_EQ(counts_at(31min - 1us, events), (CountsById{{"", 1}, {"hall", 1}, {"lab", 1}, {"cage", 1}}));
  EXPECT_EQ(counts_at(31min, events), (CountsById{{"", 1}, {"hall", 1}}));
  EXPECT_EQ(counts_at(60min, events), CountsById{});
}

TEST(KnownPeople, WithoutCarryOverAStayEndsWithItsPeriodUnlessItBringsADeadline) {
  EXPECT_EQ(counts_at(24h, {in("a", "class", 23h), until(25h, in("b", "class", 23h))}),
            (CountsById{{"", 1}, {"class", 1}}));
}

TEST(KnownPeople, ADeadlineComesBeforeAnEventOfTheSameInstant) {
  const Figures figures =
      figures_of("hall", {in("a", "hall", 0s), in("a", "hall", 1h), out("a", "hall", 2h)});
  EXPECT_EQ(std::tuple(figures.entries, figures.expired, figures.exits, figures.unmatched_exits),
            std::tuple(2, 2, 0, 1));
}

TEST(KnownPeople, AVisitInWhichSomeoneWentUnseenForLongerThanMaxStayHasNoLength) {
  const auto visits = [](const std::string& zone, const std::vector<Event>& events) {
    return figures_of(zone, events).dwell.visits;
  };
  EXPECT_EQ(visits("hall", {in("a", "hall", 0s), in("a", "hall", 40min), out("a", "hall", 80min)}), 1);
  EXPECT_EQ(visits("hall", {in("a", "hall", 0s), in("a", "hall", 41min), out("a", "hall", 50min)}), 0);
  EXPECT_EQ(visits("hall", {until(2h, in("a", "hall", 0s)), out("a", "hall", 90min)}), 1);
  // Leaving the lab is a sighting in the hall, whose own limit is longer.
  const std::vector through_lab{in("a", "hall", 0s), in("a", "lab", 1min), out("a", "lab", 25min),
                                out("a", "hall", 55min)};
  EXPECT_EQ(std::pair(visits("lab", through_lab), visits("hall", through_lab)), std::pair(0L, 1L));
}

TEST(KnownPeople, OfTwoRollCallsThatTieTheLaterListStands) {
  EXPECT_EQ(counts_at(1min, {roll_call("hall", 0s, {"b"}), roll_call("hall", 0s, {"a", "c"})}),
            (CountsById{{"", 1}, {"hall", 1}}));
}

TEST(KnownPeople, ARollCallIsNoEntryForThoseAlreadyWithin) {
  const std::vector events{in("a", "lab", 0s), in("b", "lab", 0s), roll_call("hall", 1min, {"a", "c"})};
  EXPECT_EQ(std::pair(figures_of("hall", events).entries, figures_of("hall", events).exits),
            std::pair(3L, 1L));
  EXPECT_EQ(figures_of("lab", events).exits, 2);
}

TEST(KnownPeople, TheLatestOfTwoSessionsGoesByTheTreeOfItsOwnTime) {
  const Rulebook nested(settings_from(R"({"zones": {"b": {}, "a": {"parent_id": "b"}}})"));
  Replay replay(std::make_shared<const Rulebook>(nested.with_settings({}, kStart + 24h)));
  for (const Event& event : {in("p", "a", 23h, "x"), in("p", "b", 23h, "y")}) replay.add(event);
  replay.run_until(kStart + 25h);
  EXPECT_EQ(replay.people({}).people.at(0).zone_id, "a");
}

TEST(UnknownPeople, TotalsBecomeCrossings) {
  struct Case {
    const char* name;
    std::vector<std::pair<Duration, std::int64_t>> readings;
    std::int64_t crossed;
  };
  for (const auto& [name, readings, crossed] : std::vector<Case>{
           {"a fall of a tenth", {{0min, 50}, {1min, 45}, {2min, 47}}, 2},
           {"a larger fall", {{0min, 50}, {1min, 44}}, 44},
           {"a glitch of ten minutes", {{0min, 100}, {1min, 0}, {5min, 0}, {11min, 102}}, 2},
           {"one a moment longer", {{0min, 100}, {1min, 0}, {11min + 1us, 102}}, 102},
           {"a glitch under 100", {{0min, 99}, {1min, 0}, {2min, 102}}, 102},
           {"a glitch that first looked like a restart", {{0min, 500}, {1min, 3}, {2min, 504}}, 7},
           {"the largest step", {{0min, 0}, {1min, 10'000}, {2min, 20'001}}, 10'000},
           {"readings of one instant", {{0min, 12}, {0min, 10}, {0min, 15}}, 5}}) {
    std::vector<Event> events;
    events.reserve(readings.size());
    for (const auto& [time, value] : readings) events.push_back(total("depot", time, value));
    EXPECT_EQ(figures_of("depot", events).sensor_in, crossed) << name;
  }
  EXPECT_EQ(figures_of("", {total("lab", 0s, 0), total("lab", 1s, 10'001)}).flagged, 1);
}

TEST(UnknownPeople, AnInstantSetsThenSumsThenClamps) {
  const std::vector events{crossings("depot", 0s, 0, 9), with_seq(1, event_in("depot", 0s, Count{2})),
                           event_in("depot", 0s, Count{50}), crossings("depot", 0s, 8)};
  EXPECT_EQ(counts_at(0s, events).at("depot"), 1);
}

TEST(UnknownPeople, OnlyAWayInKeepsASensorCountAlive) {
  const std::vector events{crossings("hall", 0s, 5), crossings("hall", 59min, 0, 1),
                           crossings("depot", 0s, 5)};
  EXPECT_EQ(counts_at(1h, events), (CountsById{{"", 5}, {"depot", 5}}));
  EXPECT_EQ(counts_at(25h, events), (CountsById{{"", 5}, {"depot", 5}}));
  EXPECT_EQ(counts_at(30h, events), CountsById{});
}

TEST(Figures, AZoneCountedFromSensorsTakesItsBadgesOffItsParent) {
  EXPECT_EQ(counts_at(1min, {in("a", "shop", 0s), in("b", "shop", 0s), in("c", "lab", 0s),
                             crossings("shop", 0s, 1)}),
            (CountsById{{"", 2}, {"hall", 2}, {"shop", 1}, {"lab", 1}}));
}

TEST(Figures, UniqueTakesInVisitsOfNoLengthButNotThoseThatEndAsTheWindowStarts) {
  const Figures figures =
      figures_of("depot",
                 {in("gone", "depot", 0s), out("gone", "depot", 1h), in("blink", "depot", 1h),
                  out("blink", "depot", 1h), in("stays", "depot", 0s)},
                 {kStart + 1h, kStart + 2h});
  EXPECT_EQ(std::tuple(figures.unique, figures.seen, figures.peak), std::tuple(2, 1, 1));
}

TEST(Figures, DwellIsOfWholeVisitsThatAnEventEnded) {
  std::vector events{in("lost", "depot", 0s)};
  for (int minutes = 1; minutes <= 10; ++minutes) {
    events.push_back(in(std::to_string(minutes), "depot", 0s));
    events.push_back(out(std::to_string(minutes), "depot", minutes * 1min));
  }
  EXPECT_EQ(figures_of("depot", events, {kStart + 1s, kStart + 48h}).dwell, (Dwell{10, 3300, 660, 540}));
}

TEST(Duplicates, DifferInNothingButTheTraceIdAndATimeThatTheServerGave) {
  const Event event = in("a", "r", 0s);
  const auto changed = [&](const std::function<void(Event&)>& change) {
    Event copy = event;
    change(copy);
    return fingerprint_of(copy);
  };
  EXPECT_EQ(changed([](Event& copy) { copy.trace_id = "x"; }), fingerprint_of(event));
  const std::set others{fingerprint_of(event),
                        changed([](Event& copy) { copy.event_id = "x"; }),
                        changed([](Event& copy) { copy.device_id = "x"; }),
                        fingerprint_of(with_seq(1, event)),
                        fingerprint_of(by_card(event)),
                        fingerprint_of(until(1h, event)),
                        fingerprint_of(in("a", "r", 1us)),
                        fingerprint_of(in("a", "r", 0s, "x")),
                        fingerprint_of(out("a", "r", 0s))};
  EXPECT_EQ(others.size(), 9);
}

TEST(Limits, AnEventsTimesHaveBounds) {
  const auto code = [](const Event& event) {
    const Result<void> checked = check_times(event, kStart, kMaxLead);
    return checked ? "" : checked.error().code;
  };
  EXPECT_EQ(code(until(kMaxStay + 5min, in("a", "r", 5min))), "");
  EXPECT_EQ(code(in("a", "r", 5min + 1us)), "ahead_of_clock");
  EXPECT_EQ(code(until(0s, in("a", "r", 0s))), "bad_value");
  EXPECT_EQ(code(until(kMaxStay + 1us, in("a", "r", 0s))), "bad_value");
}

TEST(Roster, ACardMayChangeHandsButNotHaveTwoHolders) {
  const auto with_handover = [](Instant second_from) {
    return Roster::of({{.person_id = "a", .cards = {{"c", {kMinTime, kStart}}}},
                       {.person_id = "b", .cards = {{"c", {second_from, kNever}}}}});
  };
  EXPECT_EQ(with_handover(kStart - 1us).error().code, "card_conflict");
  const Roster roster = with_handover(kStart + 1h).value();
  const Pass swipe{.id = "c", .by_card = true};
  EXPECT_EQ(roster.person_of(swipe, kStart - 1us) + roster.person_of(swipe, kStart) +
                roster.person_of(swipe, kStart + 1h),
            "acb");
  EXPECT_THAT(roster.cards_that_differ(*with_handover(kStart + 2h)),
              testing::ElementsAre(testing::Key(kStart + 1h)));
}

}  // namespace
}  // namespace headcount
