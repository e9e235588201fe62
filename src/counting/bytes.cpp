#include "counting/bytes.hpp"

#include <xxhash.h>

namespace headcount {
namespace {

std::string checksum_of(std::string_view bytes) {
  XXH64_canonical_t canonical;
  XXH64_canonicalFromHash(&canonical, XXH3_64bits(bytes.data(), bytes.size()));
  return {std::begin(canonical.digest), std::end(canonical.digest)};
}

}  // namespace

std::string with_checksum(std::string bytes) {
  bytes += checksum_of(bytes);
  return bytes;
}

std::string_view checked(std::string_view bytes) {
  const std::string_view content = bytes.substr(0, bytes.size() - sizeof(XXH64_canonical_t));
  if (bytes.substr(content.size()) != checksum_of(content))
    throw DamagedData("stored data fails its checksum");
  return content;
}

}  // namespace headcount
