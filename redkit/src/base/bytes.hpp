#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace redkit {

std::string hex_of(std::string_view bytes);
std::string upper_case(std::string_view ascii);

/// The value of a field in the reply to INFO, or nothing.
std::string_view info_field(std::string_view info, std::string_view name);

/// The 20 bytes of the digest.
std::string sha1_of(std::string_view bytes);

std::string big_endian(std::uint64_t number);
std::uint64_t from_big_endian(std::string_view bytes);

/// 96 random bits in hex. No two processes make the same, not even after a fork.
std::string new_token();
/// For jitter and for spreading load.
std::int64_t random_below(std::int64_t bound);

/// Consecutive parts of at most `size` items.
template <class Item>
std::vector<std::span<const Item>> parts_of(std::span<const Item> items, std::size_t size) {
  std::vector<std::span<const Item>> parts;
  for (std::size_t first = 0; first < items.size(); first += size)
    parts.push_back(items.subspan(first, std::min(size, items.size() - first)));
  return parts;
}

}  // namespace redkit
