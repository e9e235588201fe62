#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "counting/calendar.hpp"
#include "formats/files/calendar_blocks.hpp"

namespace headcount::files {

/// The time zones that a calendar's TZIDs name. The blocks must outlive this object.
class CalendarZones {
 public:
  using Converter = std::function<Instant(LocalTime)>;

  explicit CalendarZones(std::span<const CalendarBlock> definitions) : definitions_(definitions) {}

  /// Looks for an IANA name, then for a Windows name, and then for the calendar's own definition. Returns an
  /// empty function if there is none of them. The function may outlive this object.
  const Converter& find(const std::string& id);

 private:
  Converter look_up(const std::string& id);

  std::span<const CalendarBlock> definitions_;
  std::map<std::string, Converter> found_;
};

}  // namespace headcount::files
