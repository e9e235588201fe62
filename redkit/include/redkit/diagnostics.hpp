#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "redkit/client.hpp"

namespace redkit {

struct DiagnosisOptions {
  /// The most keys to look at on each primary, 200 at a time with a pause between. Zero looks at none.
  std::int64_t scan_keys = 100'000;
  Duration scan_pause = std::chrono::milliseconds{5};
  /// A key is big from either of these.
  std::int64_t big_bytes = std::int64_t{1} << 20;
  std::int64_t big_items = 10'000;
  /// Watch the traffic with MONITOR for so long, at most a minute. It can halve a busy server's speed.
  Duration monitor{};
};

/// What one primary says of itself. Each list is worst first, and holds at most ten.
struct ServerFacts {
  struct BigKey {
    std::string key, type;
    std::int64_t bytes = 0, items = 0;
  };
  struct HotKey {
    std::string key;
    /// Commands in the MONITOR sample if there is one, and else the LFU counter, which is logarithmic.
    std::int64_t heat = 0;
  };
  struct SlowCommand {
    std::string command;  ///< Its name and first argument. The rest may be private.
    std::chrono::microseconds took{};
    Time at;
  };

  Address address;
  /// The fields of INFO and CLUSTER INFO, and the settings `save` and `appendfsync`.
  std::map<std::string, std::string> info;
  std::vector<SlowCommand> slow_commands;
  std::vector<BigKey> big_keys;
  std::vector<HotKey> hot_keys;
  std::int64_t keys_scanned = 0;
  bool scanned_all = false;
  std::int64_t commands_sampled = 0;
  /// A key that is no cache's, such as a lock or a queue, if the scan met one.
  std::string state_key;
  /// What could not be looked at, each with the cause.
  std::map<std::string, std::string> unchecked;
};

struct Finding {
  enum class Severity : std::uint8_t { note, warning, problem };

  Severity severity = Severity::note;
  /// One of: connection, version, memory, clients, hit_rate, slow_log, big_keys, hot_keys, eviction,
  /// persistence, replication, access.
  std::string topic;
  Address server;
  /// Both are safe to print.
  std::string what, advice;
};

struct Diagnosis {
  std::vector<ServerFacts> servers;
  /// Worst first.
  std::vector<Finding> findings;

  /// For a terminal.
  std::string text() const;
};

/// Examines every primary, and changes nothing. It throws only if it can reach none.
Diagnosis diagnose(const Client& client, const DiagnosisOptions& options = {});

/// The findings that follow from one server's facts.
std::vector<Finding> findings_of(const ServerFacts& facts);

/// A key as redis-cli would quote it, cut short if it is long.
std::string quoted_key(std::string_view key);

}  // namespace redkit
