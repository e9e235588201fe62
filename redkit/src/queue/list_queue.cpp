#include "redkit/list_queue.hpp"

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/queue.hpp"
#include "queue/jobs.hpp"

namespace redkit {

ListQueue::ListQueue(Client client, std::string_view name, const ListQueueOptions& options)
    : Queue(std::move(client), {options.lease,
                                options.retry_delay,
                                options.max_retry_delay,
                                options.max_deliveries,
                                "payload",
                                {},
                                {}}),
      key_(name),
      pushed_right_(options.pushed_right) {
  const std::string stem = stem_beside(client_.prefix(), "queue", name);
  jobs_key_ = stem + ":jobs";
  leases_key_ = stem + ":leases";
  terms_.dead_key = stem + ":dead";
  terms_.delayed_key = stem + ":delayed";
}

Command ListQueue::addition(std::string_view payload) const {
  return Command(pushed_right_ ? "RPUSH" : "LPUSH", Key(key_), payload);
}

Task<> ListQueue::async_push(std::string_view payload) const {
  return client_.async_call<void>(addition(payload));
}

Task<> ListQueue::async_push_all(std::span<const std::string> payloads) const {
  std::vector<Command> commands;
  if (!payloads.empty()) commands.push_back(addition(payloads.front()));
  for (std::size_t index = 1; index < payloads.size(); ++index) commands.front().add(payloads[index]);
  return call_in_turn(client_, std::move(commands));
}

Task<std::vector<Job>> ListQueue::async_take(std::size_t most, Duration wait) const {
  const Context& context = co_await ThisContext();
  check_range("most", most, 1, kMostJobs);
  const Moment deadline = after(wait);
  const char* end = pushed_right_ ? "LEFT" : "RIGHT";
  const char* pop = pushed_right_ ? "LPOP" : "RPOP";
  while (!context.stop.stop_requested()) {
    // Jobs whose reply is lost come back after their lease, so it may be sent again.
    Reply reply = co_await shielded(call_idempotent(client_, lua::queue::list_take(), Key(key_),
                                                    Key(jobs_key_), Key(leases_key_), Key(terms_.dead_key),
                                                    Key(terms_.delayed_key), most, terms_.lease.count(),
                                                    terms_.max_deliveries, pop, new_token().substr(0, 8)));
    if (!reply[0].array().empty()) co_return jobs_of(std::move(reply.array()[0]), terms_.payload_field);
    const Duration next_due{reply[1].integer()};
    if (next_due == Duration::zero()) continue;
    if (now() >= deadline) break;
    Duration block = std::clamp(until(deadline), Duration{1}, kLongestBlock);
    if (next_due > Duration::zero()) block = std::min(block, next_due);
    // It puts the job back where it was. The half keeps Redis from rounding down to 0, which is for ever.
    const double seconds = (static_cast<double>(block.count()) + 0.5) / 1000;
    co_await wait_by(client_, Command("BLMOVE", Key(key_), Key(key_), end, end, seconds));
  }
  co_return {};
}

Task<QueueSize> ListQueue::async_size() const {
  return then(read(client_, lua::queue::list_size(), Key(key_), Key(leases_key_), Key(terms_.dead_key),
                   Key(terms_.delayed_key)),
              size_of);
}

Command ListQueue::revival(std::string_view first, std::string_view last) const {
  return Command(lua::queue::list_requeue(), Key(jobs_key_), Key(leases_key_), Key(terms_.dead_key), first,
                 last);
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
