// Each edition of a ranking is a leaderboard of its own, which a key names once it is whole.

#include <fmt/core.h>

#include <redkit/leaderboard.hpp>

#include "counting/bytes.hpp"
#include "redis/failures.hpp"
#include "redis/live_keys.hpp"
#include "redis/stores.hpp"

namespace headcount::redis {
namespace {

using namespace std::chrono_literals;

redkit::Key edition_key(SiteKey site, const std::string& name) {
  return redkit::Key(fmt::format("ranking:{}:{}", site, name));
}

class RedisRankings final : public Rankings {
 public:
  explicit RedisRankings(redkit::Client client) : client_(std::move(client)) {}

  void publish(SiteKey site, const std::string& name, const Ranking& ranking, Duration lasts) override {
    const std::string edition = LiveKeys::new_token();
    ByteWriter out;
    out.text(edition);
    out.number(ranking.places.size());
    out.integer(ranking.version);
    out.instant(ranking.window.from);
    out.instant(ranking.window.to);
    out.flag(ranking.pending);
    const auto life = std::chrono::ceil<redkit::Duration>(lasts);
    in_redis([&] {
      // In order, since of equal scores the first to arrive is ahead.
      const redkit::Leaderboard board(client_, edition, {.expires_at = client_.now() + life + 10s});
      for (const Ranking::Place& place : ranking.places) board.set(place.row, place.score);
      client_.call("SET", edition_key(site, name), out.bytes(), "PX", life.count());
    });
  }

  std::optional<Ranking> top(SiteKey site, const std::string& name, std::size_t limit) override {
    return in_redis([&]() -> std::optional<Ranking> {
      const redkit::Reply found = client_.call("GET", edition_key(site, name));
      if (found.is_nil()) return std::nullopt;
      ByteReader in(found.string());
      const redkit::Leaderboard board(client_, in.text());
      const std::size_t expected = std::min(limit, in.number());
      Ranking ranking{in.integer(), {in.instant(), in.instant()}, in.flag()};
      for (redkit::Standing& standing : board.top(limit))
        ranking.places.push_back({std::move(standing.id), standing.score});
      // Else the board was evicted or rolled back.
      return ranking.places.size() == expected ? std::optional(std::move(ranking)) : std::nullopt;
    });
  }

 private:
  redkit::Client client_;
};

}  // namespace

std::unique_ptr<Rankings> rankings_in(const redkit::Client& client) {
  return std::make_unique<RedisRankings>(client);
}

}  // namespace headcount::redis
