#pragma once

// Each target gives one input to a parser, and aborts if what comes back breaks a promise. No parser may
// throw. A target has its seeds in seeds/NAME and its dictionary in words/NAME.dict.

#include <string_view>

namespace headcount::fuzz {

void try_durations(std::string_view input);
void try_events(std::string_view input);
void try_formulas(std::string_view input);
void try_gzip(std::string_view input);
void try_layouts(std::string_view input);
void try_mappings(std::string_view input);
void try_profiles(std::string_view input);
void try_settings(std::string_view input);
void try_tables(std::string_view input);
void try_times(std::string_view input);
void try_timetables(std::string_view input);
void try_workbooks(std::string_view input);

}  // namespace headcount::fuzz
