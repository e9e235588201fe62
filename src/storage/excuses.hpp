#pragma once

#include "counting/register.hpp"
#include "storage/database.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// Each site's excuses. Safe to use from any thread; every call may throw StoreError.
class ExcuseStore {
 public:
  explicit ExcuseStore(sql::Database& database) : database_(database) {}

  /// Durable on return. Returns the excuse's id.
  std::int64_t add(SiteKey site, const Excuse& excuse) const;
  /// Returns the excuses that overlap the window, sorted by their start.
  std::vector<Excuse> list(SiteKey site, Window window) const { return select(site, window, false); }
  /// The same, with those that retention or an erasure has left without a reason, for lessons alone to see.
  std::vector<Excuse> for_lessons(SiteKey site, Window window) const { return select(site, window, true); }
  /// Returns false if the site has no excuse with that id.
  bool remove(SiteKey site, std::int64_t id) const;

 private:
  std::vector<Excuse> select(SiteKey site, Window window, bool with_unlisted) const;

  sql::Database& database_;
};

}  // namespace headcount
