#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "routing/discovery.hpp"

namespace redkit {

/// All subscriptions of a client, on one connection to any primary. PUBLISH reaches every node of a
/// Cluster, so slots that move do not concern them.
class Channels {
 public:
  struct Topic {
    bool is_pattern = false;
    std::string name;

    auto operator<=>(const Topic&) const = default;
  };
  /// They run on the loop. They must be quick, and must own no Client.
  struct Listener {
    std::function<void(const std::string& channel, const std::string& payload)> heard;
    /// The answer to subscribing: at first, and after each reconnection. It may be a failure.
    std::function<void(const Reply&)> answered;
  };

  Channels(Loop& loop, Discovery& discovery);

  void add(std::uint64_t id, const Topic& topic, Listener listener);
  void remove(std::uint64_t id, const Topic& topic);

 private:
  void connect();
  void subscribe(std::uint64_t id, const Topic& topic);
  void deliver(const Reply& push) const;
  void tell_all(const Fault& fault) const;

  Loop& loop_;
  Discovery& discovery_;
  std::map<Topic, std::map<std::uint64_t, Listener>> topics_;
  std::size_t turn_;
  Alarm reconnect_;
  std::optional<Conversation> conversation_;
};

}  // namespace redkit
