#pragma once

// Real servers on free loopback ports. Each starts at its first use, and lasts as long as the test program.

#include <redkit/client.hpp>
#include <string>

namespace headcount {

/// The URL of a new, empty database.
std::string new_postgres_database();
/// Breaks every connection to that database, as a restart of its server does.
void break_connections(const std::string& url);

std::string redis_url();
std::string redis_cluster_url();
/// A key prefix that no other test has.
std::string new_prefix();

/// All that match `glob` under the client's prefix, without it.
std::vector<std::string> keys_in(const redkit::Client& client, const std::string& glob);

}  // namespace headcount
