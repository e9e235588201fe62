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

inline QueueSize size_of(const Reply& sizes) {
  return {sizes[0].integer(), sizes[1].integer(), sizes[2].integer(), sizes[3].integer()};
}

/// Runs a blocking command that takes nothing, so that to cut it short loses nothing. An outage
/// ends it too: the next take finds out whether Redis is down.
Task<> wait_by(const Client& client, Command command);

}  // namespace redkit
