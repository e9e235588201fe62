#include "redkit/lock.hpp"

#include <map>
#include <utility>

#include "base/bell.hpp"
#include "base/checks.hpp"
#include "base/keys.hpp"
#include "base/outage.hpp"
#include "client/background.hpp"
#include "lock/claim.hpp"
#include "lock/hold_state.hpp"

namespace redkit {
namespace {

constexpr Duration kPauseAfterFailure{20};

/// What this thread holds, by the client's connections and the full key.
using HoldId = std::pair<const TaskThread*, std::string>;
thread_local std::map<HoldId, std::weak_ptr<Hold::State>> held_here;

/// Tries for a lock any number of times. Unless it succeeds, it takes back whatever a try may have got.
class Acquisition {
 public:
  Acquisition(const Client& client, const std::string& key, const LockOptions& options)
      : client_(client), options_(options), claim_{key, options.lease} {}
  Acquisition(const Acquisition&) = delete;
  Acquisition& operator=(const Acquisition&) = delete;
  ~Acquisition() { abandon(); }

  /// Null if it is busy, with `free_in` set. Throws as a call does.
  std::shared_ptr<Hold::State> attempt(bool will_wait, const std::stop_token& stop, Duration& free_in) {
    const Moment sent = now();
    const bool was_in_doubt = std::exchange(in_doubt_, true);
    Reply reply;
    try {
      reply = client_.call(replicated(claim_.acquire(options_.label, will_wait)), {}, stop);
    } catch (const Unavailable&) {
      in_doubt_ = was_in_doubt;
      throw;
    }
    if (reply[0].integer() == 0) {
      in_doubt_ = was_in_doubt;
      free_in = Duration{reply[1].integer() + 1};
      return nullptr;
    }
    if (!Lease::is_alive(options_.lease, sent)) {
      abandon();
      claim_.token = new_token();
      throw Unavailable("the lock was granted too late to be of use within its lease");
    }
    auto state = std::make_shared<Hold::State>(
        client_, options_.lease, sent,
        options_.watchdog ? Lease::by_command(client_, replicated(claim_.renew())) : nullptr);
    state->fence = reply[0].integer();
    state->release = [client = client_, claim = claim_] { return release(client, claim); };
    in_doubt_ = false;
    return state;
  }

 private:
  static bool release(const Client& client, const Claim& claim) {
    try {
      return client.call(claim.release()).integer() == 1;
    } catch (const ConnectionError&) {
      send(client, claim.release(), claim.lease);
      throw;
    }
  }

  Command replicated(Command command) const {
    command.replicated(options_.replicas, options_.replica_timeout);
    return command;
  }

  void abandon() {
    if (std::exchange(in_doubt_, false)) send(client_, claim_.abandon(), options_.lease);
  }

  const Client& client_;
  const LockOptions& options_;
  Claim claim_;
  bool in_doubt_ = false;
};

}  // namespace

Lock::Lock(Client client, std::string_view name, LockOptions options)
    : client_(std::move(client)), key_(stem_of("lock", name)), options_(std::move(options)) {
  check_lease("lease", options_.lease);
  check_range("replicas", options_.replicas, 0);
  check_positive("replica_timeout", options_.replica_timeout);
  check_positive("poll", options_.poll);
}

Attempt Lock::acquire(Duration wait, const std::stop_token& stop) const {
  HoldId id{&timers_of(client_), client_.prefix() + key_};
  if (options_.reentrant) {
    std::erase_if(held_here, [](const auto& entry) { return entry.second.expired(); });
    if (const auto found = held_here.find(id); found != held_here.end()) {
      if (auto state = found->second.lock(); state && state->enter_again())
        return Attempt(Hold(std::move(state)));
    }
  }

  const Moment deadline = after(wait);
  Acquisition acquisition(client_, key_, options_);
  std::shared_ptr<Bell> bell;
  std::shared_ptr<void> listening;
  while (!stop.stop_requested()) {
    Duration pause = kPauseAfterFailure;
    try {
      if (auto state = acquisition.attempt(now() < deadline, stop, pause)) {
        if (options_.reentrant) held_here[std::move(id)] = state;
        return Attempt(Hold(std::move(state)));
      }
      if (now() >= deadline) break;
    } catch (const ConnectionError&) {
      if (stop.stop_requested()) break;
      if (now() >= deadline) throw;
    } catch (const ServerError& error) {
      if (!is_outage_code(error.code()) || now() >= deadline) throw;
    }
    if (!bell) {
      // It also rings when listening starts, which covers a release since the try.
      bell = std::make_shared<Bell>();
      listening = ring_on(client_, key_, [bell] { bell->ring(); });
    }
    bell->wait_until(std::min(deadline, after(std::min(pause, options_.poll))), stop);
  }
  return {};
}

std::optional<Lock::Holder> Lock::holder() const {
  const Reply reply = call_idempotent(client_, "HMGET", Key(key_), "label", "fence");
  if (reply[0].is_nil()) return std::nullopt;
  return Holder{reply[0].string(), reply[1].integer()};
}

}  // namespace redkit
