#include <algorithm>

#include "redkit/list_queue.hpp"
#include "redkit/sliced_log.hpp"
#include "redkit/stream_queue.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

Words payloads_of(const std::vector<Job>& jobs) {
  Words payloads;
  for (const Job& job : jobs) payloads.push_back(job.payload);
  return payloads;
}

std::tuple<int, int, int> size_of(const Queue& queue) {
  const QueueSize size = queue.size();
  return {size.waiting, size.taken, size.dead};
}

class Queues : public OnEach {
 protected:
  using Push = std::function<void(std::string_view)>;

  /// The contract of Queue, on each kind.
  void on_both(const ListQueueOptions& options,
               const std::function<void(const Queue&, const Push&)>& test) const {
    const ListQueue list(redis, "li}st{", options);
    const StreamQueue stream(redis, "{str}eam",
                             {.lease = options.lease,
                              .max_deliveries = options.max_deliveries,
                              .retry_delay = options.retry_delay});
    {
      SCOPED_TRACE("list");
      test(list, [&](std::string_view payload) { list.push(payload); });
    }
    SCOPED_TRACE("stream");
    test(stream, [&](std::string_view payload) { stream.push(payload); });
  }
};
INSTANTIATE_ON_EACH_DEPLOYMENT(Queues);

TEST_P(Queues, JobsComeInOrderAndEqualOnesAreSeparate) {
  on_both({}, [](const Queue& queue, const Push& push) {
    EXPECT_TRUE(queue.take(1, 30ms).empty());
    const Words payloads{all_bytes(), "", "same", "same"};
    for (const std::string& payload : payloads) push(payload);
    const std::vector<Job> jobs = queue.take(3, 0s);
    EXPECT_EQ(payloads_of(jobs), Words(payloads.begin(), payloads.begin() + 3));
    EXPECT_EQ(size_of(queue), std::tuple(1, 3, 0));
    const std::vector<Job> rest = queue.take(1000, 0s);
    queue.acknowledge_all(jobs);
    queue.acknowledge_all(jobs);
    EXPECT_EQ(size_of(queue), std::tuple(0, 1, 0));
    queue.acknowledge(rest.at(0));
    EXPECT_FALSE(queue.extend(rest[0]) || queue.reject(rest[0], "late"));
    EXPECT_EQ(size_of(queue), std::tuple(0, 0, 0));
    EXPECT_BAD_OPTION("most", queue.take(1001, 0s));
  });
}

TEST_P(Queues, ATakerWaitsForAJobOrItsStop) {
  on_both({}, [](const Queue& queue, const Push& push) {
    auto waiting = in_background([&] { return queue.take(5, 1h); });
    std::this_thread::sleep_for(50ms);
    push("job");
    EXPECT_EQ(payloads_of(waiting.get()), Words{"job"});
    std::stop_source stop;
    waiting = in_background([&] { return queue.take(5, 1h, stop.get_token()); });
    stop.request_stop();
    EXPECT_TRUE(waiting.get().empty());
  });
}

TEST_P(Queues, AJobThatIsNeverAcknowledgedComesBackAndThenDies) {
  on_both({.lease = 200ms, .max_deliveries = 2}, [](const Queue& queue, const Push& push) {
    push(all_bytes());
    const Job first = queue.take(1, 0s).at(0);
    const Job second = queue.take(1, 30s).at(0);
    EXPECT_EQ(std::tie(second.id, second.payload, first.deliveries, second.deliveries),
              std::tuple(first.id, all_bytes(), 1, 2));
    EXPECT_FALSE(queue.retry(first));
    ASSERT_EVENTUALLY(queue.take(1, 0s).empty() && queue.size().dead == 1);
    const DeadLetter letter = queue.dead_letters(10).at(0);
    EXPECT_EQ(std::tie(letter.job.id, letter.job.payload, letter.job.deliveries, letter.cause),
              std::tuple(first.id, all_bytes(), 2, "not acknowledged in time"));
    queue.discard(letter);
    EXPECT_EQ(size_of(queue), std::tuple(0, 0, 0));
  });
}

TEST_P(Queues, AWorkerRetriesWhatThrowsAndAPoisonJobBlocksNoOther) {
  on_both({.max_deliveries = 3, .retry_delay = 20ms}, [](const Queue& queue, const Push& push) {
    for (const char* payload : {"poison", "shaky", "fine"}) push(payload);
    Words done;
    const auto handle = [&](const Job& job) {
      if (job.payload == "poison" || (job.payload == "shaky" && job.deliveries == 1))
        throw std::runtime_error("no good");
      done.push_back(job.payload);
    };
    {
      const std::jthread worker([&](const std::stop_token& stop) { queue.work(handle, stop); });
      ASSERT_EVENTUALLY(size_of(queue) == std::tuple(0, 0, 1));
    }
    EXPECT_TRUE(std::ranges::is_permutation(done, Words{"fine", "shaky"}));
    const DeadLetter letter = queue.dead_letters(10).at(0);
    EXPECT_EQ(std::tie(letter.job.payload, letter.job.deliveries, letter.cause),
              std::tuple("poison", 3, "no good"));
  });
}

TEST_P(Queues, AWorkerKeepsASlowJobAndFinishesItBeforeItStops) {
  on_both({.lease = 1s}, [](const Queue& queue, const Push& push) {
    push("slow");
    std::stop_source stop;
    queue.work(
        [&](const Job&) {
          EXPECT_TRUE(queue.take(1, 1500ms).empty());
          push("next");
          stop.request_stop();
        },
        stop.get_token());
    EXPECT_EQ(size_of(queue), std::tuple(1, 0, 0));
  });
}

TEST_P(Queues, AHandlerHearsThatItsJobIsNoLongerItsOwn) {
  on_both({.lease = 600ms}, [](const Queue& queue, const Push& push) {
    push("job");
    std::stop_source stop;
    const auto handle = [&](const Job& job, const std::stop_token& lost) {
      queue.reject(job, "by someone else");
      EXPECT_EVENTUALLY(lost.stop_requested());
      stop.request_stop();
    };
    queue.work(handle, stop.get_token());
  });
}

TEST_P(Queues, ProcessesShareTheJobsAndOneThatDiesLosesNone) {
  for (const std::string kind : {"list", "stream"}) {
    const Words jobs = numbered("job", 200);
    if (kind == "list") ListQueue(redis, "jobs").push_all(jobs);
    for (const std::string& job : kind == "list" ? Words{} : jobs)
      redis.call("XADD", Key("jobs"), "*", "payload", job);
    EXPECT_NE(Process(peer("work", {kind, "die"})).wait(), 0);
    EXPECT_EQ(sum_of_peers(2, "work", {kind}), 200);
    EXPECT_EQ(redis.call("SCARD", Key("done")).integer(), 200);
    for (const std::string& key : keys()) redis.call("DEL", Key(key));
  }
}

TEST_P(Queues, OtherProducersNeedOnlyThePlainKey) {
  redis.call("RPUSH", Key("list"), "first", "second");
  EXPECT_EQ(payloads_of(ListQueue(redis, "list", {.pushed_right = true}).take(9, 0s)),
            (Words{"first", "second"}));

  Command wide("XADD", Key("stream"), "*", "device", "d1", "event", "{}");
  for (const std::string& field : numbered("f", 5000)) wide.add(field, 1);
  redis.call(wide);
  const StreamQueue stream(redis, "stream", {.field = "event"});
  const Job job = stream.take(1, 0s).at(0);
  EXPECT_EQ(std::tuple(job.payload, job.fields.at(0).second, job.fields.size()),
            std::tuple("{}", "d1", 5001));
  EXPECT_TRUE(stream.reject(job, "too wide"));
  EXPECT_TRUE(stream.dead_letters(1).at(0).job.fields == job.fields);
  EXPECT_BAD_OPTION("max_deliveries", ListQueue(redis, "q", {.max_deliveries = 0}));
  EXPECT_BAD_OPTION("group", StreamQueue(redis, "q", {.group = ""}));
}

TEST_P(Queues, TrimmingWaitsForEveryGroupAndReplayGoesBack) {
  const StreamQueue fast(redis, "s", {.group = "fast"});
  const StreamQueue slow(redis, "s", {.group = "slow"});
  Words ids;
  for (const std::string& payload : numbered("", 300)) ids.push_back(fast.push(payload));
  EXPECT_EQ(fast.trim(), 0);
  slow.create_group();
  fast.acknowledge_all(fast.take(1000, 0s));
  EXPECT_EQ(fast.trim(), 0);

  std::vector<Job> jobs = slow.take(250, 0s);
  const Job pending = jobs.at(205);
  jobs.erase(jobs.begin() + 205);
  slow.acknowledge_all(jobs);
  EXPECT_EQ(fast.trim(1h), 0);
  EXPECT_EQ(fast.trim(), 205);
  slow.acknowledge(pending);
  EXPECT_EQ(fast.trim(), 45);
  EXPECT_EQ(payloads_of(fast.read_after("0", 2)), (Words{"250", "251"}));

  slow.replay_after(ids.back());
  EXPECT_EQ(size_of(slow), std::tuple(50, 0, 0));
  EXPECT_BAD_OPTION("id", slow.replay_after("$"));
  fast.replay_after(ids[297]);
  EXPECT_EQ(size_of(fast), std::tuple(2, 0, 0));
  jobs = fast.take(9, 0s);
  EXPECT_EQ(payloads_of(jobs), (Words{"298", "299"}));
  fast.acknowledge_all(jobs);
  slow.acknowledge_all(slow.take(1000, 0s));
  EXPECT_EQ(fast.trim(), 50);
}

TEST_P(Queues, AnOverdueJobIsFoundBehindThousandsThatAreNot) {
  const StreamQueue queue(redis, "s", {.lease = 1h});
  redis.pipeline(std::vector(25'000, Command("XADD", Key("s"), "*", "payload", "")));
  Job last;
  for (int part = 0; part < 25; ++part) last = queue.take(1000, 0s).back();
  EXPECT_TRUE(queue.retry(last));
  EXPECT_EQ(queue.take(1, 0s).at(0).id, last.id);
}

TEST_P(Queues, PendingEntriesThatWereDeletedMakeNoPhantomJobAndAreReported) {
  Gate warned;
  const Client client = another_client({.on_warning = [&](std::string_view) { warned.open(); }});
  const StreamQueue queue(client, "s", {.lease = 200ms});
  const std::string deleted = queue.push("deleted");
  queue.push("kept");
  const std::vector<Job> jobs = queue.take(2, 0s);
  redis.call("XDEL", Key("s"), deleted);
  EXPECT_FALSE(queue.extend(jobs.at(0)));
  EXPECT_EQ(payloads_of(queue.take(9, 30s)), Words{"kept"});
  const DeadLetter letter = queue.dead_letters(9).at(0);
  EXPECT_EQ(std::tie(letter.job.id, letter.cause), std::tuple(deleted, "deleted"));
  EXPECT_EQ(size_of(queue), std::tuple(0, 1, 1));
  EXPECT_TRUE(warned.wait());
}

RUN_ON_EACH_DEPLOYMENT(SlicedLogs);

Words read(const SlicedLog& log, Time from, Time to, std::size_t most = SIZE_MAX) {
  Words payloads;
  log.read(from, to, [&](const SlicedLog::Record& record) {
    EXPECT_TRUE(record.time >= from && record.time < to);
    payloads.push_back(record.payload);
    return payloads.size() < most;
  });
  return payloads;
}

TEST_P(SlicedLogs, ARangeIsReadInOrderAcrossSlices) {
  const SlicedLog log(redis, "{log}", {.length = 1min, .keep = 24h});
  const Time start = std::chrono::floor<std::chrono::minutes>(redis.now()) - 12h;
  log.append(all_bytes());
  EXPECT_TRUE(log.append_at(start + 1min, "b"));
  EXPECT_TRUE(log.append_at(start + 1min - 1us, "a"));
  const Words burst = numbered("", 1200);
  for (const std::string& payload : burst) log.append_at(start + 10h, payload);
  for (int repeat = 0; repeat < 2; ++repeat) log.append_at(start, "");
  EXPECT_FALSE(log.append_at(start - 13h, "expired"));

  EXPECT_EQ(read(log, start, start + 1min), (Words{"", "", "a"}));
  EXPECT_EQ(read(log, start + 1us, start + 10h), (Words{"a", "b"}));
  EXPECT_TRUE(read(log, start + 10h, start + 11h) == burst);
  EXPECT_EQ(read(log, Time::min(), Time::max()).back(), all_bytes());
  EXPECT_EQ(read(log, Time::min(), Time::max(), 4).size(), 4);
  EXPECT_EQ(read(log, Time::max(), Time::min()), Words{});
  ASSERT_EQ(keys().size(), 4);
  for (const std::string& key : keys()) EXPECT_GT(redis.call("TTL", Key(key)).integer(), 11 * 3600);
  EXPECT_BAD_OPTION("time", log.append_at(start + 48h, "far ahead"));
  EXPECT_BAD_OPTION("keep", SlicedLog(redis, "l", {.length = 1ms}));
}

}  // namespace
}  // namespace redkit::test
