#pragma once

// IP addresses, as text.

#include <array>
#include <span>
#include <string>
#include <vector>

#include "counting/problem.hpp"

namespace headcount::http {

/// One spelling for each address; an IPv4 one inside IPv6 comes out as IPv4. Empty if it is none.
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
  /// HOST:PORT, [IPv6]:PORT, or a port alone on loopback. A name is looked up.
  static Result<ListenAddress> of(std::string_view text);

  bool any() const { return address == "0.0.0.0" || address == "::"; }
  /// As HOST:PORT.
  std::string text() const;

  std::string address;
  std::uint16_t port = 0;
};

class Networks {
 public:
  /// An address, or ADDRESS/BITS.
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
