#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "transport/config.hpp"

namespace redkit {

/// Logs a connection in, and learns what kind of server it reaches. It has no socket.
///
/// HELLO does all that in one command. Without it, AUTH logs in, and INFO and CLIENT tell what they will. A
/// proxy that answers neither is taken for a single server.
class Handshake {
 public:
  struct Hello {
    std::int64_t id = 0;
    std::string mode;  ///< "standalone", "cluster" or "sentinel"
  };
  struct Outcome {
    bool done = false;
    std::string problem;
    bool lasting = false;          ///< Trying again cannot cure the problem.
    std::optional<Reply> refusal;  ///< The server's own error, which lasts.
  };

  /// The config must outlive it.
  Handshake(const Config& config, bool to_sentinel, Credentials login)
      : config_(config), to_sentinel_(to_sentinel), login_(std::move(login)) {}

  void begin(std::string& out);
  /// `output` gives the buffer for any further commands.
  Outcome take(const Reply& reply, const std::function<std::string&()>& output);
  const Hello& hello() const { return hello_; }

 private:
  enum class Step : std::uint8_t { hello, required, info, id, ignored };

  void ask(std::string& out, Step step, const Command& command);
  void begin_without_hello(std::string& out);
  void select_database(std::string& out);
  Outcome conclude();

  const Config& config_;
  bool to_sentinel_;
  Credentials login_;
  std::deque<Step> due_;
  Hello hello_;
  std::string role_, version_;
};

}  // namespace redkit
