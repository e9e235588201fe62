// The semaphore and the read-write lock, which have the same scripts.

#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lock/acquisition.hpp"
#include "redkit/read_write_lock.hpp"

namespace redkit {
namespace {

LockOptions checked(const SharedLockOptions& shared) {
  LockOptions options{.lease = shared.lease,
                      .watchdog = shared.watchdog,
                      .replicas = shared.replicas,
                      .replica_timeout = shared.replica_timeout,
                      .poll = shared.poll};
  check(options);
  return options;
}

}  // namespace

Semaphore::Semaphore(Client client, std::string_view name, std::int64_t permits,
                     const SharedLockOptions& options)
    : client_(std::move(client)),
      key_(tagged_stem_of("semaphore", name)),
      permits_(permits),
      options_(checked(options)) {
  check_range("permits", permits, 1);
}

Task<Attempt> Semaphore::async_acquire(Duration wait) const {
  return then(take(client_, {key_, options_.lease, Claim::Kind::shared, permits_}, options_, wait),
              attempt_of);
}

Task<std::int64_t> Semaphore::async_available() const {
  return then(read<std::int64_t>(client_, lua::lock::shared_count(), Claim{key_, {}}.holders()),
              [this](std::int64_t held) { return std::max<std::int64_t>(permits_ - held, 0); });
}

ReadWriteLock::ReadWriteLock(Client client, std::string_view name, const SharedLockOptions& options)
    : client_(std::move(client)), key_(tagged_stem_of("rwlock", name)), options_(checked(options)) {}

Task<Attempt> ReadWriteLock::async_acquire_read(Duration wait) const {
  return then(take(client_, {key_, options_.lease, Claim::Kind::shared}, options_, wait), attempt_of);
}

Task<Attempt> ReadWriteLock::async_acquire_write(Duration wait) const {
  return then(take(client_, {key_, options_.lease, Claim::Kind::writer, 1}, options_, wait), attempt_of);
}

}  // namespace redkit
