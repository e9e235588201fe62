#include "redkit/command.hpp"

#include <cmath>

#include "base/bytes.hpp"
#include "base/checks.hpp"
#include "redkit/codec.hpp"

namespace redkit {

std::string Address::text() const {
  if (port == 0) return host;
  const bool ipv6 = host.find(':') != std::string::npos;
  return std::string(ipv6 ? "[" : "").append(host).append(ipv6 ? "]:" : ":").append(std::to_string(port));
}

// A whole one has no exponent, so that it also serves as an integer.
Argument::Argument(double number)
    : text(std::abs(number) < 1e18 && number == std::trunc(number) ? std::to_string(std::llround(number))
                                                                   : Codec<double>::encode(number)) {}

Script::Script(std::string source) {
  std::string sha1 = hex_of(sha1_of(source));
  text_ = std::make_shared<const Text>(Text{std::move(source), std::move(sha1)});
}

Command& Command::idempotent() {
  traits_.idempotent = true;
  return *this;
}

Command& Command::read_only() {
  traits_.read_only = true;
  return idempotent();
}

Command& Command::replicated(int replicas, Duration timeout) {
  check_range("replicas", replicas, 0);
  check_positive("timeout", timeout);
  traits_.replicas = replicas;
  traits_.replica_timeout = replicas > 0 ? timeout : Duration::zero();
  return *this;
}

Command& Command::on(Address server) {
  require(server.port != 0 || server.host.size() <= 103, "server", "has a socket path of over 103 bytes");
  traits_.server = std::move(server);
  return *this;
}

}  // namespace redkit
