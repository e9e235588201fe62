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

}  // namespace

Queue::Queue(Client client, Terms terms) : client_(std::move(client)), terms_(std::move(terms)) {
  check_lease("lease", terms_.lease);
  check_not_negative("retry_delay", terms_.retry_delay);
  check_range("max_deliveries", terms_.max_deliveries, 1);
}

void Queue::acknowledge_all(std::span<const Job> jobs) const {
  in_parts(jobs, kMostJobs,
           [&](std::span<const Job> part) { client_.call(acknowledgement(part).idempotent()); });
}

bool Queue::extend(const Job& job) const { return retry(job, terms_.lease); }

bool Queue::retry(const Job& job, Duration delay) const {
  require(delay >= Duration::zero() && delay <= terms_.lease, "delay", "must be from 0 to the lease");
  return client_.call(postponement(job, delay).idempotent()).integer() == 1;
}

bool Queue::reject(const Job& job, std::string_view cause) const {
  return client_.call(rejection(job, cause).idempotent()).integer() == 1;
}

void Queue::work(const std::function<void(const Job&)>& handle, const std::stop_token& stop) const {
  work([&](const Job& job, const std::stop_token&) { handle(job); }, stop);
}

void Queue::work(const std::function<void(const Job&, const std::stop_token&)>& handle,
                 const std::stop_token& stop) const {
  const auto failure_of = [&](const Job& job) -> std::optional<std::string> {
    const Lease lease(client_, terms_.lease, now(),
                      Lease::by_command(client_, postponement(job, terms_.lease)), Lease::Lapse::recovers);
    try {
      handle(job, lease.lost());
      return std::nullopt;
    } catch (...) {
      return current_exception_text();
    }
  };
  bool failing = false;
  while (!stop.stop_requested()) {
    try {
      for (const Job& job : take(1, kLongestBlock, stop)) {
        const std::optional<std::string> failure = failure_of(job);
        if (!failure) {
          acknowledge(job);
        } else if (job.deliveries >= terms_.max_deliveries) {
          reject(job, *failure);
        } else {
          retry(job, std::min(terms_.retry_delay, terms_.lease));
        }
      }
      failing = false;
    } catch (const Error& error) {
      if (!std::exchange(failing, true))
        warn(client_, std::string("a worker waits for Redis: ") + error.what());
      sleep_until(after(kPauseAfterFailure), stop);
    }
  }
}

std::vector<DeadLetter> Queue::dead_letters(std::size_t most) const {
  check_range("most", most, 1, kMostJobs);
  std::vector<DeadLetter> letters;
  for (Reply& letter :
       call_idempotent(client_, lua::queue::dead_letters(), Key(terms_.dead_key), most).array())
    letters.push_back({letter[0].string(), job_of(std::move(letter.array().at(2)), terms_.payload_field),
                       letter[1].string()});
  return letters;
}

void Queue::discard(const DeadLetter& letter) const {
  call_idempotent(client_, "XDEL", Key(terms_.dead_key), letter.id);
}

}  // namespace redkit
