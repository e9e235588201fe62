#pragma once

#include "postgres/connection.hpp"

namespace headcount::postgres {

/// Each change of a roster's row is announced here, as the site's key, a colon and the person's id.
inline constexpr std::string_view kRosterChannel = "headcount_roster";

/// Brings the database to this version's schema, in one transaction for which other nodes wait. Throws
/// StoreError, having changed nothing, for a schema of another program's or of a newer version's.
void prepare_schema(Connection& connection, bool must_exist);

}  // namespace headcount::postgres
