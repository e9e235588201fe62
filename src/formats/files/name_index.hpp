#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "counting/problem.hpp"

namespace headcount::files {

/// Finds the ids of groups, zones or teachers by the ways in which a file may spell them.
class NameIndex {
 public:
  /// `kind` is a noun for messages.
  explicit NameIndex(std::string_view kind) : kind_(kind) {}

  /// Lets `spelling` stand for `id`, in any letter case. Of two ids with one spelling, the lower `rank` wins.
  void add(std::string_view spelling, const std::string& id, int rank = 0);

  bool knows(std::string_view text) const;
  /// Returns the id that the text stands for. A text that is not known becomes an id, so that its other
  /// spellings find it. Refuses a text that stands for two ids.
  Result<std::string> id_of(std::string_view text);
  /// Returns the ids that occur as whole words in the text, among those that `add` was given.
  std::set<std::string> named_in(std::string_view text) const;

 private:
  struct Match {
    int rank = 0;
    std::set<std::string> ids;
  };

  std::string_view kind_;
  std::map<std::string, Match, std::less<>> by_spelling_;
  std::map<std::string, std::set<std::string>, std::less<>> by_words_;
};

}  // namespace headcount::files
