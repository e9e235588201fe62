// Over weeks, a server's estimates are those of one pass over the sorted events, however they arrive.

#include <gtest/gtest.h>

#include "counting/ledger.hpp"
#include "formats/figures_json.hpp"
#include "history/moments.hpp"
#include "jobs/reconcile.hpp"
#include "jobs/retention.hpp"
#include "server/dice.hpp"
#include "server/node.hpp"
#include "support/building.hpp"

namespace headcount {
namespace {

constexpr std::string_view kTwoZones =
    R"({"timezone": "Europe/Berlin", "periods": ["00:00", "12:00"], "zones": {"r": {}, "club": {"parent_id": "r"}}})";

/// The weeks include a change of the clocks, outages and counts by hand.
std::vector<Event> weeks_of(Dice& dice, int seed, int days) {
  std::vector<Event> events = Building{.missed_out = 0.06}.run(days, seed).events;
  const Building club{.arrivals = [](int hour) { return hour >= 21 || hour < 4 ? 30.0 : 0.0; },
                      .missed_in = 0.05,
                      .zone = "club",
                      .device = ""};
  std::ranges::copy(club.run(days, seed).events, std::back_inserter(events));
  for (int outage = 0; outage < 3; ++outage) {
    const Instant from = kStart + (8L * 24 + dice.below((days - 8) * 24L)) * 1h;
    std::erase_if(events, [&, to = from + dice.pick<Duration>({5h, 30h})](const Event& event) {
      return event.timestamp >= from && event.timestamp < to;
    });
  }
  for (int count = 0; count < 10; ++count)
    events.push_back(event_in(dice.one_in(2) ? "r" : "club", dice.below(days * 24L) * 1h + count * 1min,
                              Count{dice.below(150)}));
  return events;
}

void expect_one_pass(Node& node, std::vector<Event> events, Instant at) {
  while (node.occupancy().stale) refresh_sensors(node.writer(), node.site());
  std::ranges::sort(events, {}, &Event::timestamp);
  Ledger ledger(settings_from(kTwoZones), node.now());
  for (const Event& event : events) ledger.add(event);
  const Window window{kStart - 1h, node.now()};
  const Ledger::Report report =
      std::move(ledger).report(window, {Step::Unit::hour}, std::array{at, node.now()}).value();
  HistoryReader past = node.past();
  ASSERT_EQ(occupancy_at(past, "", at).zones, report.occupancy[0].zones);
  ASSERT_EQ(node.occupancy().in_the_past().zones, report.occupancy[1].zones);
  for (const std::string zone : {"", "club"}) {
    const std::vector<Bucket> stored = node.stats({zone}, window, {Step::Unit::hour}).buckets;
    auto next = stored.begin();
    for (const Bucket& bucket : report.buckets) {
      if (bucket.subject.id != zone) continue;
      ASSERT_EQ(to_text(to_json(*next++, {})), to_text(to_json(bucket, {})));
    }
  }
}

class Revisions : public testing::TestWithParam<int> {};

TEST_P(Revisions, LateEventsRestartsAndStoredHistoryChangeNoEstimate) {
  constexpr int kDays = 32;
  for (int seed = 1; seed <= (GetParam() == 0 ? 4 : 1) && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    std::vector<Event> unsent = weeks_of(dice, seed, kDays), sent;
    dice.shuffle(unsent);
    Node node(settings_from(kTwoZones), kStart, {.events = dice.pick<int>({20, 1000})}, GetParam());
    while (node.now() < kStart + kDays * 24h && !HasFailure()) {
      node.move_clock(node.now() + dice.pick<Duration>({3h, 11h + 7min, 29h, 50h}));
      const bool late_ones_too = dice.one_in(3);
      const auto ready = std::ranges::stable_partition(unsent, [&](const Event& event) {
        return event.timestamp > node.now() ||
               (event.timestamp < node.now() - 51h ? !late_ones_too : dice.one_in(20));
      });
      if (GetParam() > 0) node.go_to(static_cast<int>(dice.below(GetParam())));
      node.send({ready.begin(), ready.end()});
      sent.insert(sent.end(), ready.begin(), ready.end());
      unsent.erase(ready.begin(), ready.end());
      if (dice.one_in(5)) node.save_checkpoint();
      if (dice.one_in(5)) node.restart();
      if (!dice.one_in(4)) node.roll_up(dice.one_in(3) ? 3 : INT32_MAX);
      node.repair();
      expect_one_pass(node, sent, node.now() - dice.below(40) * 1h);
    }
    EXPECT_EQ(reconcile(node.writer(), node.site(), {.full = true}).difference, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(OneServerAndThree, Revisions, testing::Values(0, 3));

TEST(StoredEstimates, ALateEventIsForgottenWithinWeeksSoItsReplayStops) {
  Node node({}, kStart + 200 * 24h);
  node.send(Building{.missed_out = 0.06}.run(200).events);
  node.roll_up();
  node.send({crossings("r", 5 * 24h + 12h + 1min, 3)});
  // Each day is a slice and an archive.
  node.roll_up(2 * 70);
  HistoryReader past = node.past();
  EXPECT_FALSE(rollup_is_due(past, {}));
}

TEST(StoredEstimates, RetentionWaitsForADayToSettleAndKeepsItsRevisedFigures) {
  SiteSettings settings = settings_from(kTwoZones);
  settings.retention = 24h;
  Dice dice(1);
  std::vector<Event> unsent = weeks_of(dice, 1, 12), sent;
  Node node(settings, kStart);
  while (node.now() < kStart + 12 * 24h) {
    node.move_clock(node.now() + 7h);
    const auto ready =
        std::ranges::partition(unsent, [&](const Event& event) { return event.timestamp > node.now(); });
    node.send({ready.begin(), ready.end()});
    sent.insert(sent.end(), ready.begin(), ready.end());
    unsent.erase(ready.begin(), ready.end());
    node.roll_up();
    for (Retention retention; retention.step(node.writer(), node.site());) {
    }
  }
  EXPECT_GT(node.site().state()->head.kept_from, kStart + 8 * 24h);
  expect_one_pass(node, sent, node.now() - 5h);
}

}  // namespace
}  // namespace headcount
