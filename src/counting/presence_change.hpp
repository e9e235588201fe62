#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>

#include "counting/bytes.hpp"

namespace headcount {

/// One entry of a site's feed of changes.
struct PresenceChange {
  /// The numbers are stored.
  enum class Kind : std::uint8_t { joined, left, expired, occupied, vacated };
  static constexpr std::array<std::string_view, 5> kNames{"joined", "left", "expired", "occupied", "vacated"};

  Kind kind = Kind::joined;
  Instant time;
  std::string zone_id;
  std::string person_id;  ///< Empty for `occupied` and `vacated`.

  std::string_view name() const { return kNames.at(static_cast<std::size_t>(kind)); }
  /// Whether it adds to what holds, and does not take away.
  bool begins() const { return kind == Kind::joined || kind == Kind::occupied; }

  bool operator==(const PresenceChange&) const = default;
};

/// Packs a run of changes. Each has its time, zone and person as a difference from the one before.
class ChangeWriter {
 public:
  void add(const PresenceChange& change);
  std::size_t size() const { return size_; }
  /// Returns the bytes, and starts a new run.
  std::string take();

 private:
  ByteWriter out_;
  PresenceChange last_;
  std::size_t size_ = 0;
};

/// Visits the changes that a ChangeWriter packed. Throws DamagedData.
void read_changes(std::string_view bytes, const std::function<void(const PresenceChange&)>& visit);

}  // namespace headcount
