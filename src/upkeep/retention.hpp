#pragma once

#include "ingest/writer.hpp"
#include "sites/rest.hpp"

namespace headcount {

/// Holds one site to its retention, a short step at a time. Whatever a crash leaves undone, the next one
/// does.
class Retention {
 public:
  /// True if there is more to do at once. Throws StoreError.
  bool step(const Stores& stores, Writer& writer, Site& site);

 private:
  Instant notes_shredded_before_ = kDawn;
  Instant events_shredded_before_ = kDawn;
  bool unwiped_ = false;
  /// History is looked at again when the limit has moved, or after a pause that grows while nothing can go.
  Instant tried_limit_ = kDawn;
  Steady::time_point tried_at_;
  Steady::duration pause_{};
};

}  // namespace headcount
