#pragma once

#include <functional>
#include <memory>
#include <string>

#include "transport/handshake.hpp"
#include "transport/loop.hpp"
#include "transport/wire.hpp"

namespace redkit {

/// Why a connection ended, or never opened.
struct Fault {
  Reply reply;           ///< A failure that says why.
  bool lasting = false;  ///< Trying again cannot help: a wrong password, a certificate that is not trusted.
  bool was_open = false;
};

/// A socket that has logged in, and whose bytes come as replies. It belongs to a Loop, and its owner may
/// destroy it within any callback.
class Connection {
 public:
  enum class Peer : std::uint8_t { server, sentinel };
  using Hello = Handshake::Hello;
  struct Events {
    std::function<void(const Hello&)> opened;
    std::function<void(Reply&&)> replied;
    std::function<void(const Fault&)> closed;
  };

  Connection(Loop& loop, Address address, Peer peer, Events events);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  const Address& address() const;
  bool is_open() const;
  /// When bytes last came.
  Moment heard_at() const;
  /// Only while it is open.
  std::string& output();
  /// Closes it, and tells `closed` so before it returns.
  void fail(std::string_view cause);

 private:
  class State;
  std::shared_ptr<State> state_;
};

}  // namespace redkit
