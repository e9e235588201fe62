// The input is a site's settings, as JSON if it starts with a brace and else as TOML.

#include "checks.hpp"
#include "formats/settings_json.hpp"
#include "formats/settings_toml.hpp"
#include "targets.hpp"

namespace headcount::fuzz {

void try_settings(std::string_view input) {
  const auto read = [](const json::value& document) { return read_settings(document, "UTC"); };
  const Result<SiteSettings> settings =
      (input.starts_with('{') ? parse_json(input) : parse_toml(input)).and_then(read);
  if (!accepted(settings)) return;
  const std::string text = to_text(to_json(*settings));
  require(parse_json(text).and_then(read) == settings, "settings read back as the same", text);
  const Instant noon = std::chrono::sys_days{std::chrono::year{2026} / 3 / 29} + std::chrono::hours{12};
  require(Calendar(*settings).period_at(noon).contains(noon), "a time lies in its period", text);
  require(settings->longest_ttl() > Duration::zero(), "a stay lasts a while", text);
}

}  // namespace headcount::fuzz
