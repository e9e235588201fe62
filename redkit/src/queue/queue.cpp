#include "redkit/queue.hpp"

#include <utility>

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "client/background.hpp"
#include "lock/lease.hpp"
#include "lua/queue.hpp"
#include "queue/jobs.hpp"

namespace redkit {
namespace {

constexpr Duration kPauseAfterFailure{250};

/// Jobs that failed together come back apart.
Duration delay_after(std::int64_t deliveries, Duration first, Duration longest) {
  Duration delay = first;
  for (; deliveries > 1 && delay > Duration::zero() && delay < longest; --deliveries)
    delay = std::min(2 * delay, longest);
  return delay - Duration{random_below(delay.count() / 5 + 1)};
}

}  // namespace

Queue::Queue(Client client, Terms terms) : client_(std::move(client)), terms_(std::move(terms)) {
  check_lease("lease", terms_.lease);
  check_not_negative("retry_delay", terms_.retry_delay);
  check_not_negative("max_retry_delay", terms_.max_retry_delay);
  check_range("max_deliveries", terms_.max_deliveries, 1);
}

Command Queue::push_command(std::string_view payload, Duration delay) const {
  check_not_negative("delay", delay);
  if (delay == Duration::zero()) return addition(payload);
  return Command(lua::queue::delay(), Key(terms_.delayed_key), delay.count(), new_token(),
                 terms_.payload_field, payload);
}

Task<> Queue::async_push_after(Duration delay, std::string_view payload) const {
  return client_.async_call<void>(push_command(payload, delay));
}

Task<> Queue::async_acknowledge_all(std::span<const Job> jobs) const {
  std::vector<Command> commands;
  for (const std::span<const Job> part : parts_of(jobs, kMostJobs))
    commands.emplace_back(acknowledgement(part)).idempotent();
  return call_in_turn(client_, std::move(commands));
}

Task<bool> Queue::async_extend(const Job& job) const { return async_retry(job, terms_.lease); }

Task<bool> Queue::async_retry(const Job& job, Duration delay) const {
  check_not_negative("delay", delay);
  return client_.async_call<bool>(postponement(job, delay).idempotent());
}

Task<bool> Queue::async_reject(const Job& job, std::string_view cause) const {
  return client_.async_call<bool>(rejection(job, cause).idempotent());
}

void Queue::work(const std::function<void(const Job&)>& handle, const std::stop_token& stop) const {
  work([&](const Job& job, const std::stop_token&) { handle(job); }, stop);
}

void Queue::work(const std::function<void(const Job&, const std::stop_token&)>& handle,
                 const std::stop_token& stop) const {
  async_work(AsyncHandler(returning_task(handle))).get(stop);
}

Task<> Queue::async_work(std::function<Task<>(const Job&)> handle) const {
  return async_work([own = std::move(handle)](const Job& job, const std::stop_token&) { return own(job); });
}

Task<> Queue::async_work(AsyncHandler handle) const {
  const Context& context = co_await ThisContext();
  for (bool failing = false; !context.stop.stop_requested();) {
    try {
      const std::vector<Job> jobs = co_await async_take(1, kLongestBlock);
      for (const Job& job : jobs) co_await shielded(finish(job, handle));
      failing = false;
    } catch (const Error& error) {
      if (!std::exchange(failing, true))
        warn(client_, std::string("a worker waits for Redis: ") + error.what());
    }
    if (failing) co_await sleep_until(timers_of(client_), after(kPauseAfterFailure));
  }
}

Task<> Queue::finish(const Job& job, const AsyncHandler& handle) const {
  std::optional<std::string> failure;
  try {
    const Lease lease(client_, terms_.lease, now(),
                      Lease::by_command(client_, postponement(job, terms_.lease)), Lease::Lapse::recovers);
    const std::stop_token lost = lease.lost();
    co_await handle(job, lost);
  } catch (...) {
    failure = current_exception_text();
  }
  if (!failure) {
    co_await async_acknowledge(job);
  } else if (job.deliveries >= terms_.max_deliveries) {
    co_await async_reject(job, *failure);
  } else {
    co_await async_retry(job, delay_after(job.deliveries, terms_.retry_delay, terms_.max_retry_delay));
  }
}

Task<std::vector<DeadLetter>> Queue::async_dead_letters(std::size_t most) const {
  check_range("most", most, 1, kMostJobs);
  Reply reply = co_await read(client_, lua::queue::dead_letters(), Key(terms_.dead_key), most);
  std::vector<DeadLetter> letters;
  for (Reply& letter : reply.array())
    letters.push_back({letter[0].string(), job_of(std::move(letter.array().at(2)), terms_.payload_field),
                       letter[1].string()});
  co_return letters;
}

Task<> Queue::async_discard(const DeadLetter& letter) const {
  return call_idempotent<void>(client_, "XDEL", Key(terms_.dead_key), letter.id);
}

Task<bool> Queue::async_requeue(const DeadLetter& letter) const {
  return then(client_.async_call(revival(letter.id, letter.id).idempotent()),
              [](const Reply& reply) { return reply[0].integer() == 1; });
}

Task<std::int64_t> Queue::async_requeue_dead_letters() const {
  // Only up to the newest of now, or jobs that die again at once would go round for ever.
  const Reply newest = co_await read(client_, "XREVRANGE", Key(terms_.dead_key), "+", "-", "COUNT", 1);
  std::int64_t requeued = 0;
  for (std::string first = "-"; !newest.array().empty();) {
    const std::string& last = newest[0][0].string();
    const Reply part = co_await client_.async_call(revival(first, last).idempotent());
    requeued += part[0].integer();
    if (part[1].is_nil() || part[1].string() == last) break;
    first = std::string("(").append(part[1].string());
  }
  co_return requeued;
}

}  // namespace redkit
