// What both queues do with jobs that fail or must wait.

#include <set>

#include "redkit/list_queue.hpp"
#include "redkit/stream_queue.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

using Clock = std::chrono::steady_clock;

RUN_ON_EACH_DEPLOYMENT(Retries);

/// Runs the test on a queue of each kind, side by side.
void on_both(const Client& redis, const ListQueueOptions& options,
             const std::function<void(const Queue&)>& test) {
  const ListQueue list(redis, "list", options);
  const StreamQueue stream(redis, "stream",
                           {.lease = options.lease,
                            .max_deliveries = options.max_deliveries,
                            .retry_delay = options.retry_delay,
                            .max_retry_delay = options.max_retry_delay});
  in_parallel(2, [&](int kind) { kind == 0 ? test(list) : test(stream); });
}

TEST(DefaultRetries, ByDefaultAnOutageOfEightSecondsKillsNoJob) {
  const Server server;
  on_both(Client(server.url()), {}, [](const Queue& queue) {
    for (const std::string& payload : numbered("job", 200)) queue.push_after(0ms, payload);
    const Clock::time_point back = Clock::now() + 8s;
    std::set<std::string> done;
    std::stop_source stop;
    queue.work(
        [&](const Job& job) {
          if (Clock::now() < back) {
            if (queue.size().dead > 0) stop.request_stop();
            throw std::runtime_error("the database is down");
          }
          done.insert(job.payload);
          if (done.size() == 200 || queue.size().dead > 0) stop.request_stop();
        },
        stop.get_token());
    EXPECT_EQ(done.size(), 200U);
  });
}

TEST_P(Retries, TheDelayDoublesAndOutlastsTheLeaseWithoutUsingUpDeliveries) {
  on_both(redis, {.lease = 100ms, .max_deliveries = 4, .retry_delay = 150ms}, [](const Queue& queue) {
    queue.push_after(0ms, "bad");
    std::vector<Clock::time_point> times;
    std::stop_source stop;
    queue.work(
        [&](const Job& job) {
          times.push_back(Clock::now());
          EXPECT_EQ(job.deliveries, std::ssize(times));
          if (times.size() == 4) stop.request_stop();
          throw std::runtime_error("no");
        },
        stop.get_token());
    for (int gap = 0; gap < 3; ++gap) EXPECT_GE(times.at(gap + 1) - times.at(gap), 118ms * (1 << gap));
    EXPECT_EQ(queue.dead_letters(10).at(0).cause, "no");
  });
}

TEST_P(Retries, ADelayedJobComesOnceAndNotBeforeItsTime) {
  on_both(redis, {}, [](const Queue& queue) {
    const Clock::time_point start = Clock::now();
    queue.push_after(1h, "never");
    queue.push_after(400ms, all_bytes());
    queue.push_after(400ms, all_bytes());
    EXPECT_EQ(queue.size().delayed + queue.size().waiting, 3);
    for (int job = 0; job < 2; ++job) EXPECT_EQ(queue.take(1, 10s).at(0).payload, all_bytes());
    EXPECT_GE(Clock::now() - start, 399ms);
    EXPECT_TRUE(queue.take(1, 50ms).empty());
    EXPECT_EQ(queue.size().delayed, 1);
    EXPECT_BAD_OPTION("delay", queue.push_after(-1ms, ""));
  });
}

TEST_P(Retries, DeadLettersGoRoundAgainUnderTheirOldIds) {
  on_both(redis, {.max_deliveries = 1}, [](const Queue& queue) {
    for (const std::string& payload : numbered("job", 250)) queue.push_after(0ms, payload);
    std::set<std::string> ids;
    for (const Job& job : queue.take(1000, 0ms))
      ids.insert(queue.reject(job, "no") ? job.id + job.payload : "");
    const DeadLetter first = queue.dead_letters(1).at(0);
    EXPECT_TRUE(queue.requeue(first));
    EXPECT_FALSE(queue.requeue(first));
    EXPECT_EQ(queue.requeue_dead_letters(), 249);
    EXPECT_EQ(queue.requeue_dead_letters(), 0);
    for (const Job& job : queue.take(1000, 10s)) {
      EXPECT_EQ(ids.erase(job.id + job.payload), 1U);
      EXPECT_EQ(job.deliveries, 1);
    }
    EXPECT_TRUE(ids.empty());
    EXPECT_EQ(queue.size().dead, 0);
  });
}

TEST_P(Retries, ADeadLetterWhoseEntryWasTrimmedGoesOnlyToItsOwnGroup) {
  const StreamQueue billing(redis, "orders", {.group = "billing"}),
      shipping(redis, "orders", {.group = "shipping"});
  billing.push("order");
  billing.reject(billing.take(1, 0ms).at(0), "no");
  shipping.acknowledge(shipping.take(1, 0ms).at(0));
  ASSERT_EQ(billing.trim(), 1);
  EXPECT_EQ(billing.requeue_dead_letters(), 1);
  billing.push("next");
  EXPECT_EQ(billing.take(1, 0ms).at(0).payload, "order");
  EXPECT_EQ(shipping.take(1, 0ms).at(0).payload, "next");
  EXPECT_EQ(shipping.size().taken, 1);
}

}  // namespace
}  // namespace redkit::test
