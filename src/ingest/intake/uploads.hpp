#pragma once

// A log that is read twice in the same way gives the same events, which are duplicates. Read with other flags
// it gives other events for the same rows, and only the record of the first upload can tell.

#include "formats/files/log.hpp"
#include "sites/stores.hpp"

namespace headcount {

/// Returns an Upload for this log, with only its two digests filled in.
Upload upload_of(files::Log& log, const TimeZone& zone);

/// The time that an upload's visits take up.
struct VisitSpan {
  Window window{kNever, kMinTime};

  void add(const Event& event);
};

/// Records an upload that is about to begin, and returns the trace ids of earlier uploads of the same rows
/// that still count. Refuses if one of them read the rows differently, unless `again` is set. With `again`,
/// rows that were voided also count anew. Throws StoreError.
Result<std::vector<std::string>> begin_upload(const Stores& stores, SiteKey site, Upload& upload, bool again);

}  // namespace headcount
