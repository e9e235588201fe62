#include "redkit/list_queue.hpp"

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/queue.hpp"
#include "queue/jobs.hpp"

namespace redkit {

ListQueue::ListQueue(Client client, std::string_view name, const ListQueueOptions& options)
    : Queue(std::move(client), {options.lease, options.retry_delay, options.max_deliveries, "payload", {}}),
      key_(name),
      pushed_right_(options.pushed_right) {
  const std::string stem = stem_beside(client_.prefix(), "queue", name);
  jobs_key_ = stem + ":jobs";
  leases_key_ = stem + ":leases";
  terms_.dead_key = stem + ":dead";
}

void ListQueue::push(std::string_view payload) const {
  client_.call(pushed_right_ ? "RPUSH" : "LPUSH", Key(key_), payload);
}

void ListQueue::push_all(std::span<const std::string> payloads) const {
  if (payloads.empty()) return;
  Command command(pushed_right_ ? "RPUSH" : "LPUSH", Key(key_));
  for (const std::string& payload : payloads) command.add(payload);
  client_.call(command);
}

std::vector<Job> ListQueue::take(std::size_t most, Duration wait, const std::stop_token& stop) const {
  check_range("most", most, 1, kMostJobs);
  const Moment deadline = after(wait);
  const char* end = pushed_right_ ? "LEFT" : "RIGHT";
  while (!stop.stop_requested()) {
    // Jobs whose reply is lost come back after their lease, so it may be sent again.
    Reply reply =
        call_idempotent(client_, lua::queue::list_take(), Key(key_), Key(jobs_key_), Key(leases_key_),
                        Key(terms_.dead_key), most, terms_.lease.count(), terms_.max_deliveries,
                        pushed_right_ ? "LPOP" : "RPOP", new_token().substr(0, 8));
    if (!reply[0].array().empty()) return jobs_of(std::move(reply.array()[0]), terms_.payload_field);
    const Duration next_due{reply[1].integer()};
    if (next_due == Duration::zero()) continue;
    if (now() >= deadline) break;
    Duration block = std::clamp(until(deadline), Duration{1}, kLongestBlock);
    if (next_due > Duration::zero()) block = std::min(block, next_due);
    // It puts the job back where it was. The half keeps Redis from rounding down to 0, which is for ever.
    const double seconds = (static_cast<double>(block.count()) + 0.5) / 1000;
    wait_by(client_, Command("BLMOVE", Key(key_), Key(key_), end, end, seconds), stop);
  }
  return {};
}

QueueSize ListQueue::size() const {
  const Reply sizes =
      call_idempotent(client_, lua::queue::list_size(), Key(key_), Key(leases_key_), Key(terms_.dead_key));
  return {sizes[0].integer(), sizes[1].integer(), sizes[2].integer()};
}

Command ListQueue::acknowledgement(std::span<const Job> jobs) const {
  Command command(lua::queue::list_acknowledge(), Key(jobs_key_), Key(leases_key_));
  for (const Job& job : jobs) command.add(job.id);
  return command;
}

Command ListQueue::postponement(const Job& job, Duration delay) const {
  return Command(lua::queue::list_postpone(), Key(jobs_key_), Key(leases_key_), job.id, job.deliveries,
                 delay.count());
}

Command ListQueue::rejection(const Job& job, std::string_view cause) const {
  return Command(lua::queue::list_reject(), Key(jobs_key_), Key(leases_key_), Key(terms_.dead_key), job.id,
                 job.deliveries, cause);
}

}  // namespace redkit
