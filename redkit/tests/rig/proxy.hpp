#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "rig/servers.hpp"

namespace redkit::test {

/// Stands between clients and one server on loopback, and makes the network fail. Thread-safe.
class Proxy {
 public:
  enum class Fault : std::uint8_t {
    drop_reply,    ///< The request goes through, and the connection is cut in place of the reply.
    drop_request,  ///< The connection is cut in place of the request.
    hold_reply,    ///< The connection's replies wait for `restore`.
    hold_request,  ///< Its requests do, even after the client has hung up.
    swallow,       ///< From the request on, as `blackhole`.
  };

  explicit Proxy(const Server& server);
  ~Proxy();

  std::uint16_t port() const { return port_; }
  Address address() const { return {"127.0.0.1", port_}; }
  std::string url() const { return url_of(port_); }

  struct When {
    int skip;       ///< So many such requests pass first.
    bool for_good;  ///< After the drop, as `cut`.
  };

  /// Applies to the next request that holds `text`. With no text, to none.
  void on_request(std::string text, Fault fault, When when = {});
  /// Whether that request has come; for a fault of replies, whether the reply has.
  bool struck();

  /// Everything is swallowed, and nothing closed.
  void blackhole();
  /// Every connection is closed, new ones too.
  void cut();
  /// Delivers what was held, and closes the connections that lost bytes.
  void restore();

  /// How often a client has sent something after hearing all that it had asked for.
  int round_trips() const { return round_trips_; }

 private:
  struct Pipe {
    int client, server;
    std::string requests, replies;
    bool holds_requests = false, holds_replies = false, drops_reply = false, dropped = false;
    bool damaged = false, answered = true;
  };

  void run(const std::stop_token& stop);
  void accept_one();
  void take_request(Pipe& pipe, std::string_view bytes);
  /// False if the pipe is finished.
  bool pump(Pipe& pipe);

  std::uint16_t target_, port_ = 0;
  int listener_ = -1;
  std::mutex mutex_;
  std::list<Pipe> pipes_;
  std::string trigger_;
  Fault fault_ = Fault::drop_reply;
  When when_{};
  bool struck_ = false, swallowing_ = false, refusing_ = false;
  std::atomic<int> round_trips_ = 0;
  std::jthread thread_;
};

}  // namespace redkit::test
