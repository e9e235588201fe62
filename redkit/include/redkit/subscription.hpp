#pragma once

#include <functional>
#include <memory>
#include <string>

namespace redkit {

struct Message {
  std::string channel;  ///< Without the client's prefix.
  std::string payload;
};

/// Both run on the client's callback thread, in order, and may use the client.
struct Subscriber {
  std::function<void(const Message&)> on_message;
  /// Messages may have been missed, since the connection broke or they came faster than they were taken.
  /// The subscription is live again when this runs. Optional.
  std::function<void()> on_gap = {};
};

/// Lives through reconnections and failovers. Once it is gone, no function of its Subscriber runs.
class Subscription {
 public:
  Subscription() = default;
  Subscription(Subscription&&) noexcept = default;
  Subscription& operator=(Subscription&&) noexcept = default;
  ~Subscription() = default;

 private:
  friend class Client;
  explicit Subscription(std::shared_ptr<void> state) : state_(std::move(state)) {}

  std::shared_ptr<void> state_;
};

}  // namespace redkit
