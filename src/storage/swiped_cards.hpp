#pragma once

#include "storage/database.hpp"
#include "storage/journal.hpp"

namespace headcount {

/// Lists the cards that readers have sent. Safe to use from any thread; every call may throw StoreError.
class SwipedCards {
 public:
  explicit SwipedCards(sql::Database& database) : database_(database) {}

  /// Visits the card of every stored pass once, and then the card of each recent pass that was rejected for
  /// it.
  void visit(SiteKey site, const std::function<void(std::string_view card_id)>& visit) const;

 private:
  sql::Database& database_;
};

}  // namespace headcount
