#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>

namespace redkit {

/// A decoded value of any type. Null for absence.
using CachedValue = std::shared_ptr<const void>;

struct KeyHash : std::hash<std::string_view> {
  using is_transparent = void;
};

/// Can be searched without making a string.
template <class T>
using ByKey = std::unordered_map<std::string, T, KeyHash, std::equal_to<>>;

}  // namespace redkit
