#include "jobs/punch_job.hpp"

#include "ingest/audit_entries.hpp"
#include "ingest/intake/punches.hpp"
#include "ingest/rebuild.hpp"
#include "sites/heads.hpp"

namespace headcount {
namespace {

/// Turns the punches that the records in (checked, seen.position] have made wrong.
void turn_punches(Writer& writer, Site& site, const SiteHead& seen, Position checked) {
  Journal& journal = writer.stores().journal;
  const Changes changes = journal.changes(seen, checked);
  Instant from = changes.recount_from.value_or(kNever);
  if (!changes.minutes.empty()) from = std::min<Instant>(from, changes.minutes.front());

  std::vector<Event> turned;
  Rewrite turning;
  const auto plan = [&](const SiteHead& head) -> std::optional<Recount> {
    turned = wrongly_turned_from(std::max(from, head.kept_from), journal, head);
    if (turned.empty()) return std::nullopt;
    turning = turning_of(turned);
    return Recount{.rewrite = &turning, .distrust_from = turning.scan.window.from};
  };
  // A punch that comes meanwhile may get the wrong direction. The next run follows this edit, and finds it.
  const auto install = [&](SiteWriter& locked, const SiteHead&, const std::shared_ptr<MemoryState>& fresh) {
    if (fresh) {
      locked.commit(EventEdit{turning},
                    {.fresh = fresh,
                     .recount_from = turning.scan.window.from,
                     .audit = {audit_entry("", "punches_turned", {{"events", turned.size()}})}});
    }
    return true;
  };
  if (from < kNever && plan(seen)) rebuild(writer, site, plan, install);
}

}  // namespace

void PunchJob::run() {
  const Stores& stores = writer_.stores();
  const PunchCursors::Positions cursors = stores.punch_cursors.all();
  PunchCursors::Positions checked;
  const bool sound = jobs_.try_each([&](Site& site, std::monostate) {
    const auto cursor = cursors.find(site.key());
    if (cursor == cursors.end() || !is_this_nodes_job(stores, site)) return;
    const SiteHead seen = site.state()->head;
    if (seen.position <= cursor->second || journal_lacks(stores, seen, seen.position)) return;
    turn_punches(writer_, site, seen, cursor->second);
    checked[site.key()] = seen.position;
  });
  stores.punch_cursors.advance(checked);
  if (!sound) throw StoreError("turning punches round fails for a site");
}

}  // namespace headcount
