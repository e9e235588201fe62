#pragma once

// What the rest of the program sees of HTTP. Asio and Beast stay inside this folder's own files.

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "counting/problem.hpp"
#include "formats/json.hpp"

namespace headcount::http {

inline constexpr std::size_t kMaxBodyBytes = std::size_t{16} << 20;
inline constexpr std::size_t kMaxHeaderBytes = std::size_t{16} << 10;

using Headers = std::vector<std::pair<std::string, std::string>>;

/// A handler's cached result for some text. It is kept with the connection, whose next request likely repeats
/// it.
struct Memo {
  std::string of;
  std::string result;
};

struct Request {
  std::string method;  ///< HEAD comes as GET.
  std::string target;
  Headers headers;
  std::string body;
  bool websocket = false;  ///< The request asks for an upgrade.
  std::string peer;        ///< The client's IP address, in its canonical spelling.
  bool secure = false;     ///< The client uses TLS.
  bool unread = false;     ///< The handler did not want the body, so the request can only be refused.
  /// For a GET, a stop is requested within a second of the client closing its connection.
  std::stop_token hung_up;
  Memo* memo = nullptr;  ///< Valid only on the request's network thread, until the handler returns.

  /// Returns the header's value, or an empty string if it is missing. The name is case-insensitive.
  std::string_view header(std::string_view name) const;
};

/// The source of the messages of one WebSocket or stream of server-sent events. Only its connection's thread
/// calls it. It is asked only when the last message has been written, so a slow reader gets the newest state
/// and nothing queues up.
class Feed {
 public:
  struct Next {
    std::optional<std::string> message;
    bool ended = false;
    bool ask_again = false;  ///< Call `next` again after a pause, since `wake` will not be called.
    bool wakes = false;      ///< Though there is a message, `wake` will be called when there may be another.
    std::uint16_t close_code = 1001;
    std::string_view close_reason;  ///< It must be a literal.
  };

  virtual ~Feed() = default;

  /// If no message is ready, the feed calls `wake` once, from any thread, when there may be one.
  virtual Next next(std::function<void()> wake) = 0;
  /// Called once a second. If it returns true, `next` is called without a wake-up.
  virtual bool wants_turn() { return false; }

  // Only a WebSocket uses the rest.

  /// Takes a message from the client. `next` is called soon after.
  virtual void receive(std::string_view /*message*/) {}
  /// A client that answers no ping for this long is gone.
  virtual std::chrono::seconds silence_timeout() const { return std::chrono::minutes{2}; }
  /// Called before the feed is destroyed, if the client was last heard this long ago and then fell silent.
  virtual void fell_silent(std::chrono::steady_clock::duration /*since*/) {}
};

enum class Caching : std::uint8_t {
  never,
  revalidated,  ///< A cache may store the response, but must revalidate it before each use.
  briefly,      ///< Any cache may serve it to anyone for a few seconds.
};

struct Response {
  int status = 200;
  std::string content_type;
  std::string body;
  Headers headers;
  std::shared_ptr<Feed>
      feed;  ///< A feed accepts the WebSocket upgrade. With a `content_type`, it streams instead.
  Caching caching = Caching::never;
};

Response json_response(const json::value& document, int status = 200);

/// application/problem+json (RFC 9457), with the problem's message as `detail` and `more` beside it.
Response problem_response(int status, const Problem& problem, json::object more = {});

/// Called exactly once for each request, from any thread.
using Respond = std::function<void(Response&&)>;

/// A handler is called on network threads, so it must not block.
class Handler {
 public:
  virtual ~Handler() = default;

  /// May be called before a request's body has arrived. If it returns false, the request is handled as
  /// `unread`.
  virtual bool wants_body(Request request) = 0;
  virtual void handle(Request request, Respond respond) = 0;
};

}  // namespace headcount::http
