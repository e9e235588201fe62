#pragma once

#include <span>

#include "ingest/submission.hpp"
#include "sites/stores.hpp"

namespace headcount {

inline std::span<const Event> events_of(const Record& record) {
  const auto* events = std::get_if<std::vector<Event>>(&record.what);
  return events ? std::span(*events) : std::span<const Event>{};
}

/// A record that is on disk, and where it has brought its site.
struct Appended {
  std::shared_ptr<Site> site;
  Standpoint head;
  Record record;
};

/// The second half of a commit: has live state take the records in, and then answers the submissions.
void publish(const Stores& stores, std::span<const Appended> records, std::span<Submission> submissions);

}  // namespace headcount
