#include "ingest/edits/moving.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "counting/limits.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "ingest/audit_entries.hpp"

namespace headcount {
namespace {

class Rereading {
 public:
  Rereading(SharedRulebook rulebook, const std::optional<TimeZone>& read_in)
      : rulebook_(std::move(rulebook)), read_in_(read_in) {}

  /// False, with nothing changed, if the event is at its right time.
  bool apply(Event& event) const {
    const bool told = read_in_ && (event.time_zone == 0 || event.time_zone == Event::kAssumedTimeZone);
    if (event.stamped || (event.time_zone == 0 && !told)) return false;
    Event moved = event;
    reread(moved, told ? *read_in_ : rulebook_->time_zone_numbered(event.time_zone), rulebook_->timezone());
    if (moved.timestamp == event.timestamp) return false;
    moved.time_zone = rulebook_->time_zone_number();
    event = std::move(moved);
    return true;
  }

  void add(const Event& event) {
    ++selected;
    Event moved = event;
    if (!apply(moved)) return;
    before.add(event);
    after.add(moved);
  }

  std::int64_t selected = 0;
  EventExtent before, after;

 private:
  SharedRulebook rulebook_;
  std::optional<TimeZone> read_in_;
};

}  // namespace

Result<std::int64_t> move_events(const Stores& stores, Writer& writer, Site& site,
                                 const EventSelector& selector, const std::optional<TimeZone>& read_in,
                                 const std::string& actor) {
  const SiteHead first = site.state()->head;
  Result<Selection> selection = select_events(stores.journal, first, selector);
  if (!selection) return refuse(selection.error());
  selection->scan.with_voided = false;

  SelectedEvents selected(stores.journal, *selection, Rereading(first.rulebook, read_in));
  selected.at(first);
  return writer.run(site, [&](SiteWriter& locked) -> Result<std::int64_t> {
    const SiteHead head = locked.settle();
    const Rereading& found = selected.at(head);
    const TimeZone& zone = head.rulebook->timezone();
    if (head.rulebook->settings().timezone != first.rulebook->settings().timezone)
      throw StoreError("the site's time zone was changed meanwhile; ask again");
    if (found.selected == 0) return refuse("not_found", "no event matches, so nothing was moved");
    const std::int64_t events = found.before.events();
    if (events == 0) return 0;
    const Window span = found.after.span();
    if (span.to > head.clock + kMaxLead) {
      return refuse("ahead_of_clock",
                    fmt::format("nothing was moved, since an event would be at {}, which is "
                                "still to come; check the site's time zone",
                                format_time(span.to - kMoment, zone)));
    }
    if (span.from < head.kept_from) return refuse("beyond_retention", BeyondRetention(head).what());

    Scan scan = selection->scan;
    scan.window = found.before.span();
    locked.commit_and_recount(
        EventEdit{{scan, [&](Event& event) { return selection->includes(event) && found.apply(event); }}},
        {.recount_from = std::min(span.from, scan.window.from),
         .audit = {audit_entry(actor, "events_moved", {{"events", events}})}});
    log::info(
        fmt::format("site={} moved events={} version={}", in_quotes(head.id), events, head.position + 1));
    return events;
  });
}

}  // namespace headcount
