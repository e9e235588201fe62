#pragma once

#include <vector>

#include "redkit/queue.hpp"

namespace redkit {

inline constexpr std::size_t kMostJobs = 1'000;
/// A wait is cut into parts, between which overdue jobs are looked for.
inline constexpr Duration kLongestBlock{1000};

/// From {id, {field, value, ...}} and perhaps its deliveries.
Job job_of(Reply&& entry, std::string_view payload_field);
std::vector<Job> jobs_of(Reply&& entries, std::string_view payload_field);

/// Runs a blocking command that takes nothing, so that to cut it short loses nothing. An outage
/// ends it too: the next take finds out whether Redis is down.
void wait_by(const Client& client, const Command& command, const std::stop_token& stop);

}  // namespace redkit
