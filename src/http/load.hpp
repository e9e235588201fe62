#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "http/addresses.hpp"
#include "http/tls.hpp"

namespace headcount::http {

struct ServerOptions {
  const Tls* tls = nullptr;  ///< Must outlive the server.
  /// The proxies whose X-Forwarded-For and X-Forwarded-Proto are trusted.
  Networks proxies;
  /// A single client that is neither a proxy nor on loopback gets at most a quarter of the connections.
  std::int64_t max_connections = 50'000;
  /// The limit for all bodies that are being read, waiting for their answers, or being written.
  std::int64_t max_queued_bytes = std::int64_t{256} << 20;
  /// The timeout for a request's header, and again for its body. The body's timeout grows as data arrives.
  Duration request_timeout = std::chrono::seconds{30};
};

/// A server's current load, and its totals of responses.
struct Load {
  std::atomic<std::int64_t> connections = 0, websockets = 0, queued_bytes = 0;
  std::array<std::atomic<std::int64_t>, 600> responses{};  ///< By status.
};

}  // namespace headcount::http
