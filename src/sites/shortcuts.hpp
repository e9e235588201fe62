#pragma once

// Answers that nodes keep for each other, to spare the database. Each can be worked out from the journal
// again. They are safe to use from any thread.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "history/past.hpp"

namespace headcount {

/// People on rosters, as text. It does without its server if it must.
class RosterCache {
 public:
  using Load = std::function<std::optional<std::string>()>;

  virtual ~RosterCache() = default;

  /// Nothing for someone who is not on the roster. What `load` throws is passed on.
  virtual std::optional<std::string> find(SiteKey site, const std::string& person_id, const Load& load) = 0;
  /// After a change of theirs is committed.
  virtual void forget(SiteKey site, std::span<const std::string> people) = 0;
};

/// The first places of a ranking.
struct Ranking {
  struct Place {
    std::string row;
    double score = 0;
  };

  Position version = 0;
  Window window;
  bool pending = false;
  std::vector<Place> places;  ///< Best first; no two rows are the same.
};

/// Every call may throw StoreError.
class Rankings {
 public:
  static constexpr std::size_t kPlaces = 100;

  virtual ~Rankings() = default;

  virtual void publish(SiteKey site, const std::string& name, const Ranking& ranking, Duration lasts) = 0;
  /// Nothing once it has run out.
  virtual std::optional<Ranking> top(SiteKey site, const std::string& name, std::size_t limit) = 0;
};

class UniquePeople {
 public:
  virtual ~UniquePeople() = default;

  /// The site's `unique` from the start of its current period to its clock. Throws StoreError.
  virtual std::int64_t count(Past& past) = 0;
  /// Drops the ids that it keeps for that. Throws StoreError.
  virtual void forget(Past& past) = 0;
};

/// Each is null in a server without Redis.
struct Shortcuts {
  RosterCache* roster = nullptr;
  Rankings* rankings = nullptr;
  UniquePeople* unique = nullptr;
};

}  // namespace headcount
