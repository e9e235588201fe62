#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "ingest/intake/delivery.hpp"
#include "ingest/sources/address.hpp"

namespace headcount::sources {

/// The broker connection is broken. The error message holds no password.
class BrokerError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Another connection reads the source, and only one may.
class SourceInUse : public BrokerError {
 public:
  using BrokerError::BrokerError;
};

/// A delivery, and the facts about redelivery that only a source with a cursor uses.
struct Message {
  enum class Attempt : std::uint8_t {
    only,            ///< The broker never redelivers the message.
    first,           ///< No earlier connection got the message.
    maybe_repeated,  ///< An earlier connection may have got the message.
  };

  Delivery delivery;
  Attempt attempt = Attempt::first;
  /// A packet id or an offset, which is the same in a redelivery. Much later, another message may reuse it.
  std::optional<std::int64_t> sequence;
};

/// One connection to a broker, for one thread. Every call may throw BrokerError. Messages that are still
/// unacknowledged when the consumer is destroyed are delivered again.
class Consumer {
 public:
  static constexpr std::size_t kBatch = 4000;
  static constexpr std::size_t kBatchBytes = std::size_t{4} << 20;
  static constexpr std::chrono::milliseconds kWait{200};

  virtual ~Consumer() = default;

  /// Call it before the first `read`, or not at all. `position` is an earlier connection's. With `probe`, the
  /// first read takes a single message if the broker could not tell equal ones apart, and `pause` must
  /// follow.
  virtual void resume(std::string_view /*position*/, bool /*probe*/) {}
  /// Returns up to about a batch of messages. It waits at most about kWait for the first.
  virtual std::vector<Message> read() = 0;
  /// For a broker whose redeliveries can be told apart only by their bytes; others return false and do
  /// nothing. Until `acknowledge`, `read` then gives only what was already delivered, and no more is
  /// delivered until the read after that. So the broker holds no unacknowledged message that has not been
  /// committed.
  virtual bool pause() { return false; }
  /// Acknowledges every message that `read` has returned.
  virtual void acknowledge() = 0;
  /// Returns how many of this connection's acknowledgements the broker is known to have received.
  virtual std::int64_t confirmed() const { return 0; }
  /// Returns the position after the acknowledged messages, or an empty string if the broker tracks it.
  virtual std::string position() const { return {}; }
  /// How many messages wait, if the broker says.
  virtual std::optional<std::int64_t> lag() = 0;
  /// Returns the current error of a client library that retries by itself, or an empty string.
  virtual std::string trouble() { return {}; }
  /// Says what can be lost or miscounted because this broker offers less than usual, or returns an empty
  /// string.
  virtual std::string warning() const { return {}; }
};

/// Connects. `node` names this server among those that share a subscription, and is the same after a restart.
/// Throws BrokerError.
std::unique_ptr<Consumer> consume(const Address& address, const std::string& node);

/// The name of the source's stored cursor; nothing for a broker that gives every message an identity and
/// keeps the reader's position. `node` is as for `consume`.
std::optional<std::string> cursor_name_of(const Address& address, const std::string& node);

/// Validates the address with the broker's client library, without connecting.
Result<void> check_with_library(const Address& address);

/// Something that keeps a source from reading.
struct Obstacle {
  std::string cause;
  bool certain = true;  ///< False if the source may read all the same.
};

/// Looks for an obstacle in versions and rights, without taking a message. It may wait for the broker.
std::optional<Obstacle> obstacle_to(const Address& address);

/// Encodes text of any length and content for use as part of an id.
std::string as_identity(std::string_view text);

// The implementations for each kind of broker.
std::unique_ptr<Consumer> consume_kafka(const Address& address);
std::unique_ptr<Consumer> consume_amqp(const Address& address);
std::unique_ptr<Consumer> consume_mqtt(const Address& address, const std::string& node);
std::unique_ptr<Consumer> consume_redis(const Address& address);
std::string mqtt_client_id(const Address& address, const std::string& node);
Result<void> check_kafka(const Address& address);
Result<void> check_mqtt(const Address& address);
Result<void> check_redis(const Address& address);
std::optional<Obstacle> obstacle_to_kafka(const Address& address);
std::optional<Obstacle> obstacle_to_redis(const Address& address);

}  // namespace headcount::sources
