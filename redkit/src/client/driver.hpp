#pragma once

// Who runs the event loop.
//
// With a thread for I/O, each call pays for waking that thread and then its caller, which on loopback
// costs as much as the round trip. So the loop is a baton. A blocking caller who finds it free takes it
// and runs the loop until their own reply is there. Whoever finds it taken leaves their call in the inbox,
// from which the holder sends all at once: that is the automatic pipelining.
//
// A background thread holds the baton whenever no caller does and there is work, or no call has come for a
// moment, so that subscriptions are read and timers ring. It lets go after serving a lone caller.

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "routing/channels.hpp"
#include "routing/router.hpp"
#include "routing/watch.hpp"

namespace redkit {

/// All that lives on the loop.
struct Network {
  explicit Network(const Config& config) : loop(config) {}

  Loop loop;
  Discovery discovery{loop};
  Router router{loop, discovery};
  Channels channels{loop, discovery};
  std::map<std::uint64_t, Watch> watches;
};

/// Thread-safe. Calls and tasks start in the order that they are given.
class Driver {
 public:
  /// It must be quick, and must own no Client.
  using Task = std::function<void(Network&)>;

  explicit Driver(const Config& config);
  /// Gives the calls in flight the client's timeout to finish.
  ~Driver();

  /// Returns when the call has finished.
  void run(const std::shared_ptr<Call>& call);
  void start(std::shared_ptr<Call> call);
  void post(Task task);

 private:
  struct Letter {
    std::shared_ptr<Call> call;
    Task task;
    bool caller_could_lead = false;
  };

  void leave(Letter letter, std::unique_lock<std::mutex> lock);
  void empty_inbox();
  void lead(const std::shared_ptr<Call>& call) noexcept;
  void wait_for_baton();
  bool let_go();
  void serve();
  void wind_down();

  // The baton's holder alone uses these.
  Network network_;
  std::vector<Letter> letters_;
  std::size_t most_open_calls_ = 0;  ///< Since there were none.
  bool caller_waited_ = false;
  bool stopping_ = false;  ///< Set once no caller is left.

  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Letter> inbox_;
  bool taken_ = false;
  bool wanted_ = false;  ///< The last holder left work behind.
  bool dozing_ = false;  ///< The background thread waits with no timeout.
  std::uint64_t leads_ = 0;
  std::thread background_;
};

}  // namespace redkit
