#include "sites/heads.hpp"

namespace headcount {

std::optional<Standpoint> with_rulebook(Journal& journal, Standpoint head, const Standpoint& known) {
  if (head.rules != known.rules) return journal.site(head.key);
  head.rulebook = known.rulebook;
  return head;
}

Standpoint newest_head(Journal& journal, const Standpoint& known) {
  for (const Standpoint& head : journal.heads({&known.id, 1})) {
    std::optional<Standpoint> newest =
        head.key == known.key ? with_rulebook(journal, head, known) : std::nullopt;
    if (!newest) continue;
    newest->clock = std::max(newest->clock, known.clock);
    return *newest;
  }
  throw StoreError("the site has been deleted");
}

Standpoint no_earlier_than(Journal& journal, Standpoint known, Position position) {
  return position <= known.position ? std::move(known) : newest_head(journal, known);
}

}  // namespace headcount
