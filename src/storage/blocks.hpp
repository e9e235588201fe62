#pragma once

// Events are stored in blocks, not a row each. docs/reference/storage.md describes the bytes.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "storage/journal.hpp"

namespace headcount {

/// Events of one minute: either known people's or sensors'.
struct Block {
  Minute minute;
  unsigned kinds = 0;  ///< The union of bit_of for each Among that any of the events belongs to.
  std::int64_t events = 0;
  std::string bytes;
};

constexpr unsigned bit_of(Among among) { return 1U << static_cast<unsigned>(among); }
unsigned kinds_of(const Event& event);

std::vector<Block> pack_blocks(std::span<const Event> events);

/// Returns a block's bytes after `edit`, or nothing if no event changed. `edit` must keep each event's time
/// and kind, and returns whether it changed the event.
std::optional<std::string> edit_block(std::string_view bytes, const std::function<bool(Event&)>& edit);

/// Visits a block's events in the order they were packed. Stops and returns false if `visit` does. Throws
/// DamagedData, before any visit if the checksum is wrong.
bool unpack_block(std::string_view bytes, const std::function<bool(const Event&)>& visit);

/// A *bundle* holds the blocks of consecutive records, one of each, so that small records share a row.
std::string pack_bundle(std::span<const std::string> blocks);
/// Returns views into `bytes`. Throws DamagedData.
std::vector<std::string_view> unpack_bundle(std::string_view bytes, std::size_t blocks);

/// As edit_block, for each block of a bundle.
std::optional<std::string> edit_bundle(std::string_view bytes, std::size_t blocks,
                                       const std::function<bool(Event&)>& edit);

}  // namespace headcount
