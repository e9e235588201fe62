#include "ingest/intake/uploads.hpp"

#include <fmt/format.h>

#include "formats/files/visits.hpp"
#include "formats/ids.hpp"

namespace headcount {

void VisitSpan::add(const Event& event) {
  const std::optional<Instant> end = files::end_of_visit(event);
  if (end && std::get<Pass>(event.what).direction == Direction::in)
    window = {std::min(window.from, event.timestamp), std::max(window.to, *end + kMoment)};
}

Upload upload_of(files::Log& log, const TimeZone& zone) {
  return {.rows_digest = fmt::format("{:016x}", log.rows_digest),
          .events_digest = fmt::format("{:016x}", log.events_digest(zone))};
}

Result<std::vector<std::string>> begin_upload(const Stores& stores, SiteKey site, Upload& upload,
                                              bool again) {
  std::vector<std::string> earlier;
  const Upload* conflicting = nullptr;
  bool any_voided = false;
  bool same_is_voided = false;
  bool same_counts = false;
  const std::vector<Upload> others = stores.uploads.list(site, {}, upload.rows_digest);
  for (const Upload& other : others) {
    const bool same = other.events_digest == upload.events_digest;
    any_voided |= other.voided_by.has_value();
    (other.voided_by ? same_is_voided : same_counts) |= same;
    if (other.voided_by) continue;
    earlier.push_back(other.trace_id);
    if (!same) conflicting = &other;
  }
  if (conflicting && !same_counts && !again) {
    return refuse(
        "read_before",
        fmt::format("the same rows were imported before with other flags or settings, and would count "
                    "twice. If that import was wrong, take it back with `headcount void --trace {}`; if "
                    "both are meant, add --again, or again=true",
                    printable(conflicting->trace_id)));
  }
  upload.time = stores.now();
  upload.supersedes = again || (any_voided && (same_counts || !same_is_voided));
  stores.uploads.add(site, upload);
  return earlier;
}

}  // namespace headcount
