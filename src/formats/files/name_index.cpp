#include "formats/files/name_index.hpp"

#include <fmt/format.h>

#include <climits>

#include "formats/files/words.hpp"
#include "formats/ids.hpp"

namespace headcount::files {

void NameIndex::add(std::string_view spelling, const std::string& id, int rank) {
  if (spelling.empty()) return;
  Match& match = by_spelling_.try_emplace(folded(spelling), Match{rank}).first->second;
  if (rank < match.rank) match = {rank};
  if (rank > match.rank) return;
  match.ids.insert(id);
  by_words_[joined_words(spelling, ' ')].insert(id);
}

bool NameIndex::knows(std::string_view text) const { return by_spelling_.contains(folded(text)); }

Result<std::string> NameIndex::id_of(std::string_view text) {
  Result<std::string> id = id_of_cell(text, kind_);
  if (!id || id->empty()) return id;
  const std::set<std::string>& ids =
      by_spelling_.try_emplace(folded(*id), Match{INT_MAX, {*id}}).first->second.ids;
  if (ids.contains(*id)) return id;
  if (ids.size() == 1) return *ids.begin();
  return refuse("bad_value", fmt::format("the {} {} may be {} or {}; write one of those", kind_,
                                         in_quotes(text), in_quotes(*ids.begin()), in_quotes(*ids.rbegin())));
}

std::set<std::string> NameIndex::named_in(std::string_view text) const {
  constexpr std::size_t kMostWordsInName = 8;
  const std::string plain = joined_words(text, ' ');
  const std::vector<std::string_view> words = split(plain, " ");
  std::set<std::string> ids;
  for (std::size_t first = 0; first < words.size(); ++first) {
    // The longest name wins, so that "Year 7" is not also the group "7".
    for (std::size_t count = std::min(kMostWordsInName, words.size() - first); count > 0; --count) {
      const auto found =
          by_words_.find(std::string_view(words[first].begin(), words[first + count - 1].end()));
      if (found == by_words_.end()) continue;
      ids.insert(found->second.begin(), found->second.end());
      first += count - 1;
      break;
    }
  }
  return ids;
}

}  // namespace headcount::files
