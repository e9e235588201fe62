#include "files/lookalikes.hpp"

#include <fmt/core.h>

#include "files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::files {

void Lookalikes::add(const std::string& id) {
  constexpr std::size_t kMostIds = 20'000;
  if (note_ || ids_.size() == kMostIds || !ids_.insert(id).second) return;
  std::string look = folded(id);
  if (look.ends_with('.')) look.pop_back();
  const auto [first, added] = by_look_.try_emplace(std::move(look), id);
  if (added) return;
  note_ = fmt::format(
      "{} and {} are counted as two {}, though they differ only in letter case, width, spacing or a "
      "full stop",
      in_quotes(first->second), in_quotes(id), what_);
}

}  // namespace headcount::files
