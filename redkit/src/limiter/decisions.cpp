#include "limiter/decisions.hpp"

#include "base/bytes.hpp"
#include "base/clock.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lua/limiter.hpp"

namespace redkit {
namespace {

constexpr std::int64_t kLargestExactWindow = 1'000;
constexpr int kMostSingleCalls = 100;
constexpr int kMostBatches = 4;
/// About a millisecond of the server's time.
constexpr std::size_t kMostInBatch = 200;

struct Decrement {
  void operator()(std::atomic<int>* count) const { --*count; }
};

}  // namespace

Decisions::Decisions(Client client, std::string_view name, const RateLimiterOptions& options)
    : client_(std::move(client)), options_(options), script_(&lua::limiter::bucket()) {
  using enum RateLimiterOptions::Algorithm;
  const bool unnamed = options.algorithm == automatic && !options.burst;
  const char* kind = "bucket-";
  if (options.algorithm == fixed_window) {
    script_ = &lua::limiter::fixed_window();
    kind = "fixed-";
  } else if (unnamed && options.limit > kLargestExactWindow) {
    script_ = &lua::limiter::stepped_window();
    kind = "stepped-";
  } else if (unnamed || options.algorithm == sliding_window) {
    script_ = &lua::limiter::sliding_window();
    kind = "sliding-";
    knows_repeats_ = true;
  }
  // Limiters of one name with other windows keep apart.
  stem_ = stem_of("limit", name)
              .append(":")
              .append(kind)
              .append(std::to_string(options.period.count()))
              .append(":");
}

Command Decisions::new_command() const {
  Command command(*script_, options_.limit, options_.period.count(), options_.burst.value_or(options_.limit),
                  knows_repeats_ ? new_token() : "");
  if (knows_repeats_) command.idempotent();
  return command;
}

Task<Reply> Decisions::ask(Key key, std::int64_t cost) {
  if (single_calls_ < kMostSingleCalls || !is_one_server(client_)) {
    ++single_calls_;
    const std::unique_ptr<std::atomic<int>, Decrement> counted(&single_calls_);
    Command command = new_command();
    command.add(std::move(key), cost);
    if (cost == 0) command.idempotent();
    Reply reply = co_await client_.async_outcome_of(std::move(command));
    co_return reply.failed() ? std::move(reply) : std::move(reply)[0];
  }
  const auto request = std::make_shared<Request>(std::move(key), cost, after(client_.timeout()));
  {
    const std::lock_guard lock(mutex_);
    gathered_.push_back(request);
    if (batches_ < kMostBatches) {
      ++batches_;
      timers_of(client_).post([self = shared_from_this()] { self->send_batch(); });
    }
  }
  // It needs no timer, since each batch ends by the deadline of its last request.
  const bool answered =
      co_await request->wait_for(timers_of(client_), Moment::max(), [&] { return request->answered.load(); });
  if (answered) co_return std::move(request->reply);
  request->given_up = true;
  co_return Reply(Reply::Kind::unavailable, "it was cancelled");
}

void Decisions::send_batch() {
  std::vector<std::shared_ptr<Request>> batch;
  {
    const std::lock_guard lock(mutex_);
    for (; !gathered_.empty() && batch.size() < kMostInBatch; gathered_.pop_front()) {
      if (!gathered_.front()->given_up) batch.push_back(std::move(gathered_.front()));
    }
    if (batch.empty()) {
      --batches_;
      return;
    }
  }
  Command command = new_command();
  for (const std::shared_ptr<Request>& request : batch) command.add(std::move(request->key), request->cost);
  const Moment deadline = batch.back()->deadline;
  send(client_, std::move(command), deadline,
       [self = shared_from_this(), sent = std::move(batch)](Reply reply) {
         self->send_batch();
         const bool whole = reply.kind() == Reply::Kind::array && reply.array().size() == sent.size();
         for (std::size_t index = 0; index < sent.size(); ++index) {
           sent[index]->reply = whole ? std::move(reply.array()[index]) : Reply(reply);
           sent[index]->answered = true;
           sent[index]->ring();
         }
       });
}

}  // namespace redkit
