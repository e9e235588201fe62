#pragma once

// Compressed request bodies.

#include <memory>
#include <string>

#include "counting/problem.hpp"

struct z_stream_s;

namespace headcount::http {

/// Reads a Content-Encoding header, and returns whether the body is packed with gzip. Any other coding is
/// refused as `unsupported_encoding`.
Result<bool> is_gzip(std::string_view content_encoding);

/// Unpacks gzip in steps of under a millisecond, so that its thread can serve others in between. Several gzip
/// members in a row are one text. For one thread at a time.
class Gunzip {
 public:
  Gunzip(std::string packed, std::size_t most_bytes);

  /// Returns true once everything is unpacked and has matched its checksum. Refuses damaged or incomplete
  /// input as `bad_encoding`, and more than `most_bytes` of text as `too_large`. Call it until it does one of
  /// these.
  Result<bool> step();

  /// The text that is unpacked so far.
  std::string& text() { return text_; }
  std::size_t bytes_held() const { return packed_.size() + text_.size(); }

 private:
  std::string packed_;
  std::size_t consumed_ = 0;
  std::size_t most_bytes_;
  std::string text_;
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
};

}  // namespace headcount::http
