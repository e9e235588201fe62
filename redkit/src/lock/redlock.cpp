#include "redkit/redlock.hpp"

#include <mutex>

#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "lock/claim.hpp"
#include "lock/hold_state.hpp"

namespace redkit {
namespace {

constexpr std::int64_t kLongestPauseMs = 100;

struct Votes {
  std::size_t servers = 0, yes = 0, no = 0, failed = 0;
  std::string failure;

  std::size_t majority() const { return servers / 2 + 1; }
  bool carried() const { return yes >= majority(); }
  bool refused() const { return no > servers - majority(); }
  bool settled() const { return carried() || refused() || yes + no + failed == servers; }
};

/// Sends a command to every server, and reports as soon as the rest cannot change the result.
void poll(const std::vector<Client>& servers, const Command& command, Moment deadline,
          std::function<void(const Votes&)> report) {
  struct Ballot {
    std::mutex mutex;
    Votes votes;
    std::function<void(const Votes&)> report;
  };
  const auto ballot = std::make_shared<Ballot>();
  ballot->votes.servers = servers.size();
  ballot->report = std::move(report);
  const auto count = [ballot](const Reply& reply) {
    std::unique_lock lock(ballot->mutex);
    Votes& votes = ballot->votes;
    if (votes.settled()) return;
    if (reply.failed()) {
      ++votes.failed;
      votes.failure = reply.failure();
    } else {
      ++((reply.kind() == Reply::Kind::array ? reply[0] : reply).integer() > 0 ? votes.yes : votes.no);
    }
    if (!votes.settled()) return;
    lock.unlock();
    ballot->report(votes);
  };
  for (const Client& server : servers) send(server, command, deadline, count);
}

/// It cannot be cancelled, and ends within the timeout.
Task<Votes> poll(const std::vector<Client>& servers, Command command, Duration timeout) {
  struct Result : Bell {
    Votes votes;
    std::atomic<bool> settled = false;
  };
  const auto result = std::make_shared<Result>();
  poll(servers, command, after(timeout), [result](const Votes& votes) {
    result->votes = votes;
    result->settled = true;
    result->ring();
  });
  co_await shielded(
      result->wait_for(timers_of(servers.front()), Moment::max(), [&] { return result->settled.load(); }));
  co_return result->votes;
}

/// It also voids the requests that slow servers have yet to see.
Task<bool> release(std::vector<Client> servers, Claim claim, Duration timeout) {
  const Votes votes = co_await poll(servers, claim.abandon(), timeout);
  if (votes.failed >= votes.majority()) throw OutcomeUnknown(votes.failure);
  co_return votes.carried();
}

}  // namespace

Redlock::Redlock(std::vector<Client> servers, std::string_view name, RedlockOptions options)
    : servers_(std::move(servers)), key_(stem_of("redlock", name)), options_(options) {
  require(servers_.size() >= 3, "servers", "must be at least three");
  for (auto server = servers_.begin(); server != servers_.end(); ++server) {
    const auto is_same = [&](const Client& other) { return same_servers(*server, other); };
    require(std::none_of(servers_.begin(), server, is_same), "servers", "must not name one server twice");
  }
  check_lease("lease", options.lease);
  require(options.server_timeout > Duration::zero() && options.server_timeout <= options.lease / 2,
          "server_timeout", "must be from 1 ms to half the lease");
}

Task<Attempt> Redlock::async_acquire(Duration wait) const {
  const Context& context = co_await ThisContext();
  const Moment deadline = after(wait);
  const Duration timeout = options_.server_timeout;
  while (!context.stop.stop_requested()) {
    const Claim claim{key_, options_.lease};
    const Moment sent = now();
    const auto abandon = [servers = servers_, claim, timeout] {
      for (const Client& server : servers) send(server, claim.abandon(), timeout);
    };
    const Votes votes = co_await poll(servers_, claim.acquire("", Duration::zero()), timeout);
    if (votes.carried() && Lease::is_alive(options_.lease, sent)) {
      const auto renew = [servers = servers_, claim](Moment by, std::function<void(Lease::Renewal)> report) {
        poll(servers, claim.renew(), by, [tell = std::move(report)](const Votes& renewal) {
          using enum Lease::Renewal;
          tell(renewal.carried() ? done : renewal.refused() ? refused : failed);
        });
      };
      auto state = std::make_shared<Hold::State>(servers_.front(), options_.lease, sent,
                                                 options_.watchdog ? Lease::Renew(renew) : nullptr);
      state->release = [servers = servers_, claim, timeout] { return release(servers, claim, timeout); };
      if (context.executor) state->release_soon = abandon;
      co_return Attempt(Hold(std::move(state)));
    }
    abandon();
    if (now() >= deadline) {
      if (votes.failed > votes.servers - votes.majority())
        throw Unavailable("no majority of the lock's servers answered: " + votes.failure);
      break;
    }
    // At random, or rivals who split the vote would do so again.
    co_await sleep_until(timers_of(servers_.front()),
                         std::min(deadline, after(Duration{1 + random_below(kLongestPauseMs)})));
  }
  co_return Attempt();
}

}  // namespace redkit
