#include "queue/jobs.hpp"

#include "base/outage.hpp"

namespace redkit {
namespace {

constexpr Duration kPauseAfterFailedWait{50};

}  // namespace

Job job_of(Reply&& entry, std::string_view payload_field) {
  Job job{.id = entry[0].string(), .deliveries = entry.array().size() > 2 ? entry[2].integer() : 0};
  std::vector<Reply>& cells = entry.array().at(1).array();
  bool found = false;
  for (std::size_t index = 0; index + 1 < cells.size(); index += 2) {
    if (!found && cells[index].string() == payload_field) {
      job.payload = std::move(cells[index + 1]).string();
      found = true;
    } else {
      job.fields.emplace_back(std::move(cells[index]).string(), std::move(cells[index + 1]).string());
    }
  }
  return job;
}

std::vector<Job> jobs_of(Reply&& entries, std::string_view payload_field) {
  std::vector<Job> jobs;
  for (Reply& entry : std::move(entries).array()) jobs.push_back(job_of(std::move(entry), payload_field));
  return jobs;
}

void wait_by(const Client& client, const Command& command, const std::stop_token& stop) {
  try {
    client.call(command, {}, stop);
    return;
  } catch (const ConnectionError&) {  // NOLINT(bugprone-empty-catch)
  } catch (const ServerError& error) {
    if (!is_outage_code(error.code())) throw;
  }
  sleep_until(after(kPauseAfterFailedWait), stop);
}

}  // namespace redkit
