#include "sites/heads.hpp"

namespace headcount {

std::optional<SiteHead> with_rulebook(Journal& journal, SiteHead head, const SiteHead& known) {
  if (head.rules != known.rules) return journal.site(head.key);
  head.rulebook = known.rulebook;
  return head;
}

SiteHead newest_head(Journal& journal, const SiteHead& known) {
  for (const SiteHead& head : journal.heads({&known.id, 1})) {
    std::optional<SiteHead> newest =
        head.key == known.key ? with_rulebook(journal, head, known) : std::nullopt;
    if (!newest) continue;
    newest->clock = std::max(newest->clock, known.clock);
    return *newest;
  }
  throw StoreError("the site has been deleted");
}

bool journal_lacks(const Stores& stores, const SiteHead& known, Position position) {
  return stores.remote_journal && newest_head(stores.journal, known).position < position;
}

SiteHead no_earlier_than(Journal& journal, SiteHead known, Position position) {
  return position <= known.position ? std::move(known) : newest_head(journal, known);
}

}  // namespace headcount
