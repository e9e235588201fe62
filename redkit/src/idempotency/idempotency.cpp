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

  Reply begin() {
    begun_at_ = now();
    try {
      return client_.call(Command(lua::idempotency::begin(), key_, token_, fingerprint_,
                                  options_.lease.count(), options_.keep.count(),
                                  options_.rerun_abandoned ? 1 : 0)
                              .idempotent()
                              .replicated(options_.replicas, kReplicaTimeout));
    } catch (const OutcomeUnknown& error) {
      send(client_, withdrawal(), options_.lease);
      throw Unavailable(std::string("the operation was not run, as Redis did not confirm its key: ") +
                        error.what());
    }
  }

  IdempotencyGuard::Outcome perform(const std::function<std::string()>& operation) const {
    const Lease lease(client_, options_.lease, begun_at_,
                      Lease::by_command(client_, Command(lua::idempotency::renew(), key_, token_,
                                                         options_.lease.count(), options_.keep.count())),
                      Lease::Lapse::recovers);
    std::string result;
    try {
      result = operation();
    } catch (const OutcomeUnknown&) {
      throw;
    } catch (...) {
      confirm(withdrawal());
      throw;
    }
    const Command record(lua::idempotency::record(), key_, token_, fingerprint_, result,
                         options_.keep.count());
    return {confirm(record) ? Status::ran : Status::unrecorded, std::move(result)};
  }

 private:
  Command withdrawal() const {
    return Command(lua::idempotency::withdraw(), key_, token_, options_.lease.count()).idempotent();
  }

  /// What Redis does not take now is tried further in the background.
  bool confirm(Command command) const {
    command.idempotent();
    const Reply reply = client_.pipeline({&command, 1})[0];
    if (!reply.failed()) return reply.integer() == 1;
    send(client_, std::move(command), options_.lease);
    return false;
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
  // A missing header would otherwise give one caller another's result.
  require(!key.empty(), "key", "must not be empty");
  Run run(client_, options_, std::string(stem_).append(key), fingerprint);
  Polling polling(after(options_.wait));
  do {
    const Reply reply = run.begin();
    const std::string& state = reply[0].string();
    if (state == "run") return run.perform(operation);
    if (state == "done") return {Status::replayed, reply[1].string()};
    if (state != "running") return {state == "abandoned" ? Status::abandoned : Status::mismatch, {}};
  } while (polling.pause());
  return {Status::in_progress, {}};
}

void IdempotencyGuard::forget(std::string_view key) const {
  client_.call("DEL", Key(std::string(stem_).append(key)));
}

}  // namespace redkit
