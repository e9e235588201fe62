#include "api/outlook_rows.hpp"

#include <cmath>

#include "formats/times.hpp"

namespace headcount {

json::object outlook_row(const Outlook::Hour& hour, const TimeZone& zone) {
  const auto tenths = [&](double Expectation::* part) {
    return hour.expectation ? json::value(std::round((*hour.expectation).*part * 10) / 10) : json::value();
  };
  return {{"from", format_time(hour.window.from, zone)},
          {"to", format_time(hour.window.to, zone)},
          {"expected", tenths(&Expectation::expected)},
          {"low", tenths(&Expectation::low)},
          {"high", tenths(&Expectation::high)}};
}

json::value turn_or_null(const Outlook& outlook, const TimeZone& zone) {
  if (!outlook.turn) return nullptr;
  return json::object{{"trend", outlook.turn->quieter ? "quieter" : "busier"},
                      {"from", format_time(outlook.turn->from, zone)}};
}

}  // namespace headcount
