#pragma once

// A reconciliation's zones and people, as bytes.

#include "journal/logbook.hpp"

namespace headcount::sql {

std::string pack_findings(const Reconciliation& run);
void unpack_findings(std::string_view bytes, Reconciliation& run);

}  // namespace headcount::sql
