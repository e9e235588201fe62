#pragma once

#include "cli/client.hpp"
#include "counting/ledger.hpp"

namespace headcount {

/// Asks a server for the buckets of its site and all its zones, and waits until they are complete. `by` is a
/// step as the API takes it.
Result<Ledger::Report> fetch_report(SiteClient& client, Window window, const std::string& by, bool open_only);

}  // namespace headcount
