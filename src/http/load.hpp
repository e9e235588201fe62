#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

#include "http/addresses.hpp"
#include "http/tls.hpp"

namespace headcount::http {

struct ServerOptions {
  const Tls* tls = nullptr;  ///< It outlives the server.
  /// Their X-Forwarded-For and X-Forwarded-Proto are believed.
  Networks proxies;
  /// One client that is neither a proxy nor on loopback gets a quarter of them.
  std::int64_t max_connections = 10'000;
  /// Of the bodies that are being read, waiting for their answers, or being written.
  std::int64_t max_queued_bytes = std::int64_t{256} << 20;
  /// For a request's header, and again for its body, which gets more as it comes.
  Duration request_timeout = std::chrono::seconds{30};
};

/// What a server has in hand, and has done.
struct Load {
  std::atomic<std::int64_t> connections = 0, websockets = 0, queued_bytes = 0;
  std::array<std::atomic<std::int64_t>, 600> responses{};  ///< By status.
};

}  // namespace headcount::http
