#include "redkit/leaderboard.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "rig/deployments.hpp"

namespace redkit {
void PrintTo(const Standing& standing, std::ostream* out) {
  *out << standing.rank << ' ' << standing.id << ' ' << standing.score;
}
}  // namespace redkit

namespace redkit::test {
namespace {

using Standings = std::vector<Standing>;

RUN_ON_EACH_DEPLOYMENT(Leaderboards);

/// A board as a list, in which whoever reaches a score goes behind all who have it.
struct Model {
  Standing put(const std::string& id, double score) {
    if (const auto* old = find(id); old && old->score == score) return *old;
    remove(id);
    const auto worse = [&](const Standing& one) {
      return options.lowest_first ? one.score > score : one.score < score;
    };
    rows.insert(std::ranges::find_if(rows, worse), {id, score});
    number();
    return *find(id);
  }
  void remove(const std::string& id) {
    std::erase_if(rows, [&](const Standing& one) { return one.id == id; });
    number();
  }
  void number() {
    for (std::size_t place = 0; place < rows.size(); ++place) {
      const bool tied = options.shared_ranks && place > 0 && rows[place - 1].score == rows[place].score;
      rows[place].rank = tied ? rows[place - 1].rank : static_cast<std::int64_t>(place) + 1;
    }
  }
  const Standing* find(const std::string& id) const {
    const auto found = std::ranges::find(rows, id, &Standing::id);
    return found == rows.end() ? nullptr : &*found;
  }
  Standings slice(std::ptrdiff_t first, std::ptrdiff_t end) const {
    const auto at = [&](std::ptrdiff_t place) {
      return rows.begin() + std::clamp<std::ptrdiff_t>(place, 0, std::ssize(rows));
    };
    return {at(first), at(end)};
  }

  LeaderboardOptions options;
  Standings rows;
};

TEST_P(Leaderboards, RandomOperationsMatchAList) {
  std::mt19937 random(static_cast<unsigned>(GetParam()));
  const auto below = [&](int bound) { return static_cast<int>(random() % bound); };
  for (int variant = 0; variant < 4; ++variant) {
    Model model{{.lowest_first = variant % 2 == 1, .shared_ranks = variant >= 2}};
    const Leaderboard board(redis, "}{" + std::to_string(variant), model.options);
    for (int step = 0; step < 300; ++step) {
      const std::string id = std::string(1, '\0') + std::to_string(below(15));
      const double points = below(5) - 2;
      const Standing* old = model.find(id);
      if (const int action = below(7); action < 3) {
        const double sum = (old ? old->score : 0) + points;
        ASSERT_EQ(board.add(id, points), model.put(id, sum));
      } else if (action < 5) {
        ASSERT_EQ(board.set(id, points), model.put(id, points));
      } else if (action == 5) {
        const double before = old ? old->score : points;
        ASSERT_EQ(
            board.keep_best(id, points),
            model.put(id, model.options.lowest_first ? std::min(before, points) : std::max(before, points)));
      } else {
        board.remove(id);
        model.remove(id);
      }
      const std::ptrdiff_t page = below(5);
      ASSERT_EQ(board.page(page, 4), model.slice(page * 4, page * 4 + 4));
      const Standing* now = model.find(id);
      ASSERT_EQ(board.around(id, 2),
                now ? model.slice(now - model.rows.data() - 2, now - model.rows.data() + 3) : Standings{});
    }
    EXPECT_EQ(board.top(100), model.rows);
    EXPECT_EQ(board.size(), model.rows.size());
    board.clear();
  }
  EXPECT_EQ(keys(), Words{});
}

TEST_P(Leaderboards, ScoresKeepEveryDigitAndTiesStillGoByArrival) {
  const Leaderboard board(redis, "b");
  const double large = std::ldexp(1, 53) - 2;
  board.set("zed", large);
  board.set("ann", large - 1);
  board.add("ann", 1);
  board.set("tiny", 1e-300);
  board.add("sum", 0.1);
  board.add("sum", 0.2);
  EXPECT_EQ(board.top(9),
            (Standings{{"zed", large, 1}, {"ann", large, 2}, {"sum", 0.1 + 0.2, 3}, {"tiny", 1e-300, 4}}));
  EXPECT_EQ(board.standing("nobody"), std::nullopt);
  EXPECT_TRUE(board.page(SIZE_MAX, 10).empty());
  EXPECT_BAD_OPTION("score", board.set("x", NAN));
  EXPECT_BAD_OPTION("size", board.top(10'001));
  board.set("most", 1e308);
  EXPECT_THROW(board.add("most", 1e308), ServerError);
  EXPECT_EQ(board.standing("most")->score, 1e308);
}

TEST_P(Leaderboards, AnExportGivesEachSteadyEntryOnceWhileOthersMove) {
  const Leaderboard board(redis, "b");
  const Words ids = numbered("p", 2500);
  for (std::size_t index = 0; index < ids.size(); ++index) board.set(ids[index], index < 100 ? 2 : 1);
  Words seen;
  board.for_each([&](const Standing& standing) {
    seen.push_back(standing.id);
    // Among them is the last of each part, from which the next goes on.
    if (seen.size() % 100 == 0) board.remove(standing.id);
    if (seen.size() % 250 == 1) board.set(standing.id, 9);
  });
  EXPECT_TRUE(seen == ids);
}

TEST_P(Leaderboards, EachPeriodHasABoardThatExpires) {
  const Time now = redis.now();
  const PeriodicLeaderboard days(redis, "days", {.length = 24h, .keep = 48h, .origin = now - 1h});
  days.current().add("ann", 1);
  days.at(now - 2h).add("ann", 5);
  days.at(now - 74h).add("ann", 9);
  EXPECT_EQ(days.at(now + 22h).standing("ann")->score, 1);
  EXPECT_EQ(days.at(now - 24h).standing("ann")->score, 5);
  ASSERT_EQ(keys().size(), 4);
  for (const std::string& key : keys())
    EXPECT_NEAR(redis.call("TTL", Key(key)).real() / 3600, key < keys()[2] ? 47 : 71, 0.1);
  EXPECT_BAD_OPTION("length", PeriodicLeaderboard(redis, "b", {.length = 0s}));
}

}  // namespace
}  // namespace redkit::test
