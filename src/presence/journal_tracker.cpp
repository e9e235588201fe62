#include "presence/journal_tracker.hpp"

#include "sites/recount.hpp"

namespace headcount {

void JournalTracker::start(const SiteHead& head, std::unique_ptr<SiteState> state) {
  changes_.switch_to(std::move(state), head.clock);
  head_ = head;
}

JournalTracker::Progress JournalTracker::follow(const SiteHead& head) {
  if (!changes_.state() || head.contradicts(head_)) {
    reload(head);
    return Progress::reloaded;
  }
  if (head.position > head_.position) {
    // The events before a recount are told first, under the old rules, so that no short visit goes untold.
    if (head.rewritten != head_.rewritten ||
        (head.rules != head_.rules && stores_.journal.changes(head, head_.position).recount_from))
      reload_ = true;
    if (!reload_ && head.rules != head_.rules) {
      changes_.state()->use(head_.rulebook = head.rulebook);
      head_.rules = head.rules;
    }
    apply_tail(head);
    if (head_.position < head.position) return Progress::partial;
  }
  const bool stale =
      changes_.state()->sensors_stale_from() && Steady::now() > sensors_recounted_ + std::chrono::seconds{1};
  if (!reload_ && !stale) return Progress::reached;
  reload(head);
  sensors_recounted_ = Steady::now();
  return Progress::reloaded;
}

void JournalTracker::apply_tail(const SiteHead& head) {
  constexpr std::int64_t kEventsAStep = 50'000;
  SiteHead until = head;
  if (const std::int64_t behind = head.events - head_.events; behind > kEventsAStep)
    until.position =
        head_.position + std::max<Position>(1, (head.position - head_.position) * kEventsAStep / behind);
  const Backlog backlog = backlog_of(stores_.journal, head);
  std::vector<Event> events;
  stores_.journal.read_tail(until, head_.position, [&](Position, std::span<const Event> record) {
    events.insert(events.end(), record.begin(), record.end());
  });
  try {
    changes_.apply(events, head.clock, backlog);
  } catch (const std::runtime_error&) {
    // A sensor's reading must not be applied twice.
    head_.position = until.position;
    reload_ = true;
    throw;
  }
  head_.position = until.position;
  head_.events += std::ssize(events);
  if (until.position == head.position) {
    changes_.advance_to(head.clock);
    head_.events = head.events;
  }
  head_.checksum = head.checksum;
  head_.clock = changes_.state()->clock();
}

void JournalTracker::reload(const SiteHead& head) {
  reload_ = true;
  const std::shared_ptr<MemoryState> live = load_live(stores_, head);
  if (live->position() != head.position) throw Conflict("another node has written to the site meanwhile");
  const bool first = !changes_.state();
  changes_.switch_to(std::move(*live).release(), first ? std::nullopt : std::optional(head.clock));
  head_ = head;
  reload_ = false;
}

}  // namespace headcount
