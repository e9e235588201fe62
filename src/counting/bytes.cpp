#include "counting/bytes.hpp"

#include <xxhash.h>

#include <algorithm>

namespace headcount {
namespace {

std::string checksum_of(std::string_view bytes) {
  XXH64_canonical_t canonical;
  XXH64_canonicalFromHash(&canonical, XXH3_64bits(bytes.data(), bytes.size()));
  return {std::begin(canonical.digest), std::end(canonical.digest)};
}

}  // namespace

void ByteWriter::grow(std::size_t more) {
  // Not all of a large buffer's capacity, which takes no memory until it is written.
  constexpr std::size_t kMostAhead = 4096;
  if (size_ + more > buffer_.capacity()) buffer_.reserve(std::max(size_ + more, 2 * buffer_.capacity()));
  buffer_.resize(std::min(buffer_.capacity(), size_ + more + kMostAhead));
}

void ByteReader::fail(const char* cause) { throw DamagedData(cause); }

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
