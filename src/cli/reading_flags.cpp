#include "cli/reading_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "files/tables.hpp"
#include "formats/ids.hpp"

namespace headcount {

Instant machine_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

Result<files::Log> read_files(const ReadingFlags& flags, const SiteSettings& settings) {
  return files::read_log(flags.paths, files::load_file, flags.options, settings, machine_time());
}

void print_rejected(files::Log& log) {
  // A visit is two events, and both may be refused.
  std::ranges::stable_sort(log.rejected, {}, &files::Rejection::place);
  const auto same_row = [](const auto& one, const auto& other) {
    return one.place == other.place && one.message == other.message;
  };
  log.rejected.erase(std::unique(log.rejected.begin(), log.rejected.end(), same_row), log.rejected.end());
  for (const auto& [place, message] : log.rejected) {
    fmt::print(stderr, "{}: line {}: {}\n", log.sources[place.source], place.line, printable(message));
  }
}

void print_notes(const files::Log& log) {
  for (const std::string& note : log.notes) fmt::print(stderr, "{}\n", note);
}

std::string counted(std::size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

}  // namespace headcount
