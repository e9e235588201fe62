#include "sources/source.hpp"

#include <fmt/core.h>

#include <random>

#include "formats/ids.hpp"
#include "log/log.hpp"
#include "sites/rest.hpp"

namespace headcount::sources {
namespace {

using namespace std::chrono_literals;
using State = Status::State;

/// Doubles up to 5 s, each wait somewhat shorter by chance so that nodes do not come back together.
class Backoff {
 public:
  bool wait(const std::stop_token& stop) {
    const auto time = std::exchange(next_, std::min<std::chrono::milliseconds>(2 * next_, 5s));
    return rest(stop, time - time * (std::random_device()() % 25) / 100);
  }

 private:
  std::chrono::milliseconds next_ = 100ms;
};

}  // namespace

Source::Source(Address address, Intake& intake, Sites& sites, std::string node)
    : address_(std::move(address)),
      intake_(intake),
      sites_(sites),
      node_(std::move(node)),
      thread_([this](const std::stop_token& stop) { run(stop); }) {}

Status Source::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Source::set_state(State state, std::string_view error) {
  const std::string cause = printable(error);
  const std::lock_guard lock(mutex_);
  const bool changed = std::exchange(status_.state, state) != state;
  status_.error = cause;
  if (state == State::retrying || state == State::standby) status_.lag.reset();
  if (!changed) return;
  const std::string line = fmt::format("source=\"{}\" is {}{}{}", printable(address_.name()), name_of(state),
                                       cause.empty() ? "" : ": ", cause);
  cause.empty() ? log::info(line) : log::warn(line);
}

std::shared_ptr<void> Source::claim() const {
  Peers* peers = intake_.stores().peers;
  // MQTT gives a session to one client at a time, so nodes would only take it from each other.
  const bool one_at_a_time =
      peers && address_.broker == Address::Broker::mqtt && address_.option("group").empty();
  try {
    if (one_at_a_time) return peers->claim("source:" + as_identity(address_.shown()));
  } catch (const StoreError&) {  // NOLINT(bugprone-empty-catch): events must flow while Redis is down.
  }
  return std::make_shared<bool>();
}

void Source::run(const std::stop_token& stop) {
  for (Backoff backoff; !stop.stop_requested(); backoff.wait(stop)) {
    const Steady::time_point began = Steady::now();
    try {
      const std::shared_ptr<void> claimed = claim();
      if (!claimed) {
        set_state(State::standby);
        continue;
      }
      const std::unique_ptr<Consumer> consumer = consume(address_, node_);
      stand_ins_.reconnected();
      drain(*consumer, stop);
    } catch (const std::exception& error) {
      set_state(State::retrying, error.what());
    }
    if (Steady::now() - began > 10s) backoff = {};
  }
}

void Source::drain(Consumer& consumer, const std::stop_token& stop) {
  Steady::time_point measured_at;
  bool was_busy = false;
  while (!stop.stop_requested()) {
    const std::vector<Delivery> deliveries = identify(consumer.read());
    if (!deliveries.empty()) {
      if (!commit(deliveries, consumer, stop)) return;
      consumer.acknowledge();
      if (stand_ins_.any_unconfirmed() && consumer.confirm()) stand_ins_.confirm();
    }
    const bool caught_up = std::exchange(was_busy, !deliveries.empty()) && deliveries.empty();
    if (!caught_up && Steady::now() - measured_at < 1s) continue;
    const std::string trouble = consumer.trouble();
    const std::optional<std::int64_t> lag = consumer.lag();
    measured_at = Steady::now();
    if (!trouble.empty()) {
      set_state(State::retrying, trouble);
    } else if (sites_.find(address_.site())) {
      set_state(State::running);
    } else {
      set_state(State::waiting, no_site());
    }
    const std::lock_guard lock(mutex_);
    status_.lag = trouble.empty() ? lag : std::nullopt;
  }
}

std::string Source::no_site() const {
  return fmt::format("there is no site {}; a PUT of its settings creates it", in_quotes(address_.site()));
}

std::vector<Delivery> Source::identify(std::vector<Message> messages) {
  std::vector<Delivery> deliveries;
  deliveries.reserve(messages.size());
  for (Message& message : messages) {
    if (message.delivery.identity.empty()) message.delivery.identity = stand_ins_.identity_for(message);
    deliveries.push_back(std::move(message.delivery));
  }
  return deliveries;
}

bool Source::commit(std::span<const Delivery> deliveries, Consumer& consumer, const std::stop_token& stop) {
  const Origin origin{address_.name(), address_.option("profile")};
  Backoff backoff;
  do {
    const std::shared_ptr<Site> site = sites_.find(address_.site());
    const Result<Receipt> receipt =
        site ? intake_.take(site, deliveries, origin) : refuse("not_found", no_site());
    if (receipt) {
      set_state(State::running);
      const std::lock_guard lock(mutex_);
      status_.messages += std::ssize(deliveries);
      status_.accepted += receipt->accepted;
      status_.duplicates += receipt->duplicates;
      status_.rejected += std::ssize(receipt->rejected);
      status_.last_message = intake_.stores().now();
      return true;
    }
    set_state(State::waiting, receipt.error().message);
    const std::optional<std::int64_t> lag = consumer.lag();
    const std::lock_guard lock(mutex_);
    status_.lag = lag;
  } while (backoff.wait(stop));
  return false;
}

std::string_view name_of(Status::State state) {
  constexpr std::array<std::string_view, 5> kNames{"connecting", "running", "waiting", "retrying", "standby"};
  return kNames.at(static_cast<std::size_t>(state));
}

}  // namespace headcount::sources
