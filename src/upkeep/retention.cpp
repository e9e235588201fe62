#include "upkeep/retention.hpp"

#include <fmt/core.h>

#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "history/truncation.hpp"
#include "ingest/audit_entries.hpp"
#include "log/log.hpp"
#include "sites/rest.hpp"

namespace headcount {
namespace {

/// False if the site has changed since history was prepared.
bool give_up_events(Committer& committer, Site& site, Instant before) {
  const Stores& stores = committer.stores();
  const Standpoint head = committer.settle(site);
  if (before <= head.kept_from || before > head.rulebook->retention_limit(head.clock)) return false;
  if (Past(stores.journal, stores.history, head.key, [&](Position) { return head; }).opening_time(before) !=
      before)
    return false;
  const std::string shown = format_time(before, head.rulebook->timezone());
  // No figure changes, but what is behind the head would miss events in catching up.
  committer.commit(
      site, Truncation{before},
      {.recount_from = head.clock, .audit = {audit_entry("", "events_dropped", {{"before", shown}})}});
  log::info(fmt::format("site={} gave up its events before {} version={}", in_quotes(head.id), shown,
                        head.position + 1));
  return true;
}

}  // namespace

bool Retention::step(const Stores& stores, Writer& writer, Site& site) {
  const Standpoint head = site.standpoint(stores.now());
  if (events_shredded_before_ < head.kept_from) {
    if (!stores.shredder.shred_truncated(head.key)) events_shredded_before_ = head.kept_from;
    return unwiped_ = true;
  }
  const Instant limit = head.rulebook->retention_limit(head.clock);
  if (notes_shredded_before_ < limit) {
    stores.shredder.shred_notes_before(head, limit);
    notes_shredded_before_ = limit;
    return unwiped_ = true;
  }
  if (head.kept_from < limit && (std::exchange(tried_limit_, limit) != limit || Steady::now() >= next_try_)) {
    const std::optional<Instant> before =
        prepare_truncation(stores.journal, stores.history, head, stores.slicing);
    if (before && writer.run([&](Committer& committer) { return give_up_events(committer, site, *before); }))
      return true;
    next_try_ = Steady::now() + std::chrono::seconds{1};
  }
  if (unwiped_) stores.shredder.wipe();
  return unwiped_ = false;
}

}  // namespace headcount
