#include "redkit/stream_queue.hpp"

#include <mutex>
#include <utility>

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/queue.hpp"
#include "queue/jobs.hpp"

namespace redkit {

namespace {

void check_id(std::string_view id) {
  const std::size_t dash = std::min(id.find('-'), id.size());
  const auto is_number = [](std::string_view text) {
    return !text.empty() && text.size() <= 20 &&
           text.find_first_not_of("0123456789") == std::string_view::npos;
  };
  require(is_number(id.substr(0, dash)) && (dash == id.size() || is_number(id.substr(dash + 1))), "id",
          "must be a job's id, or 0");
}

}  // namespace

/// A pass over the pending entries can be long, so while new jobs keep coming it is made only at
/// intervals, and takes up where the last call left it.
struct StreamQueue::Reclaiming {
  std::mutex mutex;
  std::string cursor;  ///< Empty between passes.
  Moment next_pass;

  /// Empty if no pass is due.
  std::string resume(bool forced, Duration interval) {
    const std::lock_guard lock(mutex);
    if (!cursor.empty() || (!forced && now() < next_pass)) return cursor;
    next_pass = after(interval);
    return "0-0";
  }

  void reach(const std::string& place) {
    const std::lock_guard lock(mutex);
    cursor = place;
  }
};

StreamQueue::StreamQueue(Client client, std::string_view name, const StreamQueueOptions& options)
    : Queue(std::move(client), {options.lease,
                                options.retry_delay,
                                options.max_retry_delay,
                                options.max_deliveries,
                                options.field,
                                {},
                                {}}),
      key_(name),
      group_(options.group),
      consumer_(new_token()),
      reclaiming_(std::make_shared<Reclaiming>()) {
  require(!group_.empty(), "group", "must not be empty");
  require(!options.field.empty(), "field", "must not be empty");
  const std::string stem = stem_beside(client_.prefix(), "queue", name);
  terms_.dead_key = stem + ":dead:" + group_;
  terms_.delayed_key = stem + ":delayed";
  retries_key_ = stem + ":retries:" + group_;
}

Command StreamQueue::addition(std::string_view payload) const {
  return Command("XADD", Key(key_), "*", terms_.payload_field, payload);
}

Task<std::string> StreamQueue::async_push(std::string_view payload) const& {
  return client_.async_call<std::string>(addition(payload));
}

Task<std::vector<Job>> StreamQueue::async_take(std::size_t most, Duration wait) const {
  const Context& context = co_await ThisContext();
  check_range("most", most, 1, kMostJobs);
  const Moment deadline = after(wait);
  const Duration interval = std::min(terms_.lease / 4, kLongestBlock);
  // With nothing new, a whole pass is made before each wait.
  bool pass_started = false;
  for (bool idle = false; !context.stop.stop_requested(); idle = true) {
    const std::string cursor = reclaiming_->resume(idle, interval);
    pass_started |= cursor == "0-0";
    // Jobs whose reply is lost come back after their lease, so it may be sent again.
    Reply reply =
        co_await shielded(call_idempotent(client_, lua::queue::stream_take(), Key(key_), Key(terms_.dead_key),
                                          Key(retries_key_), Key(terms_.delayed_key), group_, consumer_, most,
                                          terms_.lease.count(), terms_.max_deliveries, cursor));
    if (!cursor.empty()) reclaiming_->reach(reply[1].string());
    if (const std::int64_t lost = reply[2].integer(); lost > 0)
      warn(client_,
           std::to_string(lost) + " jobs were deleted from " + key_ + " before they were acknowledged");
    if (!reply[0].array().empty()) co_return jobs_of(std::move(reply.array()[0]), terms_.payload_field);
    const Duration next_due{reply[4].integer()};
    if (!reply[1].string().empty() || !std::exchange(pass_started, false) || next_due == Duration::zero())
      continue;
    if (now() >= deadline) break;
    Duration block = std::clamp(until(deadline), Duration{1}, interval);
    if (next_due > Duration::zero()) block = std::min(block, next_due);
    co_await wait_by(client_, Command("XREAD", "COUNT", 1, "BLOCK", block.count(), "STREAMS", Key(key_),
                                      reply[3].string()));
  }
  co_return {};
}

Task<QueueSize> StreamQueue::async_size() const {
  return then(read(client_, lua::queue::stream_size(), Key(key_), Key(terms_.dead_key),
                   Key(terms_.delayed_key), group_),
              size_of);
}

Task<> StreamQueue::async_create_group() const {
  return call_idempotent<void>(client_, lua::queue::stream_seek(), Key(key_), group_);
}

Task<std::vector<Job>> StreamQueue::async_read_after(std::string_view id, std::size_t most) const {
  check_id(id);
  check_range("most", most, 1, kMostJobs);
  return then(read(client_, "XRANGE", Key(key_), std::string("(").append(id), "+", "COUNT", most),
              [this](Reply entries) { return jobs_of(std::move(entries), terms_.payload_field); });
}

Task<> StreamQueue::async_replay_after(std::string_view id) const {
  check_id(id);
  return call_idempotent<void>(client_, lua::queue::stream_seek(), Key(key_), group_, id);
}

Task<std::int64_t> StreamQueue::async_trim(Duration keep) const {
  check_not_negative("keep", keep);
  constexpr std::int64_t kNearlyAFullStep = 5'000;
  std::int64_t removed = 0;
  // A short step may leave part of a node. To stop at the second keeps it from chasing a busy stream.
  for (int short_steps = 0; short_steps < 2;) {
    const auto step =
        co_await call_idempotent<std::int64_t>(client_, lua::queue::stream_trim(), Key(key_), keep.count());
    removed += step;
    short_steps += step == 0 ? 2 : step < kNearlyAFullStep ? 1 : 0;
  }
  co_return removed;
}

Command StreamQueue::revival(std::string_view first, std::string_view last) const {
  return Command(lua::queue::stream_requeue(), Key(key_), Key(terms_.dead_key), first, last, group_,
                 consumer_);
}

Command StreamQueue::acknowledgement(std::span<const Job> jobs) const {
  Command command("XACK", Key(key_), group_);
  for (const Job& job : jobs) command.add(job.id);
  return command;
}

Command StreamQueue::postponement(const Job& job, Duration delay) const {
  return Command(lua::queue::stream_postpone(), Key(key_), Key(retries_key_), group_, consumer_, job.id,
                 job.deliveries, terms_.lease.count(), delay.count());
}

Command StreamQueue::rejection(const Job& job, std::string_view cause) const {
  return Command(lua::queue::stream_reject(), Key(key_), Key(terms_.dead_key), group_, job.id, job.deliveries,
                 cause);
}

}  // namespace redkit
