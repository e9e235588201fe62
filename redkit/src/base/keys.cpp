#include "base/keys.hpp"

#include <boost/crc.hpp>

#include "base/bytes.hpp"
#include "base/checks.hpp"

namespace redkit {
namespace {

std::string escaped(std::string_view name) {
  require(!name.empty(), "name", "must not be empty");
  std::string text;
  for (const char byte : name) {
    if (std::string_view("%:{}").find(byte) == std::string_view::npos) {
      text += byte;
    } else {
      text.append("%").append(hex_of({&byte, 1}));
    }
  }
  return text;
}

}  // namespace

std::uint16_t slot_of(std::string_view prefix, std::string_view key) {
  const std::size_t open = key.find('{');
  const std::size_t close = key.find('}', open);
  if (close != std::string_view::npos && close > open + 1) {
    prefix = {};
    key = key.substr(open + 1, close - open - 1);
  }
  boost::crc_xmodem_t crc;
  crc.process_bytes(prefix.data(), prefix.size());
  crc.process_bytes(key.data(), key.size());
  return crc.checksum() % kSlots;
}

std::string stem_of(std::string_view kind, std::string_view name) {
  return std::string(kind).append(":").append(escaped(name));
}

std::string tagged_stem_of(std::string_view kind, std::string_view name) {
  return std::string(kind).append(":{").append(escaped(name)).append("}");
}

std::string stem_beside(std::string_view prefix, std::string_view kind, std::string_view name) {
  const std::uint16_t slot = slot_of(prefix, name);
  int tag = 0;  // Every slot has one below 110,000.
  while (slot_of({}, std::to_string(tag)) != slot) ++tag;
  return stem_of(kind, name).append(":{").append(std::to_string(tag)).append("}");
}

std::string glob_of(std::string_view text) {
  std::string glob;
  for (const char byte : text) {
    if (std::string_view("*?[]\\").find(byte) != std::string_view::npos) glob += '\\';
    glob += byte;
  }
  return glob;
}

}  // namespace redkit
