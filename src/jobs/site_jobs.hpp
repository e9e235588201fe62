#pragma once

#include <fmt/format.h>

#include <map>

#include "base/backoff.hpp"
#include "base/log.hpp"
#include "formats/ids.hpp"
#include "sites/site.hpp"

namespace headcount {

/// Whether this node does the site's background work. No result depends on there being only one such node:
/// every job is safe to run twice. While Redis is unreachable there is no leader, and every node does it.
inline bool is_this_nodes_job(const Stores& stores, const Site& site) {
  return stores.leads() || (stores.clock.agrees() && site.state()->unreachable());
}

/// Runs one job for each site, with a `Progress` that it keeps for that site. A site whose job fails backs
/// off by itself, so the others go on. For one thread at a time.
template <class Progress>
class SiteJobs {
 public:
  /// `what` names the job in the log.
  SiteJobs(const Sites& sites, const char* what) : sites_(sites), what_(what) {}

  /// Returns false if any site's job is failing.
  bool try_each(const std::function<void(Site&, Progress&)>& job) {
    bool sound = true;
    std::map<SiteKey, Entry> current;
    for (const std::shared_ptr<Site>& site : sites_.all()) {
      current.insert(entries_.extract(site->key()));
      auto& [progress, backoff] = current[site->key()];
      try {
        if (backoff.may_try()) {
          job(*site, progress);
          backoff.succeed();
        }
      } catch (const std::runtime_error& error) {
        if (site->state()->deleted) continue;
        if (!backoff.failing())
          log::warn(fmt::format("site={} {} failed: {}", in_quotes(site->id()), what_, error.what()));
        backoff.fail();
      }
      sound &= !backoff.failing();
    }
    entries_ = std::move(current);
    return sound;
  }

  /// Like try_each, but throws StoreError at the end, so that the Scheduler counts the run as failed.
  void run_each(const std::function<void(Site&, Progress&)>& job) {
    if (!try_each(job)) throw StoreError(fmt::format("{} fails for a site", what_));
  }

 private:
  struct Entry {
    Progress progress;
    Backoff backoff;
  };

  const Sites& sites_;
  const char* what_;
  std::map<SiteKey, Entry> entries_;
};

}  // namespace headcount
