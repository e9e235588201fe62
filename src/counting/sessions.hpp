#pragma once

// The sessions that the server itself gives to passes. Their ids are stored, and say nothing about a person.
//
// A *lease* is a stay that a WebSocket or heartbeats keep up. Its `in` has no deadline, renewals are not
// stored, and the server writes the `out`. The session's id says all that is needed to end it after a crash:
//
//     socket/NODE/ZONE      NODE is the process that has the socket
//     heartbeat/TTL/ZONE    TTL is in milliseconds
//
// ZONE is a hash of the zone's id, since one session can be in only one place.

#include <optional>
#include <string>
#include <string_view>

#include "counting/event.hpp"

namespace headcount {

/// A random number for one run of a server.
using NodeId = std::int64_t;

struct Lease {
  enum class Kind : std::uint8_t { socket, heartbeat };

  Kind kind = Kind::socket;
  std::int64_t number = 0;

  static Lease of_socket(NodeId node) { return {Kind::socket, node}; }
  static Lease of_heartbeats(std::chrono::milliseconds ttl) { return {Kind::heartbeat, ttl.count()}; }
  /// Returns nothing for any other session.
  static std::optional<Lease> of_session(std::string_view session_id);

  NodeId node() const { return number; }
  std::chrono::milliseconds ttl() const { return std::chrono::milliseconds{number}; }
  std::string session_id(std::string_view zone_id) const;
  /// Returns the lease's `in` or `out`. Without a time, it gets the server's.
  Event pass(std::string zone_id, std::string person_id, Direction direction,
             std::optional<Instant> time = std::nullopt) const;

  bool operator==(const Lease&) const = default;
};

/// Whether an `out` of this session says that heartbeats stopped, and not that the person was seen to leave.
inline bool is_heartbeat_session(std::string_view session_id) {
  return session_id.starts_with("heartbeat/") && Lease::of_session(session_id);
}

/// The session of an imported visit that ends during another visit. It keeps that end from ending both.
std::string visit_session(Instant end);
inline bool is_visit_session(std::string_view session_id) {
  return session_id.starts_with("overlapped-visit/");
}

/// The session of an imported visit with no end, which was known to go on at `seen`. Each later export of
/// that visit has another, so the latest deadline holds in any order of upload.
std::string open_visit_session(Instant seen);
inline bool is_open_visit_session(std::string_view session_id) {
  return session_id.starts_with("open-visit/");
}

}  // namespace headcount
