#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/json.hpp"

namespace headcount::profiles {

/// A place in a document, and the values around it, the outermost first.
using Scope = std::vector<const json::value*>;

/// What the reading of one payload may still cost, in bytes that are copied or looked at. Every record can
/// reach the values around it, so the cost could otherwise be the square of the payload's size.
class Budget {
 public:
  explicit Budget(std::size_t bytes) : left_(bytes) {}

  /// Returns false once the budget is used up.
  bool spend(std::size_t bytes) {
    left_ -= std::min(bytes, left_);
    return !used_up();
  }
  bool used_up() const { return left_ == 0; }

 private:
  std::size_t left_;
};

/// Names values in a document.
///
///     a.b        the member b of the member a; a list on the way stands for each of its items
///     a[k=v].b   only of those items whose k is v
///     a|b        a, or else b
class Path {
 public:
  static Result<Path> of(std::string_view text);

  /// Follows the path from the innermost value of `scope` that has the path's first name. Nulls are left out.
  /// It stops early when `budget` is used up.
  std::vector<Scope> follow(const Scope& scope, Budget& budget) const { return search(scope, budget).found; }

  struct Search {
    std::vector<Scope> found;
    bool met_empty_list = false;  ///< The document has the path's shape, as far as a list with no items.
  };
  /// Like `follow`, but also tells an empty list from a missing one.
  Search search(const Scope& scope, Budget& budget) const;

 private:
  struct Step {
    std::string name;
    std::string key, value;  ///< The step's filter, if it has one.
  };

  static void descend(std::span<const Step> steps, Scope& scope, Search& search, Budget& budget);

  std::vector<std::vector<Step>> choices_;
};

/// A string as it is, and any other value as JSON.
std::string text_of(const json::value& value);

}  // namespace headcount::profiles
