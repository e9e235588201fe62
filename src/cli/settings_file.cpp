#include "cli/settings_file.hpp"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "formats/files/tables.hpp"
#include "formats/settings_json.hpp"
#include "formats/settings_toml.hpp"

namespace headcount {
namespace {

auto naming(const std::string& path) {
  return [&path](const Problem& problem) {
    return Problem{"bad_flag", fmt::format("{}: {}", path, problem.message)};
  };
}

}  // namespace

Result<json::value> read_settings_document(const std::string& path) {
  return files::load_file(path)
      .and_then([&](const std::string& text) {
        return absl::EndsWithIgnoreCase(path, ".json") ? parse_json(text) : parse_toml(text);
      })
      .map_error(naming(path));
}

Result<SettingsFile> read_settings_file(const std::string& path, const std::string& timezone) {
  const Result<json::value> document =
      path.empty() ? json::value(json::object()) : read_settings_document(path);
  Result<SiteSettings> settings = document.and_then(
      [&](const json::value& value) { return read_settings(value, "UTC").map_error(naming(path)); });
  if (!settings) return refuse(settings.error());
  std::string_view origin = document->get_object().contains("timezone")
                                ? "from the settings"
                                : "as neither --timezone nor settings name another";
  if (!timezone.empty()) {
    if (auto zone = TimeZone::named(timezone); !zone) return refuse("bad_flag", "--" + zone.error().message);
    settings->timezone = timezone;
    origin = "from --timezone";
  }
  return SettingsFile{*settings, fmt::format("Times are in {}, {}.", settings->timezone, origin)};
}

}  // namespace headcount
