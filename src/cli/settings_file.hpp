#pragma once

#include <string>

#include "counting/settings.hpp"
#include "formats/json.hpp"

namespace headcount {

/// A file of TOML, or of JSON if its name says so. A refusal names the file.
Result<json::value> read_settings_document(const std::string& path);

struct SettingsFile {
  SiteSettings settings;
  std::string timezone_note;  ///< A sentence: which it is, and why.
};

/// From --settings and --timezone, either of which may be empty.
Result<SettingsFile> read_settings_file(const std::string& path, const std::string& timezone);

}  // namespace headcount
