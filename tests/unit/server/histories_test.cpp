// Random histories, delivered in the worst ways, must give the model's figures at every check.
// HEADCOUNT_SEEDS sets how many are tried, and HEADCOUNT_FIRST_SEED where they start.

#include <gtest/gtest.h>

#include "counting/ledger.hpp"
#include "formats/figures_json.hpp"
#include "history/moments.hpp"
#include "ingest/edits/erase.hpp"
#include "jobs/reconcile.hpp"
#include "jobs/retention.hpp"
#include "server/dice.hpp"
#include "server/model.hpp"
#include "server/node.hpp"
#include "sites/live_store.hpp"

namespace headcount {
namespace {

std::string shown(const Bucket& bucket, Figures figures) {
  // With so few people an estimate is exact.
  figures.estimated = false;
  figures.lacks_details = bucket.figures.lacks_details;
  Bucket rated{bucket.subject, bucket.window, figures};
  rated.rate_use(1);
  return to_text(to_json(rated, {}));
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

const std::string kAlias = "erased-";

/// The model cannot know the rest of an alias, and so not the order of two.
std::vector<Presence> unaliased(std::vector<Presence> people) {
  for (Presence& person : people) {
    if (person.person_id.starts_with(kAlias)) person.person_id = kAlias;
  }
  std::ranges::sort(people, {}, [](const Presence& person) {
    return std::tie(person.person_id, person.zone_id, person.last_seen);
  });
  return people;
}

class Trial {
 public:
  /// If it is `forgetful`, the site keeps events for a day, and someone may be erased.
  Trial(int seed, int shared_by, bool forgetful = false)
      : dice_(seed),
        shared_by_(shared_by),
        forgetful_(forgetful),
        site_{{{kMinTime, new_settings()}}},
        node_(site_.settings.at(kMinTime), kStart, {.events = dice_.pick<int>({1, 8, 1000})}, shared_by) {}

  void run() {
    const bool amended = dice_.one_in(2);
    std::vector<Event> unsent = dice_.history();
    dice_.shuffle(unsent);
    const int rounds = dice_.pick<int>({1, 3, 8});
    for (int round = 1; round <= rounds + 1 && !testing::Test::HasFailure(); ++round) {
      const bool last = round > rounds;
      node_.move_clock(last ? kStart + kLength + dice_.time() / 4 + 1h
                            : std::max(node_.now(), kStart + kLength * round / rounds - dice_.time() / 8));
      if (shared_by_ == 0 && !forgetful_ && dice_.one_in(3)) run_ahead_and_back();
      // Some are held back, to arrive hours or days late.
      const auto ready = std::ranges::stable_partition(unsent, [&](const Event& event) {
        return !last && (event.timestamp > node_.now() + 5min || dice_.one_in(3));
      });
      deliver({ready.begin(), ready.end()}, amended);
      unsent.erase(ready.begin(), ready.end());
      check();
    }
  }

  bool truncated() { return kept_from() > kMinTime; }
  bool erased() const { return !erased_ids_.empty(); }

 private:
  SiteSettings new_settings() {
    // A late event cannot revise a day whose own events are gone, which the model does not know.
    SiteSettings settings = dice_.settings(!forgetful_);
    if (forgetful_) settings.retention = 24h;
    return settings;
  }

  /// The machine's clock is wrong for a while.
  void run_ahead_and_back() {
    Instant now = node_.now();
    for (const Event& event : site_.events) now = std::max(now, event.timestamp);
    node_.set_clock(now + dice_.pick<Duration>({1h, 1h, 30h, 9000h}));
    disturb(false);
    dice_.one_in(2) ? node_.set_clock(now) : node_.restart_at(now);
    check();
  }

  Instant kept_from() { return node_.journal().sites().front().kept_from; }
  Instant oldest_welcome() {
    return forgetful_ ? std::max(kept_from(), site_.period_start(node_.now() - 24h)) : kMinTime;
  }

  void deliver(std::vector<Event> events, bool amended) {
    if (dice_.one_in(3)) std::ranges::sort(events, {}, &Event::timestamp);
    while (!testing::Test::HasFailure()) {
      // Those get random ids of their own, which the model cannot know.
      std::erase_if(events, [&](const Event& event) { return has_erased_id(event); });
      std::erase_if(repeatable_, [&](const Event& event) { return has_erased_id(event); });
      if (events.empty()) break;
      const auto end =
          events.begin() + std::min(std::ssize(events), 1 + dice_.below(1 + std::ssize(events) / 3));
      std::vector<Event> batch(events.begin(), end);
      events.erase(events.begin(), end);
      const auto too_old = [oldest = oldest_welcome()](const Event& event) {
        return event.timestamp < oldest;
      };
      const std::int64_t refused = std::ranges::count_if(batch, too_old);
      const std::int64_t fresh = std::ssize(batch) - refused;
      for (std::vector<Event>* list : {&site_.events, &repeatable_})
        std::ranges::remove_copy_if(batch, std::back_inserter(*list), too_old);
      std::erase_if(repeatable_, too_old);
      const std::int64_t repeats = repeatable_.empty() ? 0 : dice_.below(4);
      for (std::int64_t repeat = 0; repeat < repeats; ++repeat) {
        batch.push_back(dice_.pick(repeatable_));
        batch.back().trace_id = "a retry";
      }
      dice_.shuffle(batch);
      if (shared_by_ > 0) wander();
      const std::shared_ptr<LiveState> generation = node_.site().state()->live;
      const Receipt receipt = node_.send(batch);
      ASSERT_EQ(node_.site().state()->live, generation) << "events caused a rebuild";
      if (node_.site().state()->behind) node_.repair();
      ASSERT_EQ(std::pair(receipt.accepted, receipt.duplicates), std::pair(fresh, repeats));
      ASSERT_EQ(std::ranges::count(receipt.rejected, "too_old",
                                   [](const Rejection& each) { return each.problem.code; }),
                refused);
      disturb(amended);
      if (forgetful_ && dice_.one_in(4)) apply_retention();
      if (forgetful_ && !erased() && dice_.one_in(15)) erase(dice_.pick(kPeople));
    }
  }

  void apply_retention() {
    for (int round = 0; round < 2; ++round) {
      node_.roll_up();
      Retention retention;
      // As if it crashed half way.
      for (int steps = dice_.pick<int>({1, 3, 1000});
           steps > 0 && retention.step(node_.writer(), node_.site());)
        --steps;
    }
  }

  bool has_erased_id(const Event& event) const {
    const auto is_erased = [&](const std::string& id) { return erased_ids_.contains(id); };
    if (const auto* call = std::get_if<RollCall>(&event.what))
      return std::ranges::any_of(call->present, is_erased);
    const auto* pass = std::get_if<Pass>(&event.what);
    return pass && is_erased(pass->id);
  }

  /// Its swipes that are now nobody's have counted as another person's, and get an alias of their own.
  std::int64_t erase_former_card(const std::string& person_id, const Roster& roster) {
    const Member* member = roster.find(person_id);
    if (!had_card_.contains(person_id) || member->cards.front().card_id == "card") return 0;
    const auto is_nobodys = [&](const Event& event) {
      const auto* pass = std::get_if<Pass>(&event.what);
      return pass && roster.person_of(*pass, event.timestamp) == "card";
    };
    const std::int64_t kept = std::ranges::count_if(site_.events, [&, from = kept_from()](const Event& each) {
      return is_nobodys(each) && each.timestamp >= from;
    });
    for (Event& event : site_.events) {
      if (kept == 0 || !is_nobodys(event)) continue;
      std::get<Pass>(event.what).id = kAlias + "card";
      std::get<Pass>(event.what).by_card = false;
    }
    return kept;
  }

  void erase(const std::string& person_id) {
    erased_ids_.insert(person_id);
    const Roster roster = Roster::of(site_.roster).value();
    // They may hold it now, or be enrolled with it later.
    if (person_id == "p" || person_id == "q") erased_ids_.insert("card");
    const auto rename = [&](Event& event) {
      if (auto* call = std::get_if<RollCall>(&event.what); call && std::erase(call->present, person_id) > 0) {
        call->present.insert(std::ranges::lower_bound(call->present, kAlias), kAlias);
        return true;
      }
      auto* pass = std::get_if<Pass>(&event.what);
      if (!pass || roster.person_of(*pass, event.timestamp) != person_id) return false;
      pass->id = kAlias;
      pass->by_card = false;
      return true;
    };
    const Instant kept = kept_from();
    std::int64_t events = 0;
    for (Event& event : site_.events) {
      const bool gone = event.timestamp < kept;
      const Event before = event;
      events += rename(event) && !gone;
      // Which of two roll calls that tie came last was settled when their events were given up.
      const auto ties = [&](const Event& other) {
        return &other != &event && std::holds_alternative<RollCall>(other.what) &&
               std::tie(other.timestamp, other.seq, other.zone_id) ==
                   std::tie(event.timestamp, event.seq, event.zone_id);
      };
      unknowable_ |= gone && event != before && std::holds_alternative<RollCall>(event.what) &&
                     std::ranges::any_of(site_.events, ties);
    }
    events += erase_former_card(person_id, roster);
    std::erase_if(site_.roster, [&](const Member& member) { return member.person_id == person_id; });
    ASSERT_EQ(erase_person(node_.stores(), node_.writer(), node_.site(), person_id, "").events, events);
    ASSERT_FALSE(node_.site().state()->behind);
  }

  /// To any server, perhaps after a loss in Redis.
  void wander() {
    node_.go_to(static_cast<int>(dice_.below(shared_by_)));
    if (!dice_.one_in(10)) return;
    node_.lose_keys(dice_.pick<std::string>({"*", "*head", "*zones", "*steps", "*people:0", "*due:0"}));
    ++losses_;
    node_.examine();
  }

  void disturb(bool amended) {
    if (dice_.one_in(5)) node_.save_checkpoint();
    if (dice_.one_in(6)) node_.restart();
    if (dice_.one_in(4)) node_.roll_up(dice_.one_in(2) ? 3 : INT32_MAX);
    if (dice_.one_in(15)) {
      ASSERT_EQ(reconcile(node_.writer(), node_.site(), {.full = dice_.one_in(4)}).difference, 0);
    }
    if (amended && dice_.one_in(forgetful_ ? 4 : 25) && !truncated()) {
      node_.enrol(site_.roster = dice_.roster());
      for (const Member& member : site_.roster) {
        if (member.cards.front().card_id == "card") had_card_.insert(member.person_id);
      }
    }
    if (amended && dice_.one_in(25)) {
      const std::optional<Instant> from =
          dice_.one_in(2) ? std::nullopt
                          : std::optional(std::clamp(kStart + dice_.time(), kept_from(), node_.now()));
      const Instant start = site_.period_start(from.value_or(node_.now()));
      site_.settings.erase(site_.settings.lower_bound(start), site_.settings.end());
      node_.change(site_.settings[start] = new_settings(), from);
    }
  }

  void check() {
    if (shared_by_ > 0) wander();
    node_.repair();
    ASSERT_LE(node_.repairs(), losses_) << "live state was rebuilt though nothing was lost";
    while (node_.occupancy().stale) refresh_sensors(node_.writer(), node_.site());
    if (unknowable_) return;
    const Model model(site_, node_.now());
    ASSERT_EQ(node_.counts(), model.counts_at(kNever));
    for (const std::string& zone : {std::string(), dice_.pick(kZones)}) {
      ASSERT_EQ(unaliased(node_.live().people({.zone_id = zone}).people),
                unaliased(model.people_at(kNever, zone)));
      if (dice_.one_in(2)) node_.roll_up();
      check_figures(model, zone, any_window(dice_), any_step(dice_));
      if (truncated())
        check_figures(model, zone, {kStart - 24h, kNever},
                      {dice_.pick<Step::Unit>({Step::Unit::hour, Step::Unit::period})});

      const Instant at = std::min(node_.now(), kStart + dice_.time());
      HistoryReader past = node_.past();
      if (at + 1us < kept_from()) {
        ASSERT_THROW(occupancy_at(past, "", at), BeyondRetention);
        continue;
      }
      ASSERT_EQ(counts_in(occupancy_at(past, "", at)), model.counts_at(at));
      ASSERT_EQ(unaliased(past.replay_until(at + 1us)->people({.zone_id = zone}).people),
                unaliased(model.people_at(at, zone)));
    }

    // The model has no doors, but their rollups must say what a replay from the first event does.
    Window window = any_window(dice_);
    window.from = std::max(window.from, kept_from());
    const Step step = any_step(dice_);
    HistoryReader from_scratch = node_.past();
    from_scratch.distrust_from(kMinTime);
    const std::vector<Bucket> replayed = stats_of(from_scratch, {"north", true}, window, step, {})->buckets;
    const std::vector<Bucket> stored = node_.stats({"north", true}, window, step).buckets;
    for (std::size_t index = 0; index < stored.size(); ++index) {
      ASSERT_EQ(shown(stored[index], stored[index].figures), shown(replayed[index], replayed[index].figures));
    }
  }

  void check_figures(const Model& model, const std::string& zone, Window window, Step step) {
    const auto on_the_hour = [&](Instant time) {
      return time >= kept_from() || time.time_since_epoch() % 1h == 0h;
    };
    Stats stats;
    try {
      stats = node_.stats({zone}, window, step);
    } catch (const BeyondRetention&) {
      ASSERT_FALSE(on_the_hour(window.from) &&
                   (window.from >= kept_from() || (on_the_hour(window.to) && step.length != 150min)));
    }
    ASSERT_FALSE(stats.pending);
    expect_model_figures(model, stats.buckets);
    const bool never_joined =
        window.from < kStart && (step.unit == Step::Unit::hour || step.unit == Step::Unit::period);
    for (const Bucket& bucket : stats.buckets) {
      // A room is in no archive, so its hours and periods may be joined from their slices.
      const bool room = site_.settings_at(bucket.window.from).rule_for(zone) != nullptr;
      if ((never_joined && !room) || bucket.window.from >= kept_from()) {
        ASSERT_FALSE(bucket.figures.lacks_details) << shown(bucket, bucket.figures);
      }
    }
  }

  Dice dice_;
  int shared_by_;
  bool forgetful_;
  std::set<std::string> erased_ids_;  ///< The person's own, and their cards.
  bool unknowable_ = false;

  std::vector<Event> repeatable_;
  std::set<std::string> had_card_;
  ModelSite site_;
  Node node_;
  /// How often Redis has lacked keys: when the site was new, and after each deletion.
  int losses_ = node_.repairs();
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

void try_forgetful(int seeds, int shared_by) {
  int both = 0;
  for_each_seed(seeds, [&](int seed) {
    Trial trial(seed, shared_by, true);
    trial.run();
    both += trial.truncated() && trial.erased();
  });
  EXPECT_GT(both, 0);
}

TEST(RandomHistories, RetentionAndErasureChangeNoFigure) { try_forgetful(60, 0); }
TEST(RandomHistories, RetentionAndErasureChangeNoFigureOnThreeServers) { try_forgetful(12, 3); }

TEST(RandomHistories, AReportMatchesTheModel) {
  for_each_seed(100, [](int seed) {
    Dice dice(seed);
    ModelSite site{{{kMinTime, dice.settings()}}, {}, dice.history()};
    std::ranges::sort(site.events, {}, &Event::timestamp);
    const Instant now = kStart + kLength + 24h;
    Ledger ledger(site.settings.at(kMinTime), now);
    for (const Event& event : site.events) {
      for (const bool first : {true, false}) ASSERT_EQ(ledger.add(event), first);
    }
    const std::array moments{kStart + dice.time(), kStart + dice.time()};
    const Ledger::Report report =
        std::move(ledger)
            .report(any_window(dice), dice.one_in(2) ? Step{} : Step{Step::Unit::all}, moments)
            .value();
    const Model model(site, now);
    expect_model_figures(model, report.buckets);
    for (std::size_t index = 0; index < moments.size(); ++index)
      ASSERT_EQ(counts_in(report.occupancy[index]), model.counts_at(moments.at(index)));
  });
}

}  // namespace
}  // namespace headcount
