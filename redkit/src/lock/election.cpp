#include "redkit/election.hpp"

#include <mutex>
#include <thread>

#include "base/checks.hpp"
#include "client/background.hpp"
#include "redkit/lock.hpp"

namespace redkit {
namespace {

constexpr Duration kLongestPause{1000};

LockOptions lock_options(const ElectionOptions& options) {
  return {.lease = options.lease,

          .replicas = options.replicas,
          .replica_timeout = std::clamp(options.lease / 4, Duration{1}, kLongestPause),
          .label = options.candidate};
}

}  // namespace

class Election::Campaign {
 public:
  Campaign(Client client, std::string_view name, ElectionOptions options)
      : lock(client.with_prefix(client.prefix() + "election:"), name, lock_options(options)),
        client_(std::move(client)),
        name_(name),
        options_(std::move(options)),
        thread_([this](const std::stop_token& stop) { stand(stop); }) {}

  std::optional<Term> term() const {
    const std::lock_guard guard(mutex_);
    if (!hold_ || !hold_->held() || over_.stop_requested()) return std::nullopt;
    return Term{hold_->fence(), over_.get_token()};
  }

  void resign() {
    std::unique_lock guard(mutex_);
    std::stop_source over = over_;
    guard.unlock();
    over.request_stop();
  }

  Task<std::optional<Term>> await_term(Duration wait) {
    const auto bell = std::make_shared<Bell>();
    {
      const std::lock_guard guard(mutex_);
      std::erase_if(waiting_, [](const std::weak_ptr<Bell>& other) { return other.expired(); });
      waiting_.push_back(bell);
    }
    std::optional<Term> own;
    co_await bell->wait_for(timers_of(client_), after(wait), [&] { return (own = term()).has_value(); });
    co_return own;
  }

  const Lock lock;

 private:
  void stand(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      try {
        std::optional<Hold> hold = lock.acquire(options_.lease, stop);
        if (!hold) continue;
        serve(*hold, stop);
      } catch (const Error& error) {
        warn(client_, "election " + name_ + ": " + error.what());
      }
      sleep_until(after(std::min(options_.lease / 4, kLongestPause)), stop);
    }
  }

  void serve(const Hold& hold, const std::stop_token& stop) {
    std::stop_source over;
    const auto end = [&] { over.request_stop(); };
    const std::stop_callback on_loss(hold.lost(), end);
    const std::stop_callback on_stop(stop, end);
    show(&hold, over);
    try {
      if (options_.lead) options_.lead({hold.fence(), over.get_token()});
      sleep_until(after(kLongest), over.get_token());
    } catch (...) {
      warn(client_, "election " + name_ + ": the leader threw: " + current_exception_text());
    }
    end();
    show(nullptr, over);
  }

  void show(const Hold* hold, const std::stop_source& over) {
    const std::lock_guard guard(mutex_);
    hold_ = hold;
    over_ = over;
    for (const std::weak_ptr<Bell>& waiter : waiting_) {
      if (const std::shared_ptr<Bell> bell = waiter.lock()) bell->ring();
    }
  }

  Client client_;
  std::string name_;
  ElectionOptions options_;
  mutable std::mutex mutex_;
  const Hold* hold_ = nullptr;
  std::stop_source over_;
  std::vector<std::weak_ptr<Bell>> waiting_;
  std::jthread thread_;
};

Election::Election(Client client, std::string_view name, ElectionOptions options)
    : campaign_(std::make_unique<Campaign>(std::move(client), name, std::move(options))) {}
Election::Election(Election&&) noexcept = default;
Election& Election::operator=(Election&&) noexcept = default;
Election::~Election() = default;

std::optional<Term> Election::term() const { return campaign_->term(); }

Task<std::optional<Term>> Election::async_wait_for_term(Duration wait) const {
  return campaign_->await_term(wait);
}

Task<std::optional<std::string>> Election::async_leader() const {
  return then(campaign_->lock.async_holder(), [](const std::optional<Lock::Holder>& holder) {
    return holder ? std::optional(holder->label) : std::nullopt;
  });
}

void Election::resign() { campaign_->resign(); }

}  // namespace redkit
