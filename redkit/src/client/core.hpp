#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "base/keys.hpp"
#include "base/task_thread.hpp"
#include "client/driver.hpp"
#include "client/reconnections.hpp"
#include "client/waiting_lines.hpp"
#include "redkit/client.hpp"

namespace redkit {

/// What the copies of a Client share. Thread-safe.
///
/// Its destructor waits for the loop, so nothing that lives there may own a Client. Tasks on its two
/// threads may, and so may outlive it.
class Core {
 public:
  using Warn = std::function<void(std::string_view)>;

  explicit Core(Config config);

  static Core& of(const Client& client) { return *client.core_; }

  const Config& config() const { return config_; }
  Driver& driver() { return driver_; }
  /// For users' functions, which may block.
  TaskThread& callbacks() { return callbacks_; }
  TaskThread& timers() { return timers_; }
  Reconnections& reconnections() { return reconnections_; }
  WaitingLines& lines() { return lines_; }

  /// Runs a user's function on the callback thread, and turns its exception into a warning.
  void call_back(std::function<void()> function);
  /// Any thread may warn, the loop's too.
  void warn(std::string message);

  /// Each lasts until the handle is gone, and a moment longer. The handle owns a Client.
  static std::shared_ptr<void> listen(const Client& client, const Channels::Topic& topic,
                                      Channels::Listener listener);
  static std::shared_ptr<void> watch(const Client& client, Watch::Watcher watcher);

  /// Nothing if it is time to ask the server.
  std::optional<Time> server_time();
  Time note_server_time(Time time);

  std::vector<Address> primaries();
  bool is_one_server() const { return is_one_server_; }
  std::uint8_t shard_of(std::string_view prefix, std::string_view key) const;

 private:
  void note_topology(const Topology& topology);
  Config config_;
  std::shared_ptr<const Warn> warn_;
  std::atomic<std::uint64_t> last_id_ = 0;

  std::atomic<bool> is_cluster_ = false, is_one_server_ = false;
  std::array<std::atomic<std::uint8_t>, kSlots> shards_{};

  std::mutex mutex_;
  std::vector<Address> primaries_;
  Moment clock_read_at_ = Moment::min();
  Time clock_;

  Reconnections reconnections_;
  WaitingLines lines_;
  TaskThread callbacks_, timers_;
  Driver driver_{config_};
};

}  // namespace redkit
