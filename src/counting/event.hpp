#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "counting/problem.hpp"
#include "counting/provenance.hpp"
#include "counting/shared_text.hpp"
#include "counting/time.hpp"

namespace headcount {

enum class Direction : std::uint8_t { in, out };

constexpr Direction opposite(Direction way) { return way == Direction::in ? Direction::out : Direction::in; }

/// A known person went in or out.
struct Pass {
  std::string id;  ///< A person's id, or with `by_card` a card's.
  Direction direction = Direction::in;
  bool by_card = false;
  bool has_ttl = false;  ///< `expires_at` was given as a length of time, so it moves with the event's time.
  /// The direction was worked out from the person's earlier passes, so a late pass can change it.
  bool inferred = false;
  std::string session_id;
  std::optional<Instant>
      expires_at;  ///< Set only on an `in`. It is kNever for a stay that only an event ends.

  bool operator==(const Pass&) const = default;
};

/// Exactly these people are in the zone.
struct RollCall {
  std::vector<std::string> present;  ///< Sorted, each id once.

  bool operator==(const RollCall&) const = default;
};

/// A number of unidentified people went in or out.
struct Crossings {
  std::int64_t in = 0;
  std::int64_t out = 0;

  bool operator==(const Crossings&) const = default;
};

/// A sensor's running totals.
struct Totals {
  std::optional<std::int64_t> in;
  std::optional<std::int64_t> out;

  bool operator==(const Totals&) const = default;
};

/// Sets the zone's sensor count.
struct Count {
  std::int64_t count = 0;

  bool operator==(const Count&) const = default;
};

/// An event's ids are already trimmed and normalised. An empty id was not given.
struct Event {
  std::variant<Pass, RollCall, Crossings, Totals, Count> what;
  std::string zone_id;
  Instant timestamp;
  /// Set if the server assigns `timestamp`, which then plays no part in finding duplicates.
  bool stamped = false;
  /// The time came as a number too small for a Unix time of this century. That is bad input, unless the
  /// device's clock has fallen back. This flag is not stored.
  bool doubtful_time = false;
  /// If the sender's time had no offset, the number of the time zone that it was read in; otherwise 0. See
  /// Rulebook::time_zone_number. Parsers set 1, and the code that sends the event to a site corrects it.
  std::uint16_t time_zone = 0;
  /// The `time_zone` of an event stored without a number. Its time counts as local to the site's first time
  /// zone.
  static constexpr std::uint16_t kAssumedTimeZone = UINT16_MAX - 1;
  std::int64_t seq = 0;
  std::string event_id;
  std::string device_id;
  SharedText trace_id;
  /// The time that a device with `clock = "server"` reported. It is used only to find duplicates.
  std::optional<Instant> device_time;
  Provenance provenance;

  bool from_sensor() const {
    return !std::holds_alternative<Pass>(what) && !std::holds_alternative<RollCall>(what);
  }

  /// Returns false for an event with neither a time nor an id of its own. Such an event is never a duplicate.
  bool has_identity() const { return !stamped || !event_id.empty() || device_time; }

  bool operator==(const Event&) const = default;
};

/// An event of an upload is in the upload's trace, even if its row had a trace id of its own.
inline bool is_in_trace(const Event& event, std::string_view trace_id) {
  return event.trace_id.view() == trace_id || event.provenance.facts().upload == trace_id;
}

/// Has the server assign the event's time. The time that the event came with is kept only to find duplicates.
inline void use_server_time(Event& event) {
  if (!std::exchange(event.stamped, true)) event.device_time = event.timestamp;
  event.doubtful_time = false;
}

/// Returns the time on the sender's clock, if it gave one, but never later than the event's timestamp.
inline std::optional<Instant> own_time_of(const Event& event) {
  if (event.device_time) return std::min(*event.device_time, event.timestamp);
  return event.stamped ? std::nullopt : std::optional(event.timestamp);
}

/// Moves the event, and its deadline with it.
inline void shift(Event& event, Duration by) {
  event.timestamp += by;
  if (auto* pass = std::get_if<Pass>(&event.what); pass && pass->expires_at.value_or(kNever) < kNever)
    *pass->expires_at += by;
}

/// Gives the event another time. Its deadline moves too only if that was given as a `ttl`.
inline void set_time(Event& event, Instant time) {
  if (auto* pass = std::get_if<Pass>(&event.what); pass && pass->has_ttl && pass->expires_at)
    *pass->expires_at += time - event.timestamp;
  event.timestamp = time;
}

/// Checks the rules that need the event's final timestamp, which may be at most `lead` ahead of `now`.
Result<void> check_times(const Event& event, Instant now, Duration lead);

/// A 128-bit hash of everything that tells events apart. Duplicates are events with equal fingerprints.
using Fingerprint = std::pair<std::uint64_t, std::uint64_t>;
Fingerprint fingerprint_of(const Event& event);
/// Formats the fingerprint as 32 hexadecimal digits.
std::string text_of(Fingerprint fingerprint);

}  // namespace headcount
