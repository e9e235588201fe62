#pragma once

#include <redkit/cache.hpp>

#include "sites/shortcuts.hpp"

namespace headcount::redis {

/// A cache of members, behind a Bloom filter of all who are on any roster. A member's key is their site's
/// key, a colon and their id.
class RedisRosterCache final : public RosterCache {
 public:
  /// Waits a moment for the database's news of changed members. Throws StoreError.
  using Listen = std::function<redkit::ChangeFeed::Changes()>;

  /// `journal` outlives it.
  RedisRosterCache(const redkit::Client& client, Journal& journal);

  std::optional<std::string> find(SiteKey site, const std::string& person_id, const Load& load) override;
  void forget(SiteKey site, std::span<const std::string> people) override;

  /// The leader's work, until `stop`: invalidates what changes, and keeps the filter built.
  void keep_current(const Listen& listen, const std::stop_token& stop);

 private:
  redkit::Client client_;
  Journal& journal_;
  redkit::Cache<std::string> cache_;
};

}  // namespace headcount::redis
