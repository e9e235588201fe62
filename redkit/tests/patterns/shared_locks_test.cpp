#include "redkit/read_write_lock.hpp"
#include "rig/deployments.hpp"

namespace redkit::test {
namespace {

RUN_ON_EACH_DEPLOYMENT(Semaphores);
RUN_ON_EACH_DEPLOYMENT(ReadWriteLocks);
class SharedLockFaults : public Faulty {};

TEST_P(Semaphores, NeverHaveMoreHoldersThanPermitsAndWakeTheirWaiters) {
  const std::array<Client, 3> clients{redis, another_client(), another_client()};
  std::atomic<int> inside = 0, together = 0;
  in_parallel(12, [&](int number) {
    const Semaphore pool(clients.at(number % 3), "pool", 3, {.poll = 1h});
    for (int round = 0; round < 10; ++round) {
      const Attempt hold = pool.acquire(20s);
      ASSERT_TRUE(hold);
      const int count = ++inside;
      EXPECT_LE(count, 3);
      together += count > 1 ? 1 : 0;
      std::this_thread::sleep_for(2ms);
      --inside;
    }
  });
  EXPECT_GT(together, 0);
  EXPECT_EQ(Semaphore(redis, "pool", 3).available(), 3);
}

TEST_P(Semaphores, ALivePermitIsRenewedAndOneThatIsNotComesBack) {
  const Semaphore pool(redis, "pool", 2, {.lease = 600ms});
  Attempt live = pool.try_acquire();
  Attempt dying = Semaphore(redis, "pool", 2, {.lease = 1500ms, .watchdog = false}).try_acquire();
  EXPECT_EQ(pool.available(), 0);
  const Attempt next = pool.acquire(20s);
  EXPECT_FALSE(dying->held());
  EXPECT_GT(next->fence(), dying->fence());
  EXPECT_FALSE(dying->release());
  EXPECT_FALSE(pool.try_acquire().has_value());
  EXPECT_TRUE(live->release());
  EXPECT_BAD_OPTION("permits", Semaphore(redis, "pool", 0));
}

TEST_P(ReadWriteLocks, ReadersShareAndAWriterIsAlone) {
  const std::array<Client, 2> clients{redis, another_client()};
  std::atomic<int> readers = 0, writers = 0;
  in_parallel(8, [&](int number) {
    const ReadWriteLock lock(clients.at(number % 2), "doc", {.poll = 1h});
    for (int round = 0; round < 20; ++round) {
      const bool writes = (round + number) % 4 == 0;
      const Attempt hold = writes ? lock.acquire_write(20s) : lock.acquire_read(20s);
      ASSERT_TRUE(hold);
      ++(writes ? writers : readers);
      std::this_thread::sleep_for(1ms);
      EXPECT_EQ(writers, writes ? 1 : 0);
      EXPECT_TRUE(!writes || readers == 0);
      --(writes ? writers : readers);
    }
  });
  const ReadWriteLock lock(redis, "doc");
  const Attempt first = lock.acquire_read(20s), second = lock.acquire_read(0s);
  EXPECT_TRUE(first && second);
}

TEST_P(ReadWriteLocks, AWaitingWriterKeepsNewReadersOutUntilItIsDoneOrGivesUp) {
  const ReadWriteLock lock(redis, "doc", {.poll = 1h});
  Attempt reader = lock.acquire_read(0s);
  std::stop_source stop;
  auto impatient = in_background([&] { return lock.acquire_write(20s, stop.get_token()).has_value(); });
  ASSERT_EVENTUALLY(!lock.acquire_read(0s).has_value());
  stop.request_stop();
  EXPECT_FALSE(impatient.get());
  EXPECT_TRUE(lock.acquire_read(20s).has_value());

  auto patient = in_background([&] { return lock.acquire_write(20s).has_value(); });
  ASSERT_EVENTUALLY(!lock.acquire_read(0s).has_value());
  reader.reset();
  EXPECT_TRUE(patient.get());
  EXPECT_TRUE(lock.acquire_read(0s).has_value());
}

TEST_F(SharedLockFaults, APermitWhoseReplyIsLostIsTakenOnce) {
  const Semaphore pool(redis.with_timeout(20s), "pool", 2);
  proxy.on_request("pool", Proxy::Fault::drop_reply);
  Attempt hold = pool.try_acquire();
  EXPECT_EQ(pool.available(), 1);
  proxy.on_request("pool", Proxy::Fault::drop_reply);
  EXPECT_TRUE(hold->release());
  EXPECT_EQ(pool.available(), 2);
}

TEST_F(SharedLockFaults, ARequestThatArrivesAfterItWasGivenUpTakesNothing) {
  proxy.on_request("doc", Proxy::Fault::hold_request);
  EXPECT_THROW(static_cast<void>(ReadWriteLock(redis, "doc").acquire_write(0s)), Unavailable);
  ASSERT_EVENTUALLY(server.ask("HEXISTS", "rwlock:{doc}", "void").integer() == 1);
  proxy.restore();
  std::this_thread::sleep_for(100ms);
  EXPECT_TRUE(ReadWriteLock(direct, "doc").acquire_write(0s).has_value());
}

TEST_F(SharedLockFaults, ABlackholedWriterHearsOfItsLossBeforeAReaderBegins) {
  const Attempt writer = ReadWriteLock(redis, "doc", {.lease = 1s}).acquire_write(20s);
  proxy.blackhole();
  const Attempt reader = ReadWriteLock(direct, "doc").acquire_read(20s);
  EXPECT_TRUE(reader);
  EXPECT_FALSE(writer->held());
  proxy.restore();
}

}  // namespace
}  // namespace redkit::test
