#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "counting/problem.hpp"
#include "counting/shared_text.hpp"
#include "counting/time.hpp"

namespace headcount {

enum class Direction : std::uint8_t { in, out };

constexpr Direction opposite(Direction way) { return way == Direction::in ? Direction::out : Direction::in; }

/// A known person crossed.
struct Pass {
  std::string id;  ///< A person's id, or with `by_card` a card's.
  Direction direction = Direction::in;
  bool by_card = false;
  std::string session_id;
  std::optional<Instant> expires_at;  ///< Only on an `in`.

  bool operator==(const Pass&) const = default;
};

/// Exactly these people are in the zone.
struct RollCall {
  std::vector<std::string> present;  ///< Sorted, each id once.

  bool operator==(const RollCall&) const = default;
};

/// So many unknown people crossed.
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

/// The sensor count is this.
struct Count {
  std::int64_t count = 0;

  bool operator==(const Count&) const = default;
};

/// Ids are already trimmed and normalised; an empty one was not given.
struct Event {
  std::variant<Pass, RollCall, Crossings, Totals, Count> what;
  std::string zone_id;
  Instant timestamp;
  /// The server gives `timestamp`, so it tells no two events apart.
  bool stamped = false;
  std::int64_t seq = 0;
  std::string event_id;
  std::string device_id;
  SharedText trace_id;
  /// What a device with `clock = "server"` gave as the time. It only tells duplicates apart.
  std::optional<Instant> device_time;

  bool from_sensor() const {
    return !std::holds_alternative<Pass>(what) && !std::holds_alternative<RollCall>(what);
  }

  /// False for an event with neither a time nor an id of its own: it is never a duplicate.
  bool has_identity() const { return !stamped || !event_id.empty() || device_time; }

  bool operator==(const Event&) const = default;
};

/// The rules on an event's times that need its final timestamp. It may be at most `lead` ahead of `now`.
Result<void> check_times(const Event& event, Instant now, Duration lead);

/// A 128-bit hash of everything that tells events apart. Duplicates are events with equal fingerprints.
using Fingerprint = std::pair<std::uint64_t, std::uint64_t>;
Fingerprint fingerprint_of(const Event& event);

}  // namespace headcount
