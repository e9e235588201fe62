#pragma once

#include <optional>

#include "counting/calendar.hpp"
#include "counting/event.hpp"
#include "counting/rulebook.hpp"
#include "counting/settings.hpp"
#include "formats/json.hpp"

namespace headcount {

/// An event's fields as given, each well formed on its own. An empty id was not given.
struct EventFields {
  std::string zone_id, person_id, card_id, session_id, event_id, device_id, trace_id;
  std::optional<Direction> direction;
  std::optional<Instant> timestamp, expires_at;
  std::optional<Duration> ttl;  ///< May be kForever.
  std::optional<std::vector<std::string>> present;
  std::optional<std::int64_t> in, out, in_total, out_total, count;
  std::int64_t seq = 0;
  bool local_time = false;     ///< The timestamp had no offset.
  bool doubtful_time = false;  ///< See Event::doubtful_time.
};

/// Applies the device's settings, and finds which kind of event the fields make. Without a timestamp the
/// event is `stamped`, and the caller must assign its time. The caller must also run check_times.
Result<Event> event_of(EventFields fields, const SiteSettings& settings);
/// Like event_of, but fills in a new `event` and consumes `fields`.
Result<void> make_event(Event& event, EventFields& fields, const SiteSettings& settings);

/// Reads the fields of a JSON object. Times without an offset are in `zone`.
Result<EventFields> read_event_fields(const json::value& value, const TimeZone& zone);
/// Reads one field, replacing any earlier value.
Result<void> read_event_field(EventFields& to, std::string_view key, const json::value& value,
                              const TimeZone& zone);
/// A faster read_event_field for a string value. Returns false if the value is refused.
bool read_event_text(EventFields& to, std::string_view key, std::string_view text, const TimeZone& zone);

/// Returns the event in the form that read_event_fields reads.
json::object to_json(const Event& event, const TimeZone& zone);

/// Returns the event as its sender gave it, so that a site with this rulebook reads it back as the same
/// event. The event must have a time of its own.
json::object to_json_as_sent(const Event& event, const Rulebook& rulebook);

/// Reads a duration, or a number of seconds. The word "forever" gives kForever.
Result<Duration> read_ttl(const json::value& value, std::string_view field);
Result<Direction> read_direction(const json::value& value, std::string_view field);
std::string_view name_of(Direction direction);

}  // namespace headcount
