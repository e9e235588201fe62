#include "formats/profiles/multipart.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>

#include "formats/files/words.hpp"

namespace headcount::profiles {
namespace {

using files::trimmed;

/// Removes the first line from `text`, and returns it trimmed.
std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return trimmed(line);
}

bool announces_media(std::string_view header) {
  const std::string lower = absl::AsciiStrToLower(std::string(header));
  constexpr std::string_view kName = "content-type:";
  if (!lower.starts_with(kName)) return false;
  const std::string_view type = trimmed(std::string_view(lower).substr(kName.size()));
  return type.starts_with("image/") || type.starts_with("video/") || type.starts_with("audio/");
}

/// Returns what follows the part's headers, or nothing for a picture.
std::string_view body_of(std::string_view part) {
  // Some cameras leave out the blank line after the headers.
  while (!part.empty() && part.find_first_of("<{[") != 0) {
    const std::string_view header = take_line(part);
    if (header.empty()) break;
    if (announces_media(header)) return {};
  }
  constexpr std::string_view kJpegStart = "\xff\xd8\xff";
  return part.starts_with(kJpegStart) ? std::string_view{} : trimmed(part);
}

}  // namespace

bool is_multipart(std::string_view payload) { return trimmed(payload).starts_with("--"); }

Multipart split_multipart(std::string_view payload, std::size_t most) {
  std::string_view rest = trimmed(payload);
  Multipart multipart{take_line(rest)};
  const char* start = rest.data();
  for (bool last = false; !last && multipart.parts.size() < most;) {
    const char* end = rest.data();
    last = rest.empty();
    const std::string_view line = take_line(rest);
    const bool delimits = line.starts_with(multipart.delimiter) &&
                          (line == multipart.delimiter || line.substr(multipart.delimiter.size()) == "--");
    if (!last && !delimits) continue;
    if (const std::string_view body = body_of({start, end}); !body.empty()) multipart.parts.push_back(body);
    start = rest.data();
  }
  return multipart;
}

std::string join_multipart(std::string_view delimiter, std::span<const std::string> parts) {
  std::string body;
  for (const std::string& part : parts) body += fmt::format("{}\r\n\r\n{}\r\n", delimiter, part);
  return body + fmt::format("{}--\r\n", delimiter);
}

}  // namespace headcount::profiles
