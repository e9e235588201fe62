#include "redkit/leaderboard.hpp"

#include <cmath>

#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/leaderboard.hpp"

namespace redkit {
namespace {

constexpr std::size_t kStampSize = 16;
constexpr std::size_t kMostRows = 10'000;
constexpr std::size_t kRowsPerPart = 1'000;

/// Between points and the stored score, either way. Adding 0 turns -0 into 0.
double flipped(double score, const LeaderboardOptions& options) {
  return (options.lowest_first ? score : -score) + 0.0;
}

std::vector<Standing> standings_in(const Reply& rows, const LeaderboardOptions& options) {
  std::vector<Standing> standings;
  std::int64_t place = rows[0].integer();
  std::int64_t better = rows[1].integer();
  for (std::size_t index = 0; index < rows[2].array().size(); index += 2, ++place) {
    const double score = flipped(rows[2][index + 1].real(), options);
    if (!standings.empty() && score != standings.back().score) better = place;
    standings.push_back(
        {rows[2][index].string().substr(kStampSize), score, 1 + (options.shared_ranks ? better : place)});
  }
  return standings;
}

}  // namespace

Leaderboard::Leaderboard(Client client, std::string_view name, LeaderboardOptions options)
    : client_(std::move(client)), stem_(tagged_stem_of("board", name)), options_(options) {}

Task<Standing> Leaderboard::write(std::string_view how, std::string_view id, double score) const {
  require(std::isfinite(score), "score", "must be a finite number");
  Command command(lua::leaderboard::write(), Key(stem_), Key(stem_ + ":stamps"), how, id,
                  flipped(score, options_),
                  options_.expires_at ? std::max<std::int64_t>(unix_ms(*options_.expires_at), 1) : 0);
  if (how != "add") command.idempotent();
  return then(client_.async_call(std::move(command)),
              [this](const Reply& rows) { return standings_in(rows, options_).at(0); });
}

Task<Standing> Leaderboard::async_add(std::string_view id, double points) const {
  return write("add", id, points);
}
Task<Standing> Leaderboard::async_set(std::string_view id, double score) const {
  return write("set", id, score);
}
Task<Standing> Leaderboard::async_keep_best(std::string_view id, double score) const {
  return write("best", id, score);
}

Task<> Leaderboard::async_remove(std::string_view id) const {
  return call_idempotent<void>(client_, lua::leaderboard::remove(), Key(stem_), Key(stem_ + ":stamps"), id);
}

Task<> Leaderboard::async_clear() const {
  return call_idempotent<void>(client_, "UNLINK", Key(stem_), Key(stem_ + ":stamps"));
}

Task<std::optional<Standing>> Leaderboard::async_standing(std::string_view id) const {
  return then(async_around(id, 0), [](std::vector<Standing> found) {
    return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
  });
}

Task<std::int64_t> Leaderboard::async_size() const {
  return read<std::int64_t>(client_, "ZCARD", Key(stem_));
}

Task<std::vector<Standing>> Leaderboard::async_page(std::size_t number, std::size_t size) const {
  check_range("size", size, 0, kMostRows);
  constexpr std::size_t kBeyondAnyBoard = std::size_t{1} << 36;
  if (size == 0 || number > kBeyondAnyBoard) co_return {};
  const Reply rows = co_await read(client_, lua::leaderboard::page(), Key(stem_), number * size, size);
  co_return standings_in(rows, options_);
}

Task<std::vector<Standing>> Leaderboard::async_around(std::string_view id, std::size_t each_side) const {
  check_range("each_side", each_side, 0, (kMostRows - 1) / 2);
  return then(read(client_, lua::leaderboard::around(), Key(stem_), Key(stem_ + ":stamps"), id, each_side),
              [this](const Reply& rows) { return standings_in(rows, options_); });
}

Task<> Leaderboard::async_for_each(std::function<void(const Standing&)> visit) const {
  Reply rows = co_await read(client_, lua::leaderboard::page(), Key(stem_), 0, kRowsPerPart);
  while (true) {
    for (const Standing& standing : standings_in(rows, options_)) visit(standing);
    const std::vector<Reply>& cells = rows[2].array();
    if (cells.size() < 2 * kRowsPerPart) co_return;
    rows = co_await read(client_, lua::leaderboard::after(), Key(stem_), cells.back().string(),
                         cells.end()[-2].string().substr(0, kStampSize), kRowsPerPart);
  }
}

PeriodicLeaderboard::PeriodicLeaderboard(Client client, std::string_view name, Periods periods,
                                         LeaderboardOptions options)
    : model_(std::move(client), name, options), periods_(periods) {
  check_periods(periods);
  require(!options.expires_at, "expires_at", "is set by the periods");
}

Leaderboard PeriodicLeaderboard::current() const { return at(model_.client_.now()); }

Leaderboard PeriodicLeaderboard::at(Time time) const {
  const Period period(periods_, time);
  Leaderboard board = model_;
  board.stem_.append(":").append(std::to_string(period.start));
  board.options_.expires_at = Time{Duration{period.expiry}};
  return board;
}

}  // namespace redkit
