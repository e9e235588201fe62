#pragma once

// IP addresses, as text.

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "counting/problem.hpp"

namespace headcount::http {

/// Returns the canonical spelling, with an IPv4-mapped address as IPv4. It is empty if `text` is not an
/// address.
std::string canonical_address(std::string_view text);

bool is_loopback(std::string_view address);

/// Whether a Host header can only mean this machine, whatever DNS says.
bool names_loopback(std::string_view host);

/// What counts as one client for limits: an IPv4 address, or an IPv6 /64, of which a machine can use any.
std::string client_of(const std::string& address);

/// The address that a phone on the same network would most likely reach this machine at; empty if it has
/// none.
std::string lan_address();

struct ListenAddress {
  /// Parses HOST:PORT, [IPv6]:PORT, or a port alone on loopback. A host name is resolved.
  static Result<ListenAddress> of(std::string_view text);

  bool any() const { return address == "0.0.0.0" || address == "::"; }
  /// Formats the address as HOST:PORT.
  std::string text() const;

  std::string address;
  std::uint16_t port = 0;
};

class Networks {
 public:
  /// Adds an address, or a network as ADDRESS/BITS.
  Result<void> add(std::string_view text);
  bool contains(std::string_view address) const;

 private:
  struct Network {
    std::array<unsigned char, 16> start;
    int bits;
  };

  std::vector<Network> networks_;
};

}  // namespace headcount::http
