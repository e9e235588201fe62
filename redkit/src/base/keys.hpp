#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace redkit {

inline constexpr std::size_t kSlots = 16'384;

/// The Cluster slot of `prefix + key`. A prefix holds no braces.
std::uint16_t slot_of(std::string_view prefix, std::string_view key);

/// "kind:name", with the name's colons, braces and percent signs as %XX, so that what follows it can
/// never make it another object's. Throws BadOption for an empty name.
std::string stem_of(std::string_view kind, std::string_view name);
/// "kind:{name}": every key that starts so is in one slot.
std::string tagged_stem_of(std::string_view kind, std::string_view name);
/// A stem in the same slot as the plain key `name`, whatever braces that has.
std::string stem_beside(std::string_view prefix, std::string_view kind, std::string_view name);

/// Matches exactly `text` in the patterns of SCAN and PSUBSCRIBE.
std::string glob_of(std::string_view text);

}  // namespace redkit
