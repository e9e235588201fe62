#include "client/driver.hpp"

#include <semaphore.h>

#include <utility>

#include "base/clock.hpp"

namespace redkit {
namespace {

/// How long the baton lies free for a caller's next call. It can delay a subscription's message.
constexpr Duration kLinger{2};

/// The standard library's yields before it sleeps, which with many callers can break the batches up.
class PosixSemaphore {
 public:
  PosixSemaphore() { sem_init(&semaphore_, 0, 0); }
  PosixSemaphore(const PosixSemaphore&) = delete;
  PosixSemaphore& operator=(const PosixSemaphore&) = delete;
  ~PosixSemaphore() { sem_destroy(&semaphore_); }

  void post() { sem_post(&semaphore_); }
  void wait() {
    while (sem_wait(&semaphore_) != 0) {
    }
  }

 private:
  sem_t semaphore_{};
};

}  // namespace

Driver::Driver(const Config& config) : network_(config), background_([this] { serve(); }) {}

Driver::~Driver() {
  post([this](Network&) { stopping_ = true; });
  background_.join();
}

void Driver::run(const std::shared_ptr<Call>& call) {
  std::unique_lock lock(mutex_);
  if (taken_ || wanted_ || call->blocks || !inbox_.empty()) {
    PosixSemaphore done;
    call->finish = [&done](Call&) { done.post(); };
    leave({.call = call, .caller_could_lead = !call->blocks}, std::move(lock));
    return done.wait();
  }
  taken_ = true;
  ++leads_;
  lock.unlock();
  lead(call);
}

void Driver::start(std::shared_ptr<Call> call) { leave({std::move(call)}, std::unique_lock(mutex_)); }

void Driver::post(Task task) { leave({.task = std::move(task)}, std::unique_lock(mutex_)); }

void Driver::leave(Letter letter, std::unique_lock<std::mutex> lock) {
  inbox_.push_back(std::move(letter));
  if (inbox_.size() > 1) return;
  const bool unattended = !taken_;
  lock.unlock();
  network_.loop.post([this] {
    if (network_.router.open_calls() > 0) return empty_inbox();
    // A connection that closed while idle must be noticed before a call is sent on it. The loop looks at the
    // sockets during the first of these turns, and handles what it found during the second.
    network_.loop.post([this] { network_.loop.post([this] { empty_inbox(); }); });
  });
  if (unattended) changed_.notify_one();
}

void Driver::empty_inbox() {
  {
    const std::lock_guard lock(mutex_);
    letters_.swap(inbox_);
  }
  for (const Letter& letter : letters_) {
    if (letter.call) caller_waited_ = letter.caller_could_lead;
    letter.call ? network_.router.start(letter.call) : letter.task(network_);
  }
  letters_.clear();
  most_open_calls_ = std::max(most_open_calls_, network_.router.open_calls());
}

void Driver::lead(const std::shared_ptr<Call>& call) noexcept {
  // A connection that has closed meanwhile must be noticed before the call is sent on it.
  network_.loop.poll();
  network_.router.start(call);
  while (!call->finished) network_.loop.run_one();

  std::unique_lock lock(mutex_);
  taken_ = false;
  wanted_ = network_.router.open_calls() > 0;
  const bool wake = wanted_ || dozing_ || !inbox_.empty();
  lock.unlock();
  if (wake) changed_.notify_one();
}

void Driver::wait_for_baton() {
  std::unique_lock lock(mutex_);
  for (bool quiet = false; taken_ || (!quiet && !wanted_ && inbox_.empty());) {
    const std::uint64_t leads = leads_;
    dozing_ = quiet;
    if (dozing_) {
      changed_.wait(lock);
    } else {
      changed_.wait_for(lock, kLinger);
    }
    quiet = !dozing_ && leads == leads_;
  }
  taken_ = true;
  wanted_ = dozing_ = false;
}

bool Driver::let_go() {
  if (network_.router.open_calls() > 0) return false;
  const bool lone_caller = std::exchange(most_open_calls_, 0) == 1 && caller_waited_;
  if (!lone_caller) return false;
  const std::lock_guard lock(mutex_);
  taken_ = !inbox_.empty();
  return !taken_;
}

void Driver::serve() {
  while (!stopping_) {
    wait_for_baton();
    do {
      network_.loop.run_one();
    } while (!stopping_ && !let_go());
  }
  wind_down();
}

void Driver::wind_down() {
  constexpr std::string_view kCause = "the client was destroyed";
  Router& router = network_.router;
  router.cancel_all(kCause, true);
  Alarm patience(network_.loop, [&] { router.cancel_all(kCause, false); });
  patience.set(after(network_.loop.config().timeout));
  while (router.open_calls() > 0) network_.loop.run_one();
}

}  // namespace redkit
