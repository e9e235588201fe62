#include "formats/files/lookalikes.hpp"

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::files {

void Lookalikes::add(const std::string& id) {
  constexpr std::size_t kMostIds = 20'000;
  if (ids_.size() < kMostIds && known_.insert(id).second) ids_.push_back(id);
}

void Lookalikes::add(const Lookalikes& later) {
  for (const std::string& id : later.ids_) add(id);
}

std::optional<std::string> Lookalikes::note(std::string_view what) const {
  absl::flat_hash_map<std::string, std::string_view> by_look;
  for (const std::string& id : ids_) {
    std::string look = folded(id);
    if (look.ends_with('.')) look.pop_back();
    const auto [first, added] = by_look.try_emplace(std::move(look), id);
    if (added) continue;
    return fmt::format(
        "{} and {} are counted as two {}, though they differ only in letter case, width, spacing or a "
        "full stop",
        in_quotes(first->second), in_quotes(id), what);
  }
  return std::nullopt;
}

}  // namespace headcount::files
