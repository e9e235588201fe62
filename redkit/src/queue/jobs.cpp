#include "queue/jobs.hpp"

#include "base/outage.hpp"
#include "client/background.hpp"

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

Task<> wait_by(const Client& client, Command command) {
  const Reply reply = co_await client.async_outcome_of(std::move(command));
  if (!is_outage(reply)) co_return reply.check();
  co_await sleep_until(timers_of(client), after(kPauseAfterFailedWait));
}

}  // namespace redkit
