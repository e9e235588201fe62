#include "http/gzip.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>

#include "formats/ids.hpp"

namespace headcount::http {
namespace {

// Input is limited too, since empty blocks take time and give no text.
constexpr std::size_t kInputOfAStep = std::size_t{16} << 10;
constexpr std::size_t kTextOfAStep = std::size_t{64} << 10;

void end_stream(z_stream* stream) {
  const std::unique_ptr<z_stream> owned(stream);
  inflateEnd(stream);
}

tl::unexpected<Problem> damaged(std::string_view cause) {
  return refuse("bad_encoding", fmt::format("Content-Encoding says gzip, but {}; nothing was stored", cause));
}

}  // namespace

Result<bool> is_gzip(std::string_view content_encoding) {
  // Some clients put the body's character set into this header.
  constexpr std::array<std::string_view, 6> kUnpacked{"identity", "none",     "utf-8",
                                                      "utf8",     "us-ascii", "iso-8859-1"};
  bool gzip = false;
  const std::string lower = absl::AsciiStrToLower(std::string(content_encoding));
  for (const auto word : absl::StrSplit(lower, absl::ByAnyChar(", \t"), absl::SkipEmpty())) {
    const std::string_view coding(word.data(), word.size());
    if (std::ranges::count(kUnpacked, coding) > 0) continue;
    if (gzip || (coding != "gzip" && coding != "x-gzip")) {
      return refuse(
          "unsupported_encoding",
          fmt::format("Content-Encoding {} is not supported; send the body as it is, or packed once "
                      "with gzip",
                      in_quotes(content_encoding)));
    }
    gzip = true;
  }
  return gzip;
}

Gunzip::Gunzip(std::string packed, std::size_t most_bytes)
    : packed_(std::move(packed)), most_bytes_(most_bytes), stream_(new z_stream{}, end_stream) {
  constexpr int kGzipOnly = 16;
  if (inflateInit2(stream_.get(), MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
}

Result<bool> Gunzip::step() {
  const std::size_t input = std::min(packed_.size() - consumed_, kInputOfAStep);
  // One byte beyond the limit shows that the text is too large.
  const std::size_t room = std::min(most_bytes_ + 1 - text_.size(), kTextOfAStep);
  text_.resize(text_.size() + room);
  z_stream& stream = *stream_;
  stream.next_in = reinterpret_cast<Bytef*>(packed_.data() + consumed_);
  stream.avail_in = static_cast<uInt>(input);
  stream.next_out = reinterpret_cast<Bytef*>(text_.data() + text_.size() - room);
  stream.avail_out = static_cast<uInt>(room);
  const int status = inflate(&stream, Z_NO_FLUSH);
  consumed_ += input - stream.avail_in;
  text_.resize(text_.size() - stream.avail_out);

  if (text_.size() > most_bytes_)
    return refuse("too_large",
                  fmt::format("the body is larger than {} MiB once unpacked", most_bytes_ >> 20));
  if (status == Z_BUF_ERROR) return damaged("the body is cut short");
  if (status == Z_OK) return false;
  if (status != Z_STREAM_END)
    return damaged(
        fmt::format("the body is damaged or is no gzip ({})", stream.msg ? stream.msg : zError(status)));
  if (consumed_ == packed_.size()) return true;
  inflateReset(&stream);
  return false;
}

}  // namespace headcount::http
