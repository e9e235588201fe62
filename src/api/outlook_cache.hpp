#pragma once

#include <map>

#include "base/mutex.hpp"
#include "base/thread.hpp"
#include "history/outlook.hpp"
#include "sites/site.hpp"

namespace headcount {

/// The forecasts of the public zones, so that visitors with no key cannot make the server read history at
/// will. Safe to use from any thread.
class OutlookCache {
 public:
  /// Returns the next 24 hours. It waits only for a zone's first forecast, or for one of an earlier hour. If
  /// history cannot be read, the outlook has no hours.
  std::shared_ptr<const Outlook> of(const Site& site, const std::string& zone_id, const Stores& stores);

 private:
  struct Entry {
    Mutex making;
    std::shared_ptr<const Outlook> outlook;  ///< This and the rest are guarded by mutex_.
    Position position = 0;
    Steady::time_point used, rests_until;
  };

  Mutex mutex_;
  std::map<std::pair<SiteKey, std::string>, std::shared_ptr<Entry>> entries_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace headcount
