#pragma once

#include "base/thread.hpp"
#include "ingest/writer.hpp"

namespace headcount {

/// Enforces one site's retention, a short step at a time. Work that a crash leaves undone is done after
/// restart.
class Retention {
 public:
  /// Returns true if there is more to do at once. Throws StoreError.
  bool step(Writer& writer, Site& site);

 private:
  Instant notes_purged_before_ = kMinTime;
  Instant events_purged_before_ = kMinTime;
  std::tuple<Instant, Instant, Date> lessons_purged_for_{kMinTime, kMinTime, kMinDate};
  bool unwiped_ = false;
  /// Truncation is tried again when the limit has moved, or after a pause that grows while nothing can be
  /// deleted.
  Instant tried_limit_ = kMinTime;
  Steady::time_point tried_at_;
  Steady::duration pause_{};
};

}  // namespace headcount
