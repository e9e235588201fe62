#include "redkit/subscription.hpp"

#include <mutex>
#include <utility>

#include "base/checks.hpp"
#include "base/keys.hpp"
#include "client/background.hpp"
#include "client/core.hpp"

namespace redkit {
namespace {

/// Takes messages from the loop to a subscriber on the callback thread.
class Delivery : public std::enable_shared_from_this<Delivery> {
 public:
  Delivery(const Client& client, Subscriber subscriber)
      : core_(Core::of(client)),
        prefix_size_(client.prefix().size()),
        subscriber_(std::make_shared<const Subscriber>(std::move(subscriber))) {}

  /// Throws unless the server confirms the subscription.
  Task<> confirmation(Moment deadline) {
    const bool answered =
        co_await bell_->wait_for(core_.timers(), deadline, [this] { return answered_.load(); });
    if (!answered) throw Unavailable("no server confirmed the subscription by the deadline");
    first_answer_.check();
  }

  void heard(const std::string& channel, const std::string& payload) {
    if (core_.callbacks().backlog() >= core_.config().max_pending) return report_gap();
    tell([message = Message{channel.substr(prefix_size_), payload}](const Subscriber& to) {
      to.on_message(message);
    });
  }

  void answered(const Reply& reply) {
    if (!answered_) {
      first_answer_ = reply;
      answered_ = true;
      return bell_->ring();
    }
    if (!reply.failed()) report_gap();
    if (reply.failed() && !refused_)
      core_.warn(std::string("a subscription is refused: ").append(reply.failure()));
    refused_ = reply.failed();
  }

  /// Waits for a function of the subscriber that is running on another thread.
  void end() {
    std::shared_ptr<const Subscriber> last;  // Destroyed after the lock is let go.
    const std::lock_guard lock(mutex_);
    last.swap(subscriber_);
  }

 private:
  void report_gap() {
    if (gap_due_.exchange(true)) return;
    tell([this](const Subscriber& to) {
      gap_due_ = false;
      if (to.on_gap) to.on_gap();
    });
  }

  void tell(std::function<void(const Subscriber&)> news) {
    core_.call_back([self = shared_from_this(), give = std::move(news)] {
      const std::lock_guard lock(self->mutex_);
      if (const auto subscriber = self->subscriber_) give(*subscriber);
    });
  }

  Core& core_;
  std::size_t prefix_size_;
  std::shared_ptr<Bell> bell_ = std::make_shared<Bell>();
  Reply first_answer_;
  std::atomic<bool> answered_ = false;
  bool refused_ = false;
  std::atomic<bool> gap_due_ = false;
  std::recursive_mutex mutex_;
  std::shared_ptr<const Subscriber> subscriber_;
};

Task<std::shared_ptr<void>> start(const Client& client, bool is_pattern, std::string name,
                                  Subscriber subscriber) {
  const Channels::Topic topic{is_pattern, std::move(name)};
  require(static_cast<bool>(subscriber.on_message), "on_message", "must be given");
  const auto delivery = std::make_shared<Delivery>(client, std::move(subscriber));

  const std::shared_ptr<void> listening = Core::listen(
      client, topic,
      {std::bind_front(&Delivery::heard, delivery), std::bind_front(&Delivery::answered, delivery)});
  std::shared_ptr<void> handle(nullptr, [listening, delivery](void*) { delivery->end(); });
  co_await delivery->confirmation(after(client.timeout()));
  co_return handle;
}

}  // namespace

Task<Subscription> Client::async_subscribe(std::string_view channel, Subscriber subscriber) const {
  return then(start(*this, false, std::string(prefix_).append(channel), std::move(subscriber)),
              [](std::shared_ptr<void> state) { return Subscription(std::move(state)); });
}

Task<Subscription> Client::async_subscribe_pattern(std::string_view glob, Subscriber subscriber) const {
  return then(start(*this, true, glob_of(prefix_).append(glob), std::move(subscriber)),
              [](std::shared_ptr<void> state) { return Subscription(std::move(state)); });
}

std::shared_ptr<void> ring_on(const Client& client, std::string_view channel,
                              const std::function<void()>& ring) {
  return Core::listen(client, {false, std::string(client.prefix()).append(channel)},
                      {[ring](const std::string&, const std::string&) { ring(); },
                       [ring](const Reply& answer) {
                         if (!answer.failed()) ring();
                       }});
}

}  // namespace redkit
