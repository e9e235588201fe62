#pragma once

// The server's log, on standard error. A line is handed to another thread, so a slow reader of the log
// costs lines and never time. Users' text goes through `printable` first.

#include <string>
#include <string_view>

namespace headcount::log {

/// `level` is "info", "warn", "error" or "off". Until this is called, nothing is logged.
void start(const std::string& level);
/// Writes out what is waiting.
void stop();

bool shows_info();

void info(std::string_view line);
void warn(std::string_view line);
void error(std::string_view line);

}  // namespace headcount::log
