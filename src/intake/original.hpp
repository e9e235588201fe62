#pragma once

// Rejection::original: a delivery as it is kept for a replay. docs/reference/storage.md has the layout.

#include <span>
#include <string>

#include "intake/delivery.hpp"

namespace headcount {

/// `entries` are those to replay; none for all.
std::string pack_original(const Delivery& delivery, std::span<const std::size_t> entries,
                          const std::string& profile, Instant received);

/// The delivery, and its profile. Throws DamagedData.
std::pair<Delivery, std::string> unpack_original(std::string_view bytes);

}  // namespace headcount
