#pragma once

// Internal to this folder.

#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>
#include <chrono>
#include <memory>
#include <unordered_set>

#include "http/batch_timer.hpp"
#include "http/load.hpp"
#include "http/message.hpp"
#include "http/stream.hpp"

namespace headcount::http {

using Steady = std::chrono::steady_clock;
using WireRequest = beast::http::request<beast::http::string_body>;

/// An open HTTP or WebSocket connection. Only its loop's thread calls it.
class Peer {
 public:
  virtual ~Peer() = default;

  /// Finishes what has begun, and closes.
  virtual void begin_shutdown() = 0;
  /// Closes at once, and leaves its loop.
  virtual void drop() = 0;
  /// Called every second, which is cheaper than a timer for each read.
  virtual void watch_time(Steady::time_point now) {
    if (deadline < now) drop();
  }

  /// The connection is dropped unless it makes progress by this time.
  Steady::time_point deadline = Steady::time_point::max();
};

/// One network thread, with the connections that it alone touches.
struct Loop {
  asio::io_context context{1};
  BatchTimer batch_timer{context};
  Handler* handler = nullptr;
  const ServerOptions* options = nullptr;
  Load* load = nullptr;
  std::string date;  ///< The value of the Date header.
  std::array<char, std::size_t{64} << 10> discarded;
  std::unordered_set<std::shared_ptr<Peer>> peers;
  bool stopping = false;
};

inline constexpr std::chrono::seconds kGraceWhenStopping{5};

/// With `one_too_many`, the connection's first request gets a 503.
void serve_http(Loop& loop, Stream stream, std::string peer, bool one_too_many);
void serve_websocket(Loop& loop, Stream stream, WireRequest upgrade, std::shared_ptr<Feed> feed);
/// Writes `head`, and then the feed's messages as they are, until either side closes.
void serve_event_stream(Loop& loop, Stream stream, std::string head, std::shared_ptr<Feed> feed);

}  // namespace headcount::http
