#include "redkit/idempotency.hpp"

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "base/polling.hpp"
#include "client/background.hpp"
#include "lock/lease.hpp"
#include "lua/idempotency.hpp"

namespace redkit {
namespace {

using Status = IdempotencyGuard::Status;

constexpr Duration kReplicaTimeout{1000};

/// One caller's dealings with one key.
class Run {
 public:
  Run(const Client& client, const IdempotencyOptions& options, std::string_view key,
      std::string_view fingerprint)
      : client_(client), options_(options), key_(key), fingerprint_(fingerprint) {}

  Task<Reply> begin() {
    begun_at_ = now();
    Command command(lua::idempotency::begin(), key_, token_, fingerprint_, options_.lease.count(),
                    options_.keep.count(), options_.rerun_abandoned ? 1 : 0);
    command.idempotent().replicated(options_.replicas, kReplicaTimeout);
    Reply reply = co_await client_.async_outcome_of(std::move(command));
    if (reply.kind() < Reply::Kind::outcome_unknown) co_return reply;
    send(client_, withdrawal(), options_.lease);
    throw Unavailable(
        std::string("the operation was not run, as Redis did not confirm its key: ").append(reply.failure()));
  }

  Task<IdempotencyGuard::Outcome> perform(const std::function<Task<std::string>()>& operation) const {
    const Lease lease(client_, options_.lease, begun_at_,
                      Lease::by_command(client_, Command(lua::idempotency::renew(), key_, token_,
                                                         options_.lease.count(), options_.keep.count())),
                      Lease::Lapse::recovers);
    IdempotencyGuard::Outcome outcome;
    std::exception_ptr failure;
    try {
      outcome.result = co_await operation();
    } catch (const OutcomeUnknown&) {
      throw;
    } catch (...) {
      failure = std::current_exception();
    }
    if (failure) {
      co_await confirm(withdrawal());
      std::rethrow_exception(failure);
    }
    const bool recorded = co_await confirm(Command(lua::idempotency::record(), key_, token_, fingerprint_,
                                                   outcome.result, options_.keep.count()));
    outcome.status = recorded ? Status::ran : Status::unrecorded;
    co_return outcome;
  }

 private:
  Command withdrawal() const {
    return Command(lua::idempotency::withdraw(), key_, token_, options_.lease.count()).idempotent();
  }

  /// What Redis does not take now is tried further in the background.
  Task<bool> confirm(Command command) const {
    const Reply reply = co_await client_.async_outcome_of(command.idempotent());
    if (!reply.failed()) co_return reply.integer() == 1;
    send(client_, std::move(command), options_.lease);
    co_return false;
  }

  const Client& client_;
  const IdempotencyOptions& options_;
  Key key_;
  std::string_view fingerprint_;
  std::string token_ = new_token();
  Moment begun_at_;
};

}  // namespace

IdempotencyGuard::IdempotencyGuard(Client client, std::string_view name, IdempotencyOptions options)
    : client_(std::move(client)), stem_(stem_of("once", name) + ':'), options_(options) {
  check_positive("keep", options.keep);
  check_not_negative("wait", options.wait);
  check_lease("lease", options.lease);
  check_range("replicas", options.replicas, 0);
}

IdempotencyGuard::Outcome IdempotencyGuard::run(std::string_view key,
                                                const std::function<std::string()>& operation,
                                                std::string_view fingerprint) const {
  return async_run(key, returning_task(operation), fingerprint).get();
}

Task<IdempotencyGuard::Outcome> IdempotencyGuard::async_run(Text key,
                                                            std::function<Task<std::string>()> operation,
                                                            Text fingerprint) const {
  // A missing header would otherwise give one caller another's result.
  require(!key.empty(), "key", "must not be empty");
  Run run(client_, options_, stem_ + key, fingerprint);
  Polling polling(timers_of(client_), after(options_.wait));
  for (bool waiting = true; waiting;) {
    const Reply reply = co_await run.begin();
    const std::string& state = reply[0].string();
    if (state == "run") co_return co_await shielded(run.perform(operation));
    if (state == "done") co_return Outcome{Status::replayed, reply[1].string()};
    if (state != "running")
      co_return Outcome{state == "abandoned" ? Status::abandoned : Status::mismatch, {}};
    waiting = co_await polling.pause();
  }
  co_return Outcome{Status::in_progress, {}};
}

Task<> IdempotencyGuard::async_forget(std::string_view key) const {
  return client_.async_call<void>("DEL", Key(std::string(stem_).append(key)));
}

}  // namespace redkit
