#include "formats/files/placeholders.hpp"

#include <absl/strings/match.h>

#include <algorithm>
#include <array>

#include "formats/files/words.hpp"

namespace headcount::files {
namespace {

bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}

bool is_zero_date(std::string_view cell) {
  constexpr std::array<std::string_view, 6> kDays{"0000-00-00", "0000/00/00", "00/00/0000",
                                                  "00.00.0000", "0001-01-01", "1970-01-01"};
  constexpr std::size_t kDayBytes = 10;
  return std::ranges::count(kDays, cell.substr(0, kDayBytes)) > 0 &&
         has_only(cell.substr(kDayBytes), "0:.+ TZ");
}

}  // namespace

bool is_placeholder(std::string_view cell) {
  if (cell.starts_with('\'')) cell.remove_prefix(1);
  if (cell.empty()) return true;
  if (is_digit(cell.front()))
    return (cell.starts_with("00") || cell.starts_with("1970")) && is_zero_date(cell);
  switch (cell.front()) {
    case 'n':
    case 'N':
    case 'u':
    case 'U':
    case '(':
    case '<':
    case '#':
    case '\\':
      break;
    default:
      return has_only(cell, "-_?/: ") || cell == "—" || cell == "–" || cell == "——" || cell == "无" ||
             cell == "未知";
  }
  // "Na" and "Nan" are names.
  constexpr std::array<std::string_view, 8> kExact{"\\N", "NA", "na", "NaN", "nan", "NaT", "nil", "None"};
  constexpr std::array<const char*, 9> kAnyCase{"null", "(null)", "<null>",    "n/a",    "#n/a",
                                                "n.a.", "<na>",   "undefined", "unknown"};
  return std::ranges::count(kExact, cell) > 0 || std::ranges::any_of(kAnyCase, [&](const char* word) {
           return absl::EqualsIgnoreCase({cell.data(), cell.size()}, word);
         });
}

bool is_error_cell(std::string_view cell) {
  return cell.starts_with('#') &&
         is_among(cell,
                  "#REF! #VALUE! #DIV/0! #NAME? #NUM! #NULL! #SPILL! #CALC! #ERROR! #¡REF! #¡VALOR! #VALOR! "
                  "#BEZUG! #WERT! #VALEUR!");
}

std::string_view value_in(std::string_view cell, Field field) {
  using enum Field;
  if (cell.empty()) return cell;
  switch (field) {
    case person_id:
    case card_id:
      break;
    case zone_id:
    case device_id:
    case direction:
    case session_id:
    case event_id:
    case expires_at:
    case ttl:
    case start:
    case end:
    case duration:
    case from:
    case until:
      return is_placeholder(cell) ? std::string_view{} : cell;
    default:
      return cell;
  }
  if (is_placeholder(cell)) return {};
  if (cell.starts_with('\'')) cell = trimmed(cell.substr(1));
  if (cell.ends_with(".0") && std::all_of(cell.begin(), cell.end() - 2, is_digit)) cell.remove_suffix(2);
  return field == card_id && cell.starts_with('0') && has_only(cell, "0") ? std::string_view{} : cell;
}

}  // namespace headcount::files
