#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace redkit {

std::string hex_of(std::string_view bytes);
std::string upper_case(std::string_view ascii);

/// The 20 bytes of the digest.
std::string sha1_of(std::string_view bytes);

std::string big_endian(std::uint64_t number);
std::uint64_t from_big_endian(std::string_view bytes);

/// 96 random bits in hex. No two processes make the same, not even after a fork.
std::string new_token();
/// For jitter and for spreading load.
std::int64_t random_below(std::int64_t bound);

/// Calls `visit` with consecutive parts of at most `size` items.
template <class Item>
void in_parts(std::span<const Item> items, std::size_t size, const auto& visit) {
  for (std::size_t first = 0; first < items.size(); first += size)
    visit(items.subspan(first, std::min(size, items.size() - first)));
}

}  // namespace redkit
