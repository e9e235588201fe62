#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "redkit/client.hpp"

namespace redkit {

struct Standing {
  std::string id;
  double score = 0;
  std::int64_t rank = 0;  ///< From 1.

  bool operator==(const Standing&) const = default;
};

struct LeaderboardOptions {
  /// Such as for lap times. All users of a board must agree on it.
  bool lowest_first = false;
  /// Equal scores share a rank, as in 1, 2, 2, 4. They are listed in order of arrival either way.
  bool shared_ranks = false;
  std::optional<Time> expires_at;
};

/// Scores in order. Among equal ones, whoever got there first is ahead. It is thread-safe.
///
/// Scores are finite doubles, so whole numbers are exact up to 2^53. A call reads at most 10,000 rows.
class Leaderboard {
 public:
  Leaderboard(Client client, std::string_view name, LeaderboardOptions options = {});

  /// Is never resent, so it may throw OutcomeUnknown.
  Standing add(std::string_view id, double points) const { return async_add(id, points).get(); }
  Task<Standing> async_add(std::string_view id, double points) const;
  Standing set(std::string_view id, double score) const { return async_set(id, score).get(); }
  Task<Standing> async_set(std::string_view id, double score) const;
  /// Sets the score unless the present one is better.
  Standing keep_best(std::string_view id, double score) const { return async_keep_best(id, score).get(); }
  Task<Standing> async_keep_best(std::string_view id, double score) const;
  void remove(std::string_view id) const { async_remove(id).get(); }
  Task<> async_remove(std::string_view id) const;
  void clear() const { async_clear().get(); }
  Task<> async_clear() const;

  std::optional<Standing> standing(std::string_view id) const { return async_standing(id).get(); }
  Task<std::optional<Standing>> async_standing(std::string_view id) const;
  std::int64_t size() const { return async_size().get(); }
  Task<std::int64_t> async_size() const;
  std::vector<Standing> top(std::size_t count) const { return page(0, count); }
  Task<std::vector<Standing>> async_top(std::size_t count) const { return async_page(0, count); }
  /// Pages are numbered from 0.
  std::vector<Standing> page(std::size_t number, std::size_t size) const {
    return async_page(number, size).get();
  }
  Task<std::vector<Standing>> async_page(std::size_t number, std::size_t size) const;
  /// The entry, with up to `each_side` above it and below it. Empty if it has no score.
  std::vector<Standing> around(std::string_view id, std::size_t each_side) const {
    return async_around(id, each_side).get();
  }
  Task<std::vector<Standing>> async_around(std::string_view id, std::size_t each_side) const;

  /// Reads the board from the top, a part at a time. An entry whose score stays the same meanwhile comes
  /// exactly once.
  void for_each(const std::function<void(const Standing&)>& visit) const {
    async_for_each(std::cref(visit)).get();
  }
  Task<> async_for_each(std::function<void(const Standing&)> visit) const;

 private:
  friend class PeriodicLeaderboard;

  Task<Standing> write(std::string_view how, std::string_view id, double score) const;

  Client client_;
  std::string stem_;
  LeaderboardOptions options_;
};

/// A new board for each period, by the server's clock. Old ones expire.
class PeriodicLeaderboard {
 public:
  PeriodicLeaderboard(Client client, std::string_view name, Periods periods, LeaderboardOptions options = {});

  /// It may ask for the time. A coroutine calls `at` with Client::async_now.
  Leaderboard current() const;
  Leaderboard at(Time time) const;

 private:
  Leaderboard model_;
  Periods periods_;
};

}  // namespace redkit
