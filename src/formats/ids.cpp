#include "formats/ids.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <random>

namespace headcount {
namespace {

/// Takes the first character off `text`. Negative for bytes that are not UTF-8.
UChar32 take_character(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto size = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  std::int32_t used = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, used, size, character);  // NOLINT(bugprone-inc-dec-in-conditions)
  text.remove_prefix(used);
  return character;
}

Result<std::string> trimmed_and_normalised(std::string_view text, std::string_view field) {
  const char* begin = nullptr;
  const char* end = nullptr;
  while (!text.empty()) {
    const char* start = text.data();
    const UChar32 character = take_character(text);
    if (character <= 0)
      return refuse("bad_value", fmt::format("{} must be UTF-8 text with no NUL in it", field));
    if (u_isUWhiteSpace(character)) continue;
    if (!begin) begin = start;
    end = text.data();
  }
  std::string id;
  if (!begin) return id;
  UErrorCode status = U_ZERO_ERROR;
  icu::StringByteSink<std::string> sink(&id);
  const icu::StringPiece trimmed(begin, static_cast<std::int32_t>(end - begin));
  icu::Normalizer2::getNFCInstance(status)->normalizeUTF8(0, trimmed, sink, nullptr, status);
  return id;
}

}  // namespace

Result<std::string> clean_id(std::string_view text, std::string_view field) {
  const auto too_long = [&] {
    return refuse("too_long", fmt::format("{} is longer than {} bytes", field, kMaxIdBytes));
  };
  // Padding and decomposed letters may shrink, but not without bound.
  if (text.size() > 16 * kMaxIdBytes) return too_long();
  if (is_plain_id(text)) return std::string(text);
  Result<std::string> id = trimmed_and_normalised(text, field);
  if (id && id->size() > kMaxIdBytes) return too_long();
  return id;
}

Result<std::string> required_id(std::string_view text, std::string_view field) {
  Result<std::string> id = clean_id(text, field);
  if (id && id->empty()) return refuse("bad_value", fmt::format("{} is empty", field));
  return id;
}

std::string printable(std::string_view text) {
  if (is_plain(text)) return std::string(text);
  std::string safe;
  while (!text.empty()) {
    const std::string_view before = text;
    const UChar32 character = take_character(text);
    const std::string_view bytes = before.substr(0, before.size() - text.size());
    if (character >= 0 && !u_isISOControl(character)) {
      safe += bytes;
      continue;
    }
    for (const unsigned char byte : bytes) safe += fmt::format("\\x{:02x}", byte);
  }
  return safe;
}

std::string without_unicode_escapes(std::string_view text) {
  const icu::UnicodeString escaped = icu::UnicodeString::fromUTF8(text);
  icu::UnicodeString plain;
  for (std::int32_t at = 0; at < escaped.length();) {
    std::int32_t next = at + 1;
    const UChar32 character = escaped[at] == u'\\' && escaped[next] == u'u' ? escaped.unescapeAt(next) : -1;
    plain.append(character < 0 ? escaped[at] : character);
    at = character < 0 ? at + 1 : next;
  }
  std::string result;
  return plain.toUTF8String(result);
}

std::string new_trace_id() {
  thread_local std::mt19937_64 random = [] {
    std::random_device device;
    std::seed_seq seed{device(), device(), device(), device()};
    return std::mt19937_64(seed);
  }();
  std::string id(32, '0');
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < id.size(); ++at, bits >>= 4) {
    if (at % 16 == 0) bits = random();
    id[at] = "0123456789abcdef"[bits % 16];
  }
  return id;
}

std::string in_quotes(std::string_view text) {
  constexpr int kMostCharacters = 60;
  std::string_view rest = text;
  for (int taken = 0; taken < kMostCharacters && !rest.empty(); ++taken) take_character(rest);
  text.remove_suffix(rest.size());
  return fmt::format("\"{}{}\"", printable(text), rest.empty() ? "" : "...");
}

}  // namespace headcount
