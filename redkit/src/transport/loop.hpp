#pragma once

// Sockets and timers. Asio stays behind this header, since it is slow to compile.
//
// One thread at a time uses a loop and all that is made with it, and every callback runs inside
// run_one or poll. A callback may destroy the object that it came from.

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "transport/config.hpp"

namespace redkit {

/// A TCP, TLS or Unix connection. After `close`, or after `failed`, no callback runs.
class Socket {
 public:
  struct Events {
    std::function<void()> connected;
    std::function<void(std::string_view bytes)> received;
    /// `lasting` if trying again cannot help, as with a certificate that is not trusted.
    std::function<void(const std::string& cause, bool lasting)> failed;
  };

  virtual ~Socket() = default;
  /// What is appended goes out at the loop's next flush. Only once it is connected.
  virtual std::string& output() = 0;
  virtual void close() = 0;
};

class Loop {
 public:
  /// The config must outlive it. Throws BadOption if a TLS file cannot be used.
  explicit Loop(const Config& config);
  ~Loop();

  const Config& config() const { return config_; }
  std::shared_ptr<Socket> connect(const Address& address, Socket::Events events);

  /// Waits for one event and handles it. It flushes before and after.
  void run_one();
  /// Handles the events that are ready, up to a bound, and flushes.
  void poll();
  /// The only function that any thread may call.
  void post(std::function<void()> task);

  struct Parts;

 private:
  friend class Alarm;

  const Config& config_;
  std::unique_ptr<Parts> parts_;
};

/// Rings once for each time that it is set, unless it is set again or destroyed first.
class Alarm {
 public:
  Alarm(Loop& loop, std::function<void()> ring);
  Alarm(const Alarm&) = delete;
  Alarm& operator=(const Alarm&) = delete;
  ~Alarm();

  void set(Moment time);
  /// Costs nothing when it is set for an earlier time already.
  void no_later_than(Moment time);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace redkit
