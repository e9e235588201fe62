#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>

#include "counting/whereabouts.hpp"

namespace headcount {

/// One person's id and moves as they are held in memory. A short id and three moves fit into the record
/// itself, so a site costs few bytes a person, and an event waits for memory once rather than for each part.
class PersonRecord {
 public:
  PersonRecord() = default;
  /// With no moves.
  explicit PersonRecord(std::string_view id);
  PersonRecord(PersonRecord&& other) noexcept : room_(std::exchange(other.room_, {})) {}
  PersonRecord& operator=(PersonRecord&& other) noexcept {
    room_.swap(other.room_);
    return *this;
  }
  ~PersonRecord();

  /// Empty for a record that is nobody's. It lasts until the record changes or moves.
  std::string_view id() const { return bytes().empty() ? std::string_view{} : ByteReader(bytes()).text(); }
  explicit operator std::string_view() const { return id(); }

  Whereabouts load() const;
  void store(const Whereabouts& whereabouts);

 private:
  /// What stands in room_ for bytes that do not fit there. The record owns them.
  struct Spill {
    char* bytes;
    std::size_t size;
  };
  static constexpr char kSpilled = 127;

  bool spilled() const { return room_.back() == kSpilled; }
  Spill spill() const {
    Spill spill{};
    std::memcpy(&spill, room_.data(), sizeof spill);
    return spill;
  }
  std::string_view bytes() const {
    if (spilled()) return {spill().bytes, spill().size};
    return {room_.data(), static_cast<std::size_t>(room_.back())};
  }
  void set(std::string_view packed);

  std::array<char, 48> room_{};  ///< The last byte is the number in use, or kSpilled.
};

}  // namespace headcount
