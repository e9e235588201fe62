// Random histories, delivered in the worst ways, must give the model's figures at every check.
// HEADCOUNT_SEEDS sets how many are tried, and HEADCOUNT_FIRST_SEED where they start.

#include <gtest/gtest.h>

#include <random>

#include "counting/ledger.hpp"
#include "formats/figures_json.hpp"
#include "history/moments.hpp"
#include "server/model.hpp"
#include "server/node.hpp"
#include "sites/following.hpp"
#include "upkeep/reconcile.hpp"

namespace headcount {
namespace {

constexpr Duration kLength = 72h;

const std::vector<std::string> kZones{"a", "b", "c", "d", "e", "undeclared"};
const std::vector<std::string> kPeople{"1", "2", "01", "p", "q"};

/// Few people, zones and instants, so that the rules' corners are met often.
class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}

  std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
  bool one_in(int chances) { return below(chances) == 0; }
  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[below(std::ssize(choices))];
  }
  void shuffle(std::vector<Event>& events) { std::ranges::shuffle(events, random_); }

  Duration time() {
    return below(kLength / 30min) * 30min + pick<Duration>({0s, 0s, 0s, 1us, 4min, 10min + 500ms});
  }

  SiteSettings settings() {
    const std::vector<Duration> stays{20min, 2h, 12h};
    SiteSettings site{
        .periods = pick<std::vector<TimeOfDay>>({{0h}, {4h}, {6h, 22h}}),
        .max_stay = pick(stays),
        .carry_over = !one_in(4),
        .reset = !one_in(4),
        .distinct = pick<DistinctMode>({DistinctMode::exact, DistinctMode::bitmap, DistinctMode::hll})};
    for (std::int64_t index = 0; index + 1 < std::ssize(kZones); ++index) {
      ZoneSettings& zone = site.zones[kZones[index]];
      if (index > 0 && !one_in(4)) zone.parent_id = kZones[below(index)];
      if (one_in(4)) zone.max_stay = pick(stays);
      if (one_in(5)) zone.carry_over = one_in(2);
      if (one_in(5)) zone.reset = one_in(2);
      if (one_in(8)) zone.count_from = CountFrom::sensors;
    }
    return site;
  }

  std::vector<Event> history() {
    const bool sessions = one_in(2);
    const bool roll_calls = one_in(2);
    const int sensor_share = pick<int>({2, 4, 1000});
    std::vector<Duration> times(1 + below(120));
    for (Duration& each : times) each = time();
    std::vector<Event> events;
    for (std::int64_t left = 20 + below(250); left > 0; --left) {
      const Duration at = pick(times);
      Event event = one_in(sensor_share)      ? reading(pick(kZones), at)
                    : roll_calls && one_in(8) ? call(at)
                                              : pass(at, sessions);
      event.seq = one_in(4) ? below(3) : 0;
      if (event.device_id.empty() && one_in(2)) event.device_id = pick<std::string>({"north", "south"});
      if (std::ranges::find(events, event) == events.end()) events.push_back(event);
    }
    // So many that live state cannot keep them all.
    if (one_in(12)) {
      for (Duration at = 50h; at < 56h; at += 41s) events.push_back(reading("b", at));
    }
    return events;
  }

  std::vector<Member> roster() {
    const Instant handover = kStart + time();
    return {{.person_id = "p", .cards = {{"card", {one_in(2) ? kDawn : handover - 20h, handover}}}},
            {.person_id = "q", .cards = {{one_in(2) ? "card" : "spare", {handover, kNever}}}}};
  }

 private:
  Event pass(Duration at, bool sessions) {
    const bool card = one_in(6);
    const std::string id = card ? "card" : pick(kPeople);
    const std::string session = sessions ? pick<std::string>({"", "", "x", "y"}) : "";
    Event event = one_in(3) ? out(id, pick(kZones), at, session) : in(id, pick(kZones), at, session);
    Pass& made = std::get<Pass>(event.what);
    made.by_card = card;
    if (made.direction == Direction::in && one_in(4))
      made.expires_at = event.timestamp + pick<Duration>({1us, 30min, 30h, 100h});
    return event;
  }

  Event call(Duration at) {
    std::vector<std::string> present = kPeople;
    std::erase_if(present, [&](const std::string&) { return !one_in(3); });
    return roll_call(pick(kZones), at, present);
  }

  Event reading(const std::string& zone, Duration at) {
    if (one_in(6)) return event_in(zone, at, Count{below(6)});
    if (one_in(2)) return crossings(zone, at, below(4), below(4));
    const std::vector<std::int64_t> values{0, 3, 95, 100, 104, 110, 500, 20'000};
    Event event = total(zone, at, pick(values));
    if (one_in(2)) std::get<Totals>(event.what).out = pick(values);
    return event;
  }

  std::mt19937_64 random_;
};

std::string shown(const Bucket& bucket, Figures figures) {
  // With so few people an estimate is exact.
  figures.estimated = false;
  return to_text(to_json(Bucket{bucket.subject, bucket.window, figures}, {}));
}

void expect_model_figures(const Model& model, std::span<const Bucket> buckets) {
  for (const Bucket& bucket : buckets)
    ASSERT_EQ(shown(bucket, bucket.figures), shown(bucket, model.figures(bucket.subject.id, bucket.window)));
}

Step any_step(Dice& dice) {
  using enum Step::Unit;
  return dice.pick<Step>(
      {{period}, {period}, {all}, {hour}, {day}, {week}, {duration, 150min}, {duration, 48h}});
}

Window any_window(Dice& dice) {
  if (dice.one_in(2)) return {kStart - 24h, kNever};
  const Instant from = kStart + dice.time();
  return {from, from + dice.time() + 1us};
}

class Trial {
 public:
  Trial(int seed, int shared_by)
      : dice_(seed),
        shared_by_(shared_by),
        site_{{{kDawn, dice_.settings()}}},
        node_(site_.settings.at(kDawn), kStart, {.events = dice_.pick<int>({1, 8, 1000})}, shared_by) {}

  void run() {
    const bool amended = dice_.one_in(2);
    std::vector<Event> unsent = dice_.history();
    dice_.shuffle(unsent);
    const int rounds = dice_.pick<int>({1, 3, 8});
    for (int round = 1; round <= rounds + 1 && !testing::Test::HasFailure(); ++round) {
      const bool last = round > rounds;
      node_.move_clock(last ? kStart + kLength + dice_.time() / 4 + 1h
                            : std::max(node_.now(), kStart + kLength * round / rounds - dice_.time() / 8));
      // Some are held back, to arrive hours or days late.
      const auto ready = std::ranges::stable_partition(unsent, [&](const Event& event) {
        return !last && (event.timestamp > node_.now() + 5min || dice_.one_in(3));
      });
      deliver({ready.begin(), ready.end()}, amended);
      unsent.erase(ready.begin(), ready.end());
      check();
    }
  }

 private:
  void deliver(std::vector<Event> events, bool amended) {
    if (dice_.one_in(3)) std::ranges::sort(events, {}, &Event::timestamp);
    while (!events.empty() && !testing::Test::HasFailure()) {
      const auto end =
          events.begin() + std::min(std::ssize(events), 1 + dice_.below(1 + std::ssize(events) / 3));
      std::vector<Event> batch(events.begin(), end);
      events.erase(events.begin(), end);
      const auto fresh = std::ssize(batch);
      site_.events.insert(site_.events.end(), batch.begin(), batch.end());
      const std::int64_t repeats = dice_.below(4);
      for (std::int64_t repeat = 0; repeat < repeats; ++repeat) {
        batch.push_back(dice_.pick(site_.events));
        batch.back().trace_id = "a retry";
      }
      dice_.shuffle(batch);
      if (shared_by_ > 0) wander();
      const Receipt receipt = node_.send(batch);
      if (node_.site().state()->behind) node_.mend();
      ASSERT_EQ(std::pair(receipt.accepted, receipt.duplicates), std::pair(fresh, repeats));
      disturb(amended);
    }
  }

  /// To any server, perhaps after a loss in Redis.
  void wander() {
    node_.go_to(static_cast<int>(dice_.below(shared_by_)));
    if (!dice_.one_in(10)) return;
    node_.lose_keys(dice_.pick<std::string>({"*", "*head", "*zones", "*steps", "*people:0", "*due:0"}));
    node_.writer().run([&](Committer& committer) {
      follow_head(node_.stores(), node_.site(), committer.enter(node_.site()), true);
    });
  }

  void disturb(bool amended) {
    if (dice_.one_in(5)) node_.save_checkpoint();
    if (dice_.one_in(6)) node_.restart();
    if (dice_.one_in(4)) node_.roll_up(dice_.one_in(2) ? 3 : INT32_MAX);
    if (dice_.one_in(15)) {
      ASSERT_EQ(reconcile(node_.stores(), node_.writer(), node_.site(), {.full = dice_.one_in(4)}).difference,
                0);
    }
    if (amended && dice_.one_in(25)) node_.enrol(site_.roster = dice_.roster());
    if (amended && dice_.one_in(25)) {
      const std::optional<Instant> from =
          dice_.one_in(2) ? std::nullopt : std::optional(std::min(node_.now(), kStart + dice_.time()));
      const Instant start = site_.period_start(from.value_or(node_.now()));
      site_.settings.erase(site_.settings.lower_bound(start), site_.settings.end());
      node_.change(site_.settings[start] = dice_.settings(), from);
    }
  }

  void check() {
    if (shared_by_ > 0) wander();
    node_.mend();
    while (node_.occupancy().stale) refresh_sensors(node_.stores(), node_.writer(), node_.site());
    const Model model(site_, node_.now());
    ASSERT_EQ(node_.counts(), model.counts_at(kNever));
    for (const std::string& zone : {std::string(), dice_.pick(kZones)}) {
      ASSERT_EQ(node_.live().people({.zone_id = zone}).people, model.people_at(kNever, zone));
      if (dice_.one_in(2)) node_.roll_up();
      const Stats stats = node_.stats({zone}, any_window(dice_), any_step(dice_));
      ASSERT_FALSE(stats.pending);
      expect_model_figures(model, stats.buckets);

      const Instant at = std::min(node_.now(), kStart + dice_.time());
      Past past = node_.past();
      ASSERT_EQ(counts_in(occupancy_at(past, "", at)), model.counts_at(at));
      ASSERT_EQ(past.replay_until(at + 1us)->people({.zone_id = zone}).people, model.people_at(at, zone));
    }

    // The model has no doors, but their rollups must say what a replay from the first event does.
    const Window window = any_window(dice_);
    const Step step = any_step(dice_);
    Past from_scratch = node_.past();
    from_scratch.distrust_from(kDawn);
    const std::vector<Bucket> replayed = stats_of(from_scratch, {"north", true}, window, step, {})->buckets;
    const std::vector<Bucket> stored = node_.stats({"north", true}, window, step).buckets;
    for (std::size_t index = 0; index < stored.size(); ++index) {
      ASSERT_EQ(shown(stored[index], stored[index].figures), shown(replayed[index], replayed[index].figures));
    }
  }

  Dice dice_;
  int shared_by_;
  ModelSite site_;
  Node node_;
};

void for_each_seed(int usual, const std::function<void(int)>& trial) {
  const auto setting = [](const char* name, int otherwise) {
    return std::getenv(name) ? std::stoi(std::getenv(name)) : otherwise;
  };
  const int first = setting("HEADCOUNT_FIRST_SEED", 1);
  for (int seed = first; seed < first + setting("HEADCOUNT_SEEDS", usual) && !testing::Test::HasFailure();
       ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    trial(seed);
  }
}

TEST(RandomHistories, AServerMatchesTheModelWhateverTheOrderRepeatsBatchesAndRestarts) {
  for_each_seed(150, [](int seed) { Trial(seed, 0).run(); });
}

TEST(RandomHistories, ThreeServersOnPostgresAndRedisMatchTheModelThoughKeysGetLost) {
  for_each_seed(40, [](int seed) { Trial(seed, 3).run(); });
}

TEST(RandomHistories, AReportMatchesTheModel) {
  for_each_seed(100, [](int seed) {
    Dice dice(seed);
    ModelSite site{{{kDawn, dice.settings()}}, {}, dice.history()};
    std::ranges::sort(site.events, {}, &Event::timestamp);
    Ledger ledger(site.settings.at(kDawn));
    for (const Event& event : site.events) {
      for (const bool first : {true, false}) ASSERT_EQ(ledger.add(event), first);
    }
    const Instant now = kStart + kLength + 24h;
    const std::array moments{kStart + dice.time(), kStart + dice.time()};
    const Ledger::Report report =
        std::move(ledger)
            .report(any_window(dice), dice.one_in(2) ? Step{} : Step{Step::Unit::all}, moments, now)
            .value();
    const Model model(site, now);
    expect_model_figures(model, report.buckets);
    for (std::size_t index = 0; index < moments.size(); ++index)
      ASSERT_EQ(counts_in(report.occupancy[index]), model.counts_at(moments.at(index)));
  });
}

}  // namespace
}  // namespace headcount
