#include "redis/redis_peers.hpp"

#include <redkit/lock.hpp>
#include <sstream>

#include "redis/failures.hpp"
#include "redis/live_keys.hpp"

namespace headcount::redis {
namespace {

/// How long the work of a node that has died stays undone.
constexpr std::chrono::seconds kLease{3};

}  // namespace

RedisPeers::RedisPeers(const redkit::Client& client, std::string name,
                       std::function<void(const std::stop_token&)> lead)
    : client_(client),
      name_(std::move(name)),
      election_(
          client, "leader",
          {.candidate = name_, .lease = kLease, .lead = [work = std::move(lead)](const redkit::Term& term) {
             if (work) work(term.over);
           }}) {}

std::shared_ptr<void> RedisPeers::claim(const std::string& job) {
  return in_redis([&]() -> std::shared_ptr<void> {
    redkit::Attempt hold =
        redkit::Lock(client_, job, {.lease = kLease, .reentrant = false, .label = name_}).try_acquire();
    return hold ? std::make_shared<redkit::Hold>(*std::move(hold)) : nullptr;
  });
}

std::shared_ptr<void> RedisPeers::listen(std::function<void(SiteKey, Position)> heard) {
  const auto on_message = [tell = std::move(heard)](const redkit::Message& message) {
    SiteKey site = 0;
    Position position = 0;
    if (std::istringstream(message.payload) >> site >> position) tell(site, position);
  };
  return in_redis(
      [&] { return std::make_shared<redkit::Subscription>(client_.subscribe(kNewsChannel, {on_message})); });
}

}  // namespace headcount::redis
