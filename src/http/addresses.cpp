#include "http/addresses.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <filesystem>
#include <optional>

#include "formats/ids.hpp"

namespace headcount::http {
namespace {

namespace ip = boost::asio::ip;
using AddressBytes = ip::address_v6::bytes_type;

std::optional<ip::address> parse_address(std::string_view text) {
  boost::system::error_code error;
  const ip::address address = ip::make_address(text, error);
  if (error) return std::nullopt;
  return address.is_v6() && address.to_v6().is_v4_mapped()
             ? ip::make_address_v4(ip::v4_mapped, address.to_v6())
             : address;
}

AddressBytes first_bits(const ip::address& address, int bits) {
  AddressBytes bytes =
      (address.is_v4() ? ip::make_address_v6(ip::v4_mapped, address.to_v4()) : address.to_v6()).to_bytes();
  for (unsigned char& byte : bytes) {
    byte &= static_cast<unsigned char>(0xff00U >> std::clamp(bits, 0, 8));
    bits -= 8;
  }
  return bytes;
}

}  // namespace

std::string canonical_address(std::string_view text) {
  const std::optional<ip::address> address = parse_address(text);
  return address ? address->to_string() : "";
}

bool is_loopback(std::string_view address) {
  if (address == "127.0.0.1") return true;
  const std::optional<ip::address> parsed = parse_address(address);
  return parsed && parsed->is_loopback();
}

bool names_loopback(std::string_view host) {
  if (host.starts_with('[')) return is_loopback(host.substr(1, host.find(']') - 1));
  host = host.substr(0, host.find(':'));
  if (is_loopback(host)) return true;
  const std::string name = absl::AsciiStrToLower(std::string(host));
  return name == "localhost" || name.ends_with(".localhost");
}

std::string client_of(const std::string& address) {
  const auto parsed = address.find(':') == std::string::npos ? std::nullopt : parse_address(address);
  return parsed ? ip::address_v6(first_bits(*parsed, 64)).to_string() : address;
}

std::string lan_address() {
  ifaddrs* all = nullptr;
  if (getifaddrs(&all) != 0) return "";
  const std::unique_ptr<ifaddrs, decltype(&freeifaddrs)> owner(all, freeifaddrs);
  std::string virtual_one;
  for (const ifaddrs* each = all; each; each = each->ifa_next) {
    if (!each->ifa_addr || each->ifa_addr->sa_family != AF_INET ||
        (each->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) != IFF_RUNNING)
      continue;
    std::string address =
        ip::address_v4(ntohl(reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr.s_addr))
            .to_string();
    // Containers' bridges and VPNs have no hardware behind them.
    if (std::error_code none;
        std::filesystem::exists(fmt::format("/sys/class/net/{}/device", each->ifa_name), none))
      return address;
    if (virtual_one.empty()) virtual_one = address;
  }
  return virtual_one;
}

Result<ListenAddress> ListenAddress::of(std::string_view text) {
  const auto refusal = [&](std::string_view cause) {
    return refuse("bad_value", fmt::format("cannot listen on {}: {}", printable(text), cause));
  };
  const std::size_t colon = text.rfind(':');
  std::string_view host = colon == std::string::npos ? "" : text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  unsigned port = 0;
  if (!absl::SimpleAtoi(std::string(text.substr(colon + 1)), &port) || port > UINT16_MAX)
    return refusal("it is not HOST:PORT, such as 127.0.0.1:8080");
  boost::asio::io_context context;
  boost::system::error_code error;
  const auto found = ip::tcp::resolver(context).resolve(host.empty() ? "127.0.0.1" : host, "0", error);
  if (error) return refusal(error.message());
  return ListenAddress{found.begin()->endpoint().address().to_string(), static_cast<std::uint16_t>(port)};
}

std::string ListenAddress::text() const {
  return address.find(':') == std::string::npos ? fmt::format("{}:{}", address, port)
                                                : fmt::format("[{}]:{}", address, port);
}

Result<void> Networks::add(std::string_view text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const std::optional<ip::address> address = parse_address(text.substr(0, slash));
  const int most = address && address->is_v4() ? 32 : 128;
  int bits = most;
  if (!address || (slash < text.size() && !absl::SimpleAtoi(std::string(text.substr(slash + 1)), &bits)) ||
      bits < 0 || bits > most)
    return refuse("bad_value",
                  in_quotes(text) + " is no IP address or network, such as 10.0.0.2 or 10.0.0.0/24");
  bits += 128 - most;
  networks_.push_back({first_bits(*address, bits), bits});
  return {};
}

bool Networks::contains(std::string_view address) const {
  const std::optional<ip::address> parsed = networks_.empty() ? std::nullopt : parse_address(address);
  return parsed && std::ranges::any_of(networks_, [&](const Network& network) {
           return first_bits(*parsed, network.bits) == network.start;
         });
}

}  // namespace headcount::http
