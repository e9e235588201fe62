// The input is a Content-Encoding header, a packed body, and a text to pack.

#include "http/gzip.hpp"

#include <zlib.h>

#include "checks.hpp"
#include "targets.hpp"

namespace headcount::fuzz {
namespace {

/// More than one step's worth.
constexpr std::size_t kMostBytes = 100'000;

Result<std::string> unpacked(std::string_view packed) {
  http::Gunzip gunzip(std::string(packed), kMostBytes);
  for (std::size_t steps = 0;; ++steps) {
    require(steps <= packed.size() + 2, "unpacking ends");
    const Result<bool> done = gunzip.step();
    if (!done) return refuse(done.error());
    require(gunzip.text().size() <= kMostBytes, "the text stays within its limit");
    if (*done) return std::move(gunzip.text());
  }
}

std::string packed(std::string text) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 1, Z_DEFAULT_STRATEGY);
  std::string bytes(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = static_cast<uInt>(bytes.size());
  require(deflate(&stream, Z_FINISH) == Z_STREAM_END, "the text is packed");
  bytes.resize(stream.total_out);
  deflateEnd(&stream);
  return bytes;
}

}  // namespace

void try_gzip(std::string_view input) {
  accepted(http::is_gzip(input));
  if (accepted(unpacked(input)))
    require(!unpacked(input.substr(0, input.size() - 1)), "a body that is cut short is refused");
  const std::string text(input.substr(0, kMostBytes / 2));
  const std::string member = packed(text);
  require(unpacked(member + member) == text + text, "members unpack to their texts in a row");
}

}  // namespace headcount::fuzz
