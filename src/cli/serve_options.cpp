#include "cli/serve_options.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <numeric>

#include "counting/overloaded.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/profiles/path.hpp"
#include "formats/settings_toml.hpp"

namespace headcount {
namespace {

constexpr std::array<ServeSetting, 25> kSettings{{
    {"listen", &ServeOptions::listen, "HOST:PORT", "Where to listen. Beyond loopback it takes a key"},
    {"db", &ServeOptions::db, "DB", "A SQLite file, which is made if there is none, or postgresql://..."},
    {"redis", &ServeOptions::redis, "URL", "Keep live state there, to share it with other nodes"},
    {"timezone", &ServeOptions::timezone, "TZ", "For sites whose settings name none, such as Asia/Shanghai"},
    {"demo", &ServeOptions::demo, "", "Run a simulated school in a throwaway database"},
    {"lan", &ServeOptions::lan, "", "Listen on the local network, and print a QR code that signs a phone in"},
    {"tls_cert", &ServeOptions::tls_cert, "FILE", "Serve HTTPS with this certificate chain, in PEM"},
    {"tls_key", &ServeOptions::tls_key, "FILE", "The certificate's key. SIGHUP reads both again"},
    {"source", &ServeOptions::sources, "URL", "Read events from kafka://, amqp://, mqtt:// or redis://"},
    {"publish", &ServeOptions::publish, "URL", "Publish counts to mqtt://, with Home Assistant's discovery"},
    {"profiles", &ServeOptions::profiles, "DIR", "A folder of your own profiles, each NAME.toml"},
    {"layouts", &ServeOptions::layouts, "DIR", "A folder of your own layouts, for uploaded logs"},
    {"device", &ServeOptions::devices, "PROFILE@IP[/SITE]",
     "Let this address send that profile's payloads with no key"},
    {"zkteco", &ServeOptions::zkteco, "SERIAL@IP[/SITE]", "Let this ZKTeco reader push its punches"},
    {"webhook", &ServeOptions::webhooks, "URL",
     "Send alerts there: plain JSON, Slack, DingTalk, Feishu or WeCom"},
    {"webhook_secret", &ServeOptions::webhook_secret, "SECRET", "Signs what webhooks are sent"},
    {"rate_limit", &ServeOptions::rate_limit, "N/DURATION",
     "Requests from one address, such as 600/1m, or off"},
    {"key_rate_limit", &ServeOptions::key_rate_limit, "N/DURATION", "Requests with one key, or off"},
    {"public_rate_limit", &ServeOptions::public_rate_limit, "N/DURATION",
     "Requests for public zones from one address, or off"},
    {"max_connections", &ServeOptions::max_connections, "N", "Open at once, WebSockets included"},
    {"max_queued_bytes", &ServeOptions::max_queued_bytes, "SIZE",
     "Of the requests and replies that are in hand"},
    {"request_timeout", &ServeOptions::request_timeout, "DURATION", "How long a sender may dawdle"},
    {"trusted_proxy", &ServeOptions::trusted_proxies, "IP[/BITS]",
     "Believe the X-Forwarded-For of this proxy"},
    {"log_level", &ServeOptions::log_level, "LEVEL", "info, warn, error or off"},
    {"log_format", &ServeOptions::log_format, "FORMAT", "text or json"},
}};

constexpr std::string_view kVariablePrefix = "HEADCOUNT_";

/// How many letters must be added, dropped or changed.
std::size_t distance_between(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : one) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at)
      diagonal = std::exchange(
          row[at], std::min({row[at] + 1, row[at - 1] + 1, diagonal + (letter != other[at - 1])}));
  }
  return row.back();
}

Result<void> read_variable(const ServeSetting& setting, const std::string& text, ServeOptions& options) {
  options.given.insert(setting.key);
  if (const auto* value = std::get_if<ServeSetting::Text>(&setting.value)) {
    options.** value = text;
  } else if (const auto* list = std::get_if<ServeSetting::List>(&setting.value)) {
    for (const std::string_view item : files::split(text, " \t\n")) (options.**list).emplace_back(item);
  } else if (!absl::SimpleAtob(text, &(options.*std::get<ServeSetting::Switch>(setting.value)))) {
    return refuse("bad_value", setting.variable() + " must be true or false");
  }
  return {};
}

/// A path in the file starts from the file's own folder.
std::string placed(std::string_view key, std::string_view value, const ServeOptions& options) {
  const auto from_folder = [&](std::string_view path) {
    return (std::filesystem::path(options.config).parent_path() / path).string();
  };
  const bool secret = key == "db" || key == "redis" || key == "url" || key == "source" || key == "webhook" ||
                      key == "publish" || key.ends_with("secret");
  if (secret && value.starts_with('@')) return "@" + from_folder(value.substr(1));
  const bool path = key == "profiles" || key == "layouts" || key.ends_with("_file") ||
                    key.starts_with("tls_") || (key == "db" && value.find("://") == std::string_view::npos);
  return path && !value.empty() ? from_folder(value) : std::string(value);
}

/// One value is a list of one.
Result<void> read_each(const json::value& value, const std::string& path,
                       const std::function<Result<void>(const json::value&)>& read) {
  return value.is_array() ? read_items(value, path, read) : read(value);
}

Result<void> read_table(const json::value& entry, const std::string& name, ServeOptions::Table& table,
                        const ServeOptions& options) {
  // A key with dots, such as one of Kafka's, is a table in TOML.
  FieldReader add = [&](std::string_view key, const json::value& value,
                        const std::string& path) -> Result<void> {
    if (value.is_object()) return read_fields(value, path, add);
    table[path.substr(path.find('.') + 1)] =
        placed(key, value.is_array() ? to_text(value) : profiles::text_of(value), options);
    return {};
  };
  return (entry.is_string() ? add("url", entry, "url") : read_fields(entry, name, add))
      .and_then([&]() -> Result<void> {
        if (table.contains("url")) return {};
        return refuse("missing_field", fmt::format("each of [[{}]] needs a url", name));
      });
}

Result<void> read_key(std::string_view key, const json::value& value, const std::string& path,
                      ServeOptions& options) {
  if (key == "sources" || key == "webhooks") {
    auto& tables = key == "sources" ? options.source_tables : options.webhook_tables;
    return read_each(value, path, [&](const json::value& entry) {
      return read_table(entry, path, tables.emplace_back(), options);
    });
  }
  const auto* setting = std::ranges::find(kSettings, key, &ServeSetting::key);
  if (setting == kSettings.end()) {
    std::string known;
    for (const ServeSetting& each : kSettings) known += fmt::format("{}, ", each.key);
    return unknown_field(path, known + "[[sources]] and [[webhooks]]");
  }
  const bool overruled = !options.given.insert(setting->key).second;
  const auto add = [&](ServeSetting::List list) {
    return read_each(value, path, [&](const json::value& item) {
      return read_text(item, path).map([&](std::string_view text) {
        (options.*list).push_back(placed(key, text, options));
      });
    });
  };
  const auto set = [&](ServeSetting::Text text) -> Result<void> {
    if (!value.is_string() && !value.is_int64()) return refuse("bad_value", path + " must be text");
    if (!overruled) options.*text = placed(key, profiles::text_of(value), options);
    return {};
  };
  const auto flip = [&](ServeSetting::Switch flag) {
    return read_flag(value, path).map([&](bool on) { options.*flag = overruled ? options.*flag : on; });
  };
  return std::visit(Overloaded{add, set, flip}, setting->value);
}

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

/// Refuses a HEADCOUNT_ variable that is nearly the name of a setting. Others may be another program's.
Result<void> check_variables() {
  std::vector<std::string> known{"HEADCOUNT_CONFIG", "HEADCOUNT_URL", "HEADCOUNT_SITE", "HEADCOUNT_KEY",
                                 "HEADCOUNT_CA_FILE"};
  for (const ServeSetting& setting : kSettings) known.push_back(setting.variable());
  for (char** entry = environ; *entry; ++entry) {
    const std::string_view name(*entry, std::strcspn(*entry, "="));
    if (!name.starts_with(kVariablePrefix) || std::ranges::count(known, name) > 0) continue;
    const auto distance = [&](const std::string& other) {
      return distance_between(absl::AsciiStrToUpper(std::string(name)), other);
    };
    const std::string nearest = std::ranges::min(known, {}, distance);
    for (const std::string_view ending : {"_FILE", "_URL", "_PATH"}) {
      const std::string_view stem = name.substr(0, name.size() - ending.size());
      if (name.ends_with(ending) && std::ranges::count(known, stem) > 0) {
        return refuse(
            "unknown_field",
            fmt::format("the variable {} is no setting; did you mean {}? A secret's file is given as @FILE",
                        printable(name), stem));
      }
    }
    if (distance(nearest) <= std::min<std::size_t>(3, 1 + (nearest.size() - kVariablePrefix.size()) / 5))
      return refuse("unknown_field",
                    fmt::format("the variable {} is no setting; did you mean {}?", printable(name), nearest));
  }
  return {};
}

}  // namespace

std::string ServeSetting::flag() const { return "--" + absl::StrReplaceAll(key, {{"_", "-"}}); }
std::string ServeSetting::variable() const {
  return std::string(kVariablePrefix) + absl::AsciiStrToUpper(key);
}

std::span<const ServeSetting> serve_settings() { return kSettings; }

Result<void> complete(ServeOptions& options) {
  for (const ServeSetting& setting : kSettings) {
    const char* text = std::getenv(setting.variable().c_str());
    if (!text || *text == '\0' || options.given.contains(setting.key)) continue;
    if (Result<void> read = read_variable(setting, text, options); !read) return read;
  }
  return check_variables().and_then([&] { return read_config(options); });
}

Result<std::string> read_secret(const std::string& value, std::string_view what) {
  if (!value.starts_with('@')) return value;
  const Result<std::string> text = files::load_file(value.substr(1));
  // Not the path, which may be a secret that happens to start with @.
  if (!text)
    return refuse("unreadable", fmt::format("{} starts with @, and the file that it names cannot be read: {}",
                                            what, text.error().message));
  if (files::trimmed(*text).empty())
    return refuse("bad_value", fmt::format("{} names a file that is empty", what));
  return std::string(files::trimmed(*text));
}

Result<std::string> database_of(ServeOptions options) {
  return complete(options).and_then([&] { return read_secret(options.db, "--db"); });
}

}  // namespace headcount
