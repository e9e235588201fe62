#pragma once

#include <string>
#include <vector>

#include "formats/files/mapping.hpp"

namespace headcount::files {

/// One reading flag, named without its dashes. A switch has no value.
struct Flag {
  std::string name, value;

  bool operator==(const Flag&) const = default;
};

/// The reading flags.
struct LogOptions {
  MappingFlags mapping;
  bool anonymous = false;
  bool alternate = false;
  std::string date_order;
  std::string encoding = "UTF-8";
  std::string sheet;   ///< Empty for every sheet that has the needed columns.
  std::string layout;  ///< A layout's name, or "none". Empty for whichever fits.
};

/// One way to read a file that was refused.
struct Answer {
  std::string when;  ///< What must be true of the file, such as "the day comes first". Empty if it is sure.
  std::vector<Flag> flags;
};

/// The answers to what a file leaves open, the likeliest first.
using Question = std::vector<Answer>;

/// Stands for a date that only the user knows.
inline constexpr std::string_view kDateToFillIn = "date=YYYY-MM-DD";

}  // namespace headcount::files
