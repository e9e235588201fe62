#pragma once

#include <optional>
#include <string>
#include <vector>

#include "history/history_reader.hpp"

namespace headcount {

/// Where a page of events starts: at `time`, after skipping `skip` matching events with that same time. A
/// list that goes newest first starts at kNever.
struct EventCursor {
  Instant time = kMinTime;
  std::size_t skip = 0;
};

/// Each id that is not empty must match.
struct EventQuery {
  Window window;
  /// Matches the person's passes, by id or by a card they held, and roll calls that list them.
  std::string person_id;
  std::string card_id;
  std::string device_id;
  std::string zone_id;  ///< Matches this zone and the zones below it.
  std::string trace_id;
  bool corrections_only = false;  ///< Voided corrections are left out.
  bool newest_first = false;
  EventCursor start;
  std::size_t limit = 100;
};

struct TracedEvent {
  Event event;
  Effect effect;  ///< Meaningless if the event is voided.
};

struct EventPage {
  std::vector<TracedEvent> events;  ///< By time, then seq, then arrival, or the exact reverse.
  std::optional<EventCursor> next;
};

/// Returns the time of the last sign of a person within a zone: a pass, a roll call, or their last heartbeat
/// before one that lapsed.
std::optional<Instant> last_sighting(HistoryReader& past, const std::string& person_id,
                                     const std::string& zone_id, Instant until);

/// Finds events in the journal, and replays their surroundings to tell what each did.
EventPage trace_events(HistoryReader& past, const EventQuery& query);

}  // namespace headcount
