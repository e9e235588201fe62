#include "lock/acquisition.hpp"

#include "base/checks.hpp"
#include "base/outage.hpp"
#include "client/background.hpp"
#include "client/core.hpp"

namespace redkit {
namespace {

constexpr Duration kPauseAfterFailure{20};
/// A holder renews as soon as its connection breaks, and tries at least every 200 ms. So within this of a
/// server's return, it has heard that its lock is gone.
constexpr Duration kGraceAfterRestart{500};

Task<bool> release(Client client, Claim claim) {
  const Reply reply = co_await client.async_outcome_of(claim.release());
  if (reply.failed() && reply.kind() != Reply::Kind::server_error) send(client, claim.release(), claim.lease);
  co_return reply.integer() == 1;
}

/// Tries any number of times. Unless it succeeds, it takes back whatever a try may have got.
class Acquisition {
 public:
  Acquisition(const Client& client, Claim claim, const LockOptions& options)
      : client_(client), options_(options), claim_(std::move(claim)) {}
  Acquisition(const Acquisition&) = delete;
  Acquisition& operator=(const Acquisition&) = delete;
  ~Acquisition() { abandon(); }

  /// Null if it is busy or Redis cannot serve. Throws any other failure.
  Task<std::shared_ptr<Hold::State>> attempt(bool will_wait) {
    const Context& context = co_await ThisContext();
    const Moment sent = now();
    const bool was_in_doubt = std::exchange(needs_abandoning_, true);
    const Duration waits_for = will_wait ? options_.poll : Duration::zero();
    const Reply reply =
        co_await client_.async_outcome_of(replicated(claim_.acquire(options_.label, waits_for)));
    failure = reply.failed() ? reply : Reply();
    pause = kPauseAfterFailure;
    if (reply.kind() == Reply::Kind::unavailable) needs_abandoning_ = was_in_doubt;
    if (is_outage(reply)) co_return nullptr;
    if (reply[0].integer() == 0) {
      // A writer that waits has shut readers out.
      needs_abandoning_ = was_in_doubt || (will_wait && claim_.kind == Claim::Kind::writer);
      pause = Duration{reply[1].integer() + 1};
      co_return nullptr;
    }
    std::shared_ptr<Hold::State> state;
    if (Lease::is_alive(options_.lease, sent)) {
      state = std::make_shared<Hold::State>(
          client_, options_.lease, sent,
          options_.watchdog ? Lease::by_command(client_, replicated(claim_.renew())) : nullptr);
      co_await outwait_earlier_holder();
    }
    if (!state || !state->lease.held() || (context.stop.stop_requested() && now() < safe_from_)) {
      abandon();
      claim_.token = new_token();
      failure = Reply(Reply::Kind::unavailable, "it was granted too late to be of use within its lease");
      co_return nullptr;
    }
    state->fence = reply[0].integer();
    state->release = [client = client_, claim = claim_] { return release(client, claim); };
    if (context.executor)
      state->release_soon = [client = client_, claim = claim_] {
        send(client, claim.release(), claim.lease);
      };
    needs_abandoning_ = false;
    co_return state;
  }

  Reply failure;     ///< Of the last try, or nil.
  Duration pause{};  ///< Until the next try is worth making.

 private:
  /// A server that has just come back may have lost a lock whose holder does not know it yet.
  Task<> outwait_earlier_holder() {
    Reconnections& seen = Core::of(client_).reconnections();
    const Duration grace = std::min(kGraceAfterRestart, options_.lease / 3);
    // Commands that wait for replicas do not use the connection whose breaks are noted, so this opens it.
    if (options_.replicas > 0 || (!seen.found_settled && now() < seen.first_connected_at() + grace)) {
      const Reply restarted = co_await client_.async_outcome_of(
          Command(lua::lock::restarted(), Key(claim_.key)).read_only(), grace);
      if (!restarted.failed() && restarted.integer() == 0) {
        seen.found_settled = true;
      } else {
        safe_from_ = seen.first_connected_at() + grace;
      }
    }
    safe_from_ = std::max(safe_from_, seen.recovered_at() + grace);
    if (now() < safe_from_) co_await sleep_until(timers_of(client_), safe_from_);
  }

  Command replicated(Command command) const {
    command.replicated(options_.replicas, options_.replica_timeout);
    return command;
  }

  void abandon() {
    if (std::exchange(needs_abandoning_, false)) send(client_, claim_.abandon(), options_.lease);
  }

  const Client& client_;
  const LockOptions& options_;
  Claim claim_;
  bool needs_abandoning_ = false;
  Moment safe_from_ = Moment::min();
};

}  // namespace

void check(const LockOptions& options) {
  check_lease("lease", options.lease);
  check_range("replicas", options.replicas, 0);
  check_positive("replica_timeout", options.replica_timeout);
  check_positive("poll", options.poll);
}

Task<std::shared_ptr<Hold::State>> take(const Client& client, Claim claim, const LockOptions& options,
                                        Duration wait) {
  const Context& context = co_await ThisContext();
  const Moment deadline = after(wait);
  const std::string key = claim.key;
  const bool writes = claim.kind == Claim::Kind::writer;
  Acquisition acquisition(client, std::move(claim), options);
  std::shared_ptr<Turns> line;
  std::optional<Turns::Ticket> ticket;
  std::shared_ptr<Bell> bell;
  std::shared_ptr<void> listening;
  while (!context.stop.stop_requested()) {
    std::shared_ptr<Hold::State> state = co_await acquisition.attempt(now() < deadline);
    if (state) co_return state;
    if (context.stop.stop_requested()) break;
    if (now() >= deadline) {
      if (acquisition.failure.kind() <= Reply::Kind::server_error) {
        acquisition.failure.check();
        break;
      }
      throw Unavailable(std::string("the lock was not taken, and the try is taken back: ")
                            .append(acquisition.failure.failure()));
    }
    if (!ticket) {
      bell = std::make_shared<Bell>();
      line = Core::of(client).lines().line_for(client.prefix() + key + (writes ? ":write" : ""));
      if (!ticket.emplace(*line, bell).granted()) {
        co_await bell->wait_for(timers_of(client), deadline, [&] { return ticket->granted(); });
        continue;
      }
    }
    // It also rings when listening starts, which covers a release since the try.
    if (listening.use_count() == 0) listening = ring_on(client, key, [bell] { bell->ring(); });
    co_await bell->wait_until(timers_of(client),
                              std::min(deadline, after(std::min(acquisition.pause, options.poll))));
  }
  co_return nullptr;
}

}  // namespace redkit
