#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>

#include "redkit/errors.hpp"

namespace redkit {

/// Turns a value into bytes and back. Specialise it for a type of your own, or give Cache another class
/// with these two functions. `decode` throws for bytes that it cannot read.
template <class T>
struct Codec;

template <>
struct Codec<std::string> {
  static std::string encode(const std::string& value) { return value; }
  static std::string decode(std::string_view bytes) { return std::string(bytes); }
};

template <>
struct Codec<bool> {
  static std::string encode(bool value) { return value ? "1" : "0"; }
  static bool decode(std::string_view bytes) {
    if (bytes != "1" && bytes != "0") throw BadReply("a stored value is neither 0 nor 1");
    return bytes == "1";
  }
};

template <class T>
  requires std::is_arithmetic_v<T>
struct Codec<T> {
  static std::string encode(T value) {
    std::array<char, 64> text{};
    return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
  }
  static T decode(std::string_view bytes) {
    T value{};
    const auto [end, error] = std::from_chars(bytes.data(), bytes.data() + bytes.size(), value);
    if (error != std::errc{} || end != bytes.data() + bytes.size())
      throw BadReply("a value is not a number of the type that was asked for");
    return value;
  }
};

}  // namespace redkit
