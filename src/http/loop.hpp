#pragma once

// Internal to this folder.

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/http/message.hpp>
#include <boost/beast/http/string_body.hpp>
#include <chrono>
#include <memory>
#include <unordered_set>

#include "http/message.hpp"

namespace headcount::http {

namespace asio = boost::asio;
namespace beast = boost::beast;

using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<asio::ip::tcp, Executor>;
using Steady = std::chrono::steady_clock;
using WireRequest = beast::http::request<beast::http::string_body>;

/// An open connection of either protocol. Its loop's thread makes every call.
class Peer {
 public:
  virtual ~Peer() = default;

  /// Finishes what has begun, and closes.
  virtual void wind_down() = 0;
  /// Closes at once, and leaves its loop.
  virtual void drop() = 0;

  /// It is dropped if it gets no further by then. One sweep a second is cheaper than a timer for each read.
  Steady::time_point deadline = Steady::time_point::max();
};

/// One network thread, with the connections that it alone touches.
struct Loop {
  asio::io_context context{1};
  Handler handler;
  std::unordered_set<std::shared_ptr<Peer>> peers;
  bool stopping = false;
};

inline constexpr std::chrono::seconds kGraceWhenStopping{5};

void serve_http(Loop& loop, Socket socket);
void serve_websocket(Loop& loop, Socket socket, WireRequest upgrade, std::shared_ptr<Feed> feed);

}  // namespace headcount::http
