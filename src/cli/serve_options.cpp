#include "cli/serve_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "files/tables.hpp"
#include "formats/ids.hpp"
#include "formats/settings_toml.hpp"
#include "profiles/path.hpp"

namespace headcount {
namespace {

constexpr std::array<ServeSetting, 7> kSettings{{
    {"listen", &ServeOptions::listen, "HOST:PORT", "Where to listen"},
    {"db", &ServeOptions::db, "DB", "A SQLite file, which is made if there is none, or postgresql://..."},
    {"redis", &ServeOptions::redis, "URL", "Keep live state there, to share it with other nodes"},
    {"rate_limit", &ServeOptions::rate_limit, "N/DURATION",
     "Requests from one address to all nodes, such as 600/1m"},
    {"timezone", &ServeOptions::timezone, "TZ", "For sites whose settings name none, such as Asia/Shanghai"},
    {"log_level", &ServeOptions::log_level, "LEVEL", "info, warn, error or off"},
    {"profiles", &ServeOptions::profiles, "DIR", "A folder of your own profiles, each NAME.toml"},
}};

/// A path in the file starts from the file's own folder.
std::string placed(std::string_view key, std::string_view value, const ServeOptions& options) {
  const bool path = key == "profiles" || key.ends_with("_file") ||
                    (key == "db" && value.find("://") == std::string_view::npos);
  return path && !value.empty() ? (std::filesystem::path(options.config).parent_path() / value).string()
                                : std::string(value);
}

/// One value is a list of one.
Result<void> read_each(const json::value& value, const std::string& path,
                       const std::function<Result<void>(const json::value&)>& read) {
  return value.is_array() ? read_items(value, path, read) : read(value);
}

Result<void> read_source(const json::value& source, ServeOptions& options) {
  auto& table = options.source_tables.emplace_back();
  if (source.is_string()) return store(table["url"], read_text(source, "sources"));
  // A key with dots, such as one of Kafka's, is a table in TOML.
  FieldReader add = [&](std::string_view key, const json::value& value,
                        const std::string& path) -> Result<void> {
    if (value.is_object()) return read_fields(value, path, add);
    table[path.substr(path.find('.') + 1)] = placed(key, profiles::text_of(value), options);
    return {};
  };
  return read_fields(source, "sources", add).and_then([&]() -> Result<void> {
    if (table.contains("url")) return {};
    return refuse("missing_field", "each of [[sources]] needs a url");
  });
}

Result<void> read_key(std::string_view key, const json::value& value, const std::string& path,
                      ServeOptions& options) {
  if (key == "sources")
    return read_each(value, path, [&](const json::value& source) { return read_source(source, options); });
  if (key == "zkteco")
    return read_each(value, path, [&](const json::value& reader) {
      return store(options.zkteco.emplace_back(), read_text(reader, path));
    });
  const auto* setting = std::ranges::find(kSettings, key, &ServeSetting::key);
  if (setting == kSettings.end()) {
    std::string known;
    for (const ServeSetting& each : kSettings) known += fmt::format("{}, ", each.key);
    return unknown_field(path, known + "zkteco and [[sources]]");
  }
  if (!value.is_string() && !value.is_int64()) return refuse("bad_value", path + " must be text");
  if (!options.given.contains(setting->key))
    options.*setting->value = placed(key, profiles::text_of(value), options);
  return {};
}

}  // namespace

std::span<const ServeSetting> serve_settings() { return kSettings; }

Result<void> read_config(ServeOptions& options) {
  if (options.config.empty()) return {};
  return files::load_file(options.config)
      .and_then(parse_toml)
      .and_then([&](const json::value& document) {
        return read_fields(document, "", [&](auto key, const auto& value, const auto& path) {
          return read_key(key, value, path, options);
        });
      })
      .map_error([&](const Problem& problem) {
        return Problem{problem.code, fmt::format("{}: {}", printable(options.config), problem.message)};
      });
}

}  // namespace headcount
