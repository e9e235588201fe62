#pragma once

#include <string>

#include "counting/ledger.hpp"
#include "formats/files/log_reader.hpp"

namespace headcount {

/// All that a report says.
struct Findings {
  const files::Log* log;  ///< Null for a server's figures.
  const SiteSettings& settings;
  TimeZone zone;
  std::string timezone_note;  ///< A sentence that says which time zone was used, and why.
  std::size_t duplicates = 0;
  Ledger::Report report;

  /// Whether the zone's count rests on a sensor that counts only entries, so that it is no number of people
  /// inside.
  bool only_adds_up(const std::string& zone_id) const;
  /// Sentences on the figures that need care, for any of the buckets.
  std::vector<std::string> caveats() const;
};

std::string report_as_json(const Findings& findings);

/// Formats the report for people: without empty columns and rows, and with a legend for the rest.
std::string report_as_table(const Findings& findings);

/// Returns a self-contained page with no script. `totals` are the whole window's buckets, the site's first.
std::string report_as_html(const Findings& findings, std::span<const Bucket> totals);

/// A sentence on how many rows were read, and what became of them.
std::string summary_of_rows(const Findings& findings);

}  // namespace headcount
