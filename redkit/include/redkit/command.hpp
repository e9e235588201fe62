#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "redkit/task.hpp"
#include "redkit/time.hpp"

namespace redkit {

/// A server. With port 0, `host` is the path of a Unix socket.
struct Address {
  std::string host;
  std::uint16_t port = 0;

  std::string text() const;
  auto operator<=>(const Address&) const = default;
};

/// Marks an argument as a key. It gets the client's prefix, and picks the server in a Cluster.
struct Key {
  explicit Key(std::string_view key) : name(key) {}
  std::string name;
};

/// One binary-safe argument of a command.
struct Argument {
  Argument(std::string bytes) : text(std::move(bytes)) {}
  Argument(std::string_view bytes) : text(bytes) {}
  Argument(const char* bytes) : text(bytes) {}
  Argument(const Text& bytes) : text(bytes) {}
  Argument(Key key) : text(std::move(key.name)), is_key(true) {}
  Argument(double number);
  Argument(char letter) : text(1, letter) {}
  template <std::integral Integer>
  Argument(Integer number) : text(std::to_string(number)) {}

  std::string text;
  bool is_key = false;
};

/// A Lua script. The client sends its source when a server lacks it, and otherwise its hash.
///
/// An error that it returns must not start with a word by which Redis says that nothing ran: ASK,
/// CLUSTERDOWN, LOADING, MASTERDOWN, MOVED, NOSCRIPT, READONLY, TRYAGAIN or UNBLOCKED. It would be run again.
class Script {
 public:
  explicit Script(std::string source);

  const std::string& source() const { return text_->source; }
  const std::string& sha1() const { return text_->sha1; }

 private:
  struct Text {
    std::string source, sha1;
  };
  std::shared_ptr<const Text> text_;
};

/// Any command, or a run of a script: its Key arguments become KEYS, and the others ARGV.
class Command {
 public:
  struct Traits {
    bool idempotent = false;
    bool read_only = false;
    int replicas = 0;
    Duration replica_timeout{};
    std::optional<Address> server;
  };

  template <std::convertible_to<Argument>... Arguments>
  explicit Command(std::string_view name, Arguments&&... arguments) {
    arguments_.reserve(1 + sizeof...(arguments));
    add(name, std::forward<Arguments>(arguments)...);
  }
  template <std::convertible_to<Argument>... Arguments>
  explicit Command(Script script, Arguments&&... arguments) : script_(std::move(script)) {
    arguments_.reserve(sizeof...(arguments));
    add(std::forward<Arguments>(arguments)...);
  }

  template <std::convertible_to<Argument>... Arguments>
  Command& add(Arguments&&... arguments) {
    (arguments_.emplace_back(std::forward<Arguments>(arguments)), ...);
    return *this;
  }

  /// Running it twice does no harm, so it is sent again if its connection breaks before the reply.
  Command& idempotent();
  /// It changes nothing. So it is idempotent, and with no reply it fails as Unavailable, not OutcomeUnknown.
  Command& read_only();
  /// Fails as NotReplicated unless so many replicas confirm it within `timeout`.
  Command& replicated(int replicas, Duration timeout);
  /// Goes to this server, one of Client::primaries, and follows no redirection.
  Command& on(Address server);

  /// For a command, its name comes first.
  const std::vector<Argument>& arguments() const { return arguments_; }
  const std::optional<Script>& script() const { return script_; }
  const Traits& traits() const { return traits_; }

 private:
  std::vector<Argument> arguments_;
  std::optional<Script> script_;
  Traits traits_;
};

}  // namespace redkit
