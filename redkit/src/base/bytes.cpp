#include "base/bytes.hpp"

#include <openssl/evp.h>
#include <openssl/rand.h>

#include <array>
#include <boost/algorithm/hex.hpp>
#include <random>

#include "redkit/errors.hpp"

namespace redkit {

std::string hex_of(std::string_view bytes) {
  std::string text;
  boost::algorithm::hex_lower(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

std::string upper_case(std::string_view ascii) {
  std::string text(ascii);
  for (char& letter : text) {
    if (letter >= 'a' && letter <= 'z') letter -= 'a' - 'A';
  }
  return text;
}

std::string sha1_of(std::string_view bytes) {
  static const EVP_MD* const kind = EVP_MD_fetch(nullptr, "SHA1", nullptr);
  std::array<unsigned char, 20> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, kind, nullptr) != 1)
    throw Error("OpenSSL offers no SHA-1");
  return {digest.begin(), digest.end()};
}

std::string big_endian(std::uint64_t number) {
  std::string bytes;
  for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(number >> shift);
  return bytes;
}

std::uint64_t from_big_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = number << 8 | static_cast<unsigned char>(byte);
  return number;
}

std::string new_token() {
  std::array<char, 12> bytes{};
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size()) != 1)
    throw Error("OpenSSL has no random bytes");
  return hex_of({bytes.data(), bytes.size()});
}

std::int64_t random_below(std::int64_t bound) {
  thread_local std::minstd_rand generator(std::random_device{}());
  return std::uniform_int_distribution<std::int64_t>(0, bound - 1)(generator);
}

std::string_view info_field(std::string_view info, std::string_view name) {
  const std::size_t place = info.find(std::string("\n").append(name).append(":"));
  if (place == std::string_view::npos) return {};
  info.remove_prefix(place + name.size() + 2);
  return info.substr(0, info.find_first_of("\r\n"));
}

}  // namespace redkit
