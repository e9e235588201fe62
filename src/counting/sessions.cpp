#include "counting/sessions.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <charconv>

#include "counting/limits.hpp"

namespace headcount {
namespace {

constexpr std::size_t kZoneDigits = 12;

std::string_view prefix_of(Lease::Kind kind) {
  return kind == Lease::Kind::socket ? "socket/" : "heartbeat/";
}

}  // namespace

std::optional<Lease> Lease::of_session(std::string_view session_id) {
  Lease lease{session_id.starts_with('s') ? Kind::socket : Kind::heartbeat};
  if (!session_id.starts_with(prefix_of(lease.kind))) return std::nullopt;
  session_id.remove_prefix(prefix_of(lease.kind).size());
  const auto [end, error] = std::from_chars(session_id.begin(), session_id.end(), lease.number);
  const std::string_view rest(end, session_id.end());
  if (error != std::errc() || lease.number <= 0 || session_id.starts_with('0') ||
      rest.size() != 1 + kZoneDigits || rest.front() != '/' ||
      rest.find_first_not_of("0123456789abcdef", 1) != std::string_view::npos ||
      (lease.kind == Kind::heartbeat && lease.ttl() > kLongestHeartbeatTtl))
    return std::nullopt;
  return lease;
}

std::string Lease::session_id(std::string_view zone_id) const {
  return fmt::format("{}{}/{:0{}x}", prefix_of(kind), number,
                     XXH3_64bits(zone_id.data(), zone_id.size()) >> (64 - 4 * kZoneDigits), kZoneDigits);
}

Event Lease::pass(std::string zone_id, std::string person_id, Direction direction,
                  std::optional<Instant> time) const {
  return {.what = Pass{.id = std::move(person_id),
                       .direction = direction,
                       .session_id = session_id(zone_id),
                       .expires_at = direction == Direction::in ? std::optional(kNever) : std::nullopt},
          .zone_id = std::move(zone_id),
          .timestamp = time.value_or(Instant{}),
          .stamped = !time};
}

std::string open_visit_session(Instant seen) {
  return fmt::format("open-visit/{}", seen.time_since_epoch().count());
}

std::string visit_session(Instant end) {
  return fmt::format("overlapped-visit/{}", end.time_since_epoch().count());
}

}  // namespace headcount
