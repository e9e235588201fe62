#include "jobs/retention.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "history/attendance.hpp"
#include "history/truncation.hpp"
#include "ingest/audit_entries.hpp"
#include "ingest/edits/amendments.hpp"
#include "ingest/rebuild.hpp"

namespace headcount {
namespace {

/// It goes by the time that has held, so a jump of the clock deletes nothing.
Instant trusted_limit(const Stores& stores, const SiteHead& head) {
  return head.rulebook->retention_limit(std::min(head.clock, stores.clock.trusted_now()));
}

/// False if the site has changed since history was prepared. Live state is made anew, as it may remember
/// people who left before then.
bool give_up_events(const Stores& stores, Writer& writer, Site& site, Instant before) {
  bool done = false;
  SiteHead read_at;
  Truncation truncation{before};
  {
    HistoryReader past = site.past(stores);
    read_at = past.site();
    truncation.lessons = swipes_to_keep(past, stores, before);
  }
  const auto install = [&](SiteWriter& locked, const SiteHead& head,
                           const std::shared_ptr<MemoryState>& fresh) {
    if (before <= head.kept_from || before > trusted_limit(stores, head)) return true;
    if (head.rules != read_at.rules || head.rewritten != read_at.rewritten) return true;
    if (HistoryReader(stores.journal, stores.history, head.key, [&](Position) {
          return head;
        }).opening_time(before) != before)
      return true;
    const std::string shown = format_time(before, head.rulebook->timezone());
    // No figure changes, but what is behind the head would miss events in catching up.
    locked.commit(std::move(truncation),
                  {nullptr, fresh, head.clock, {audit_entry("", "events_dropped", {{"before", shown}})}});
    log::info(fmt::format("site={} gave up its events before {} version={}", in_quotes(head.id), shown,
                          head.position + 1));
    metrics::count(metrics::Rebuild::change);
    return done = true;
  };
  rebuild(writer, site, Recount{.forgotten = before}, install);
  return done;
}

/// Takes those leavers off the roster of whom neither an event nor a lesson is left.
void forget_leavers(const Stores& stores, Writer& writer, Site& site, Instant limit, Date lessons_limit) {
  const auto change_for = [&](const SiteHead& head) {
    Instant before = limit;
    if (head.rulebook->has_timetable())
      before = std::min(before, head.rulebook->timezone().instant_of(lessons_limit));
    stores.journal.count_minutes(head, {kMinTime, limit}, [&](Minute first, std::int64_t) {
      before = std::min<Instant>(before, first);
      return false;
    });
    RosterChange change;
    for (const Member& member : head.rulebook->roster().records()) {
      if (member.left < before) change.removed.push_back(member.person_id);
    }
    return change;
  };
  if (change_for(site.state()->head).removed.empty()) return;
  if (const Result<void> changed = change_roster(writer, site, change_for); !changed)
    throw StoreError(changed.error().message);
}

}  // namespace

bool Retention::step(Writer& writer, Site& site) {
  const Stores& stores = writer.stores();
  const SiteHead head = site.head_at(stores.now());
  if (events_purged_before_ != head.kept_from) {
    if (!stores.purger.purge_truncated(head)) events_purged_before_ = head.kept_from;
    return unwiped_ = true;
  }
  const Instant limit = trusted_limit(stores, head);
  notes_purged_before_ = std::min(notes_purged_before_, limit);
  if (notes_purged_before_ < limit) {
    stores.purger.purge_notes_before(head, limit);
    notes_purged_before_ = limit;
    return unwiped_ = true;
  }
  const Date lessons_limit =
      head.rulebook->attendance_limit(std::min(head.clock, stores.clock.trusted_now()));
  // A truncation may have stored swipes since, and the last step may have unlisted excuses.
  if (const auto limits = std::tuple(head.kept_from, limit, lessons_limit); limits != lessons_purged_for_) {
    const Instant midnight = head.rulebook->timezone().instant_of(lessons_limit);
    if (lessons_limit > kMinDate && stores.lessons.purge_before(head.key, lessons_limit, midnight))
      return unwiped_ = true;
    if (limit > kMinTime) forget_leavers(stores, writer, site, limit, lessons_limit);
    lessons_purged_for_ = limits;
    return unwiped_ = true;
  }
  if (std::exchange(tried_limit_, limit) != limit) pause_ = {};
  if (head.kept_from < limit && Steady::now() >= tried_at_ + pause_) {
    const std::optional<Instant> before =
        prepare_truncation(stores.journal, stores.history, head, limit, stores.slicing);
    if (before && give_up_events(stores, writer, site, *before)) {
      pause_ = {};
      return true;
    }
    tried_at_ = Steady::now();
    pause_ =
        std::clamp<Steady::duration>(pause_ * 3 / 2, std::chrono::milliseconds{250}, std::chrono::minutes{1});
  }
  if (unwiped_) stores.purger.wipe();
  return unwiped_ = false;
}

}  // namespace headcount
