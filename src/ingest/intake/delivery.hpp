#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counting/event.hpp"
#include "counting/rulebook.hpp"
#include "formats/profiles/profile.hpp"

namespace headcount {

inline constexpr std::size_t kLargestPayload = std::size_t{16} << 20;

/// One message from a broker or a device.
struct Delivery {
  std::string payload;
  profiles::Envelope envelope;
  /// A unique id that is the same at each redelivery, or empty. It is the trace id of the message's events,
  /// and provides an event id for events with neither an id nor a time.
  std::string identity;
  /// An MQTT retained message. Every new subscriber gets it, so a crossing in it with no identity is ignored.
  bool retained = false;

  // The next fields are set only for a delivery that is replayed from the rejected list.
  std::optional<Instant> received;
  std::vector<std::size_t> only_entries;  ///< In order; empty for all.
  std::string held_device;                ///< If the replay fails, the delivery stays held for this device.
};

/// Parses a delivery. Without a profile, the payload is one event, an array or NDJSON.
Result<profiles::Contents> contents_of(const Delivery& delivery, const profiles::Profile* profile);

/// With `by_profile`, an event with no zone is put in the zone "main".
Result<Event> event_of_entry(const profiles::Contents::Entry& entry, const Rulebook& rulebook,
                             bool by_profile);

/// Whether the entry is an area's count that is left out, because lines in the same payload count its people.
bool is_left_to_lines(const profiles::Contents::Entry& entry, const SiteSettings& settings);

/// Whether the entry's event is a pass to which neither its record nor its device's settings give a
/// direction.
bool needs_direction(const profiles::Contents::Entry& entry, const Event& event,
                     const SiteSettings& settings);

/// Whether the event is one that a retained message must not bring again.
bool is_stale_retained(const Delivery& delivery, const Event& event);

/// Gives an event what it needs to count once and at its time, however often its delivery comes.
void identify(Event& event, const Delivery& delivery, std::size_t place);

}  // namespace headcount
