#pragma once

// What `report` and `import` share: reading the files that they are given, and telling how that went.

#include <string>
#include <vector>

#include "counting/problem.hpp"
#include "counting/settings.hpp"
#include "formats/files/log_reader.hpp"

namespace headcount {

struct ReadingFlags {
  std::vector<std::string> paths;  ///< "-" is standard input.
  files::LogOptions options;
  std::string layouts_folder, save_layout;
  std::vector<std::string> command;  ///< All the words that were typed.
};

Instant machine_time();

/// Returns nothing if the files are refused. It has then printed the cause, and the commands that would work.
std::optional<files::Log> read_files(const ReadingFlags& flags, const SiteSettings& settings);

/// Lists the layouts, or prints the one with this name. Returns the exit status.
int run_layouts(const std::string& name, const std::string& folder);

/// Puts the rejected rows in order, each once, and prints each with its line and cause on standard error.
void print_rejected(files::Log& log);
/// Prints the log's notes on standard error.
void print_notes(const files::Log& log);

/// "1 row", "2 rows".
std::string counted(std::size_t number, std::string_view noun);

}  // namespace headcount
