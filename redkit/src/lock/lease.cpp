#include "lock/lease.hpp"

#include <mutex>
#include <utility>

#include "base/clock.hpp"
#include "client/background.hpp"
#include "client/core.hpp"

namespace redkit {
namespace {

constexpr int kRenewalsPerLease = 3;
constexpr Duration kLongestRetryPause{100};

Moment end_of(Duration length, Moment sent) { return sent + length - length / 10; }

}  // namespace

class Lease::State : public std::enable_shared_from_this<State> {
 public:
  State(TaskThread& timers, Duration length, Renew renew, Lapse lapse)
      : timers_(timers), length_(length), recovers_(lapse == Lapse::recovers), renew_(std::move(renew)) {}

  void start(Moment sent) {
    const std::lock_guard lock(mutex_);
    extend(sent);
  }

  bool held() const {
    const std::lock_guard lock(mutex_);
    return !over_ && now() < valid_until_;
  }

  bool end() {
    Renew last;  // It may own a Client, so it goes after the lock.
    const std::lock_guard lock(mutex_);
    if (std::exchange(over_, true)) return false;
    timers_.cancel(expiry_);
    timers_.cancel(renewal_);
    last.swap(renew_);
    return now() < valid_until_;
  }

  /// On the timers' thread.
  void renew() {
    std::unique_lock lock(mutex_);
    if (over_ || std::exchange(renewing_, true)) return;
    timers_.cancel(renewal_);
    const Renew start_renewal = renew_;
    const Moment sent = now();
    const Moment deadline =
        std::min(recovers_ ? Moment::max() : valid_until_, sent + length_ / kRenewalsPerLease);
    lock.unlock();
    start_renewal(deadline,
                  [self = shared_from_this(), sent](Renewal outcome) { self->renewed(outcome, sent); });
  }

  std::stop_source lost;

 private:
  void extend(Moment sent) {
    valid_until_ = end_of(length_, sent);
    timers_.cancel(expiry_);
    expiry_ = timers_.at(valid_until_, [self = shared_from_this()] {
      if (!self->held()) self->lose(!self->recovers_);
    });
    if (renew_) renew_at(sent + length_ / kRenewalsPerLease);
  }

  void renew_at(Moment time) {
    renewal_ = timers_.at(time, [self = shared_from_this()] { self->renew(); });
  }

  void renewed(Renewal outcome, Moment sent) {
    std::unique_lock lock(mutex_);
    renewing_ = false;
    if (over_) return;
    // Once `held` may have said no, it must never say yes again.
    if (outcome == Renewal::refused || (!recovers_ && now() >= valid_until_)) {
      lock.unlock();
      return lose(true);
    }
    outcome == Renewal::done ? extend(sent) : renew_at(after(std::min(length_ / 20, kLongestRetryPause)));
  }

  void lose(bool for_good) {
    {
      const std::lock_guard lock(mutex_);
      if (over_) return;
    }
    if (for_good) end();
    lost.request_stop();
  }

  /// Used only until it is over, while the Lease keeps its client alive.
  TaskThread& timers_;
  Duration length_;
  bool recovers_;
  mutable std::mutex mutex_;
  Renew renew_;
  Moment valid_until_;
  TaskThread::Id expiry_, renewal_;
  bool over_ = false, renewing_ = false;
};

Lease::Lease(const Client& client, Duration length, Moment sent, Renew renew, Lapse lapse) : client_(client) {
  const bool excludes = renew && lapse == Lapse::ends;
  state_ = std::make_shared<State>(timers_of(client), length, std::move(renew), lapse);
  state_->start(sent);
  if (!excludes) return;
  // The server may come back without the lock, and the holder must hear that before a rival begins.
  on_break_ = Core::of(client).reconnections().observe([weak = std::weak_ptr(state_)] {
    if (const std::shared_ptr<State> state = weak.lock()) state->renew();
  });
}

Lease::Renew Lease::by_command(Client client, Command command) {
  return [by = std::move(client), what = std::move(command)](Moment deadline,
                                                             std::function<void(Renewal)> report) {
    send(by, Command(what).idempotent(), deadline, [tell = std::move(report)](const Reply& reply) {
      if (reply.kind() != Reply::Kind::integer) return tell(Renewal::failed);
      tell(reply.integer() == 1 ? Renewal::done : Renewal::refused);
    });
  };
}

bool Lease::is_alive(Duration length, Moment sent) { return now() < end_of(length, sent); }

bool Lease::held() const { return state_->held(); }
std::stop_token Lease::lost() const { return state_->lost.get_token(); }
bool Lease::end() { return state_->end(); }

}  // namespace redkit
