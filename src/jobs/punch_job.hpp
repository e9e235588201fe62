#pragma once

#include "ingest/writer.hpp"
#include "jobs/site_jobs.hpp"

namespace headcount {

/// Turns a reader's stored punches round when something else changes what came before them: an upload, a
/// void, or a pass that is added by hand. A late punch of a reader does that itself, as it is stored.
class PunchJob {
 public:
  /// The arguments must outlive this object.
  PunchJob(const Sites& sites, Writer& writer) : writer_(writer), jobs_(sites, "turning punches round") {}

  /// Checks what has changed in each site that has such punches. Safe to repeat. May throw StoreError.
  void run();

 private:
  Writer& writer_;
  SiteJobs<std::monostate> jobs_;
};

}  // namespace headcount
