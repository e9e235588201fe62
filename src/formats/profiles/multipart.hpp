#pragma once

// MIME multipart bodies (RFC 2046), in which cameras send an alert together with its pictures. The boundary
// is taken from the body's first line, since a broker's message and a replayed one have no Content-Type.

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace headcount::profiles {

struct Multipart {
  std::string_view delimiter;           ///< The first line: two hyphens and the boundary.
  std::vector<std::string_view> parts;  ///< Without their headers. Empty parts and pictures are left out.
};

/// Whether the payload starts as a multipart body does, which no JSON or XML document can.
bool is_multipart(std::string_view payload);

/// The result points into `payload`, and has at most `most` parts. The closing delimiter may be missing.
Multipart split_multipart(std::string_view payload, std::size_t most);

/// Returns a body that split_multipart splits into these parts.
std::string join_multipart(std::string_view delimiter, std::span<const std::string> parts);

}  // namespace headcount::profiles
