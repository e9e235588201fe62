#include "jobs/punch_job.hpp"

#include "ingest/audit_entries.hpp"
#include "ingest/intake/punches.hpp"
#include "ingest/rebuild.hpp"

namespace headcount {

void turn_punches(Writer& writer, Site& site, std::optional<Position>& checked) {
  const SiteHead seen = site.state()->head;
  if (!checked) checked = site.opening_position();
  if (!site.has_punches() || *checked == seen.position) return;
  Journal& journal = writer.stores().journal;
  const Changes changes = journal.changes(seen, *checked);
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
  checked = seen.position;
}

}  // namespace headcount
