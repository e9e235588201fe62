#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "intake/delivery.hpp"
#include "sources/address.hpp"

namespace headcount::sources {

/// The connection is of no more use. Its message holds no password.
class BrokerError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Message {
  Delivery delivery;
  /// For one with no identity. `mark` is the same if the broker sends it again, but may also be another's.
  std::string mark;
  /// Whether it may have come on an earlier connection.
  bool maybe_again = false;
};

/// One connection to a broker, for one thread. Every call may throw BrokerError. What it has read and not
/// acknowledged when it goes is delivered again.
class Consumer {
 public:
  static constexpr std::size_t kBatch = 4000;
  static constexpr std::size_t kBatchBytes = std::size_t{4} << 20;
  static constexpr std::chrono::milliseconds kWait{200};

  virtual ~Consumer() = default;

  /// What has come, up to about a batch. It waits at most about kWait for the first.
  virtual std::vector<Message> read() = 0;
  /// All that `read` has given.
  virtual void acknowledge() = 0;
  /// True if the broker is known to have every acknowledgement so far.
  virtual bool confirm() { return false; }
  /// How many messages wait, if the broker says.
  virtual std::optional<std::int64_t> lag() = 0;
  /// What is wrong, for a library that goes on trying by itself; else empty.
  virtual std::string trouble() { return {}; }
};

/// Connects. `node` names this server among those that share a subscription, and is the same after a restart.
/// Throws BrokerError.
std::unique_ptr<Consumer> consume(const Address& address, const std::string& node);

/// Refuses, without connecting, what only the broker's library can tell is wrong.
Result<void> check_with_library(const Address& address);

/// Text of any length and bytes as part of an id.
std::string as_identity(std::string_view text);

// One for each kind of broker.
std::unique_ptr<Consumer> consume_kafka(const Address& address);
std::unique_ptr<Consumer> consume_amqp(const Address& address);
std::unique_ptr<Consumer> consume_mqtt(const Address& address, const std::string& node);
std::unique_ptr<Consumer> consume_redis(const Address& address);
Result<void> check_kafka(const Address& address);
Result<void> check_mqtt(const Address& address);
Result<void> check_redis(const Address& address);

}  // namespace headcount::sources
