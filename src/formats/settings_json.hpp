#pragma once

#include "counting/settings.hpp"
#include "formats/json.hpp"

namespace headcount {

/// Reads and checks a site's settings. A key that is not known is refused by name. Without a `timezone`
/// the site is in `default_timezone`.
Result<SiteSettings> read_settings(const json::value& document, const std::string& default_timezone);

/// The document that reads back as the same settings, with the site's defaults spelled out.
json::object to_json(const SiteSettings& settings);

/// Applies a JSON merge patch (RFC 7396).
void merge_patch(json::value& target, const json::value& patch);

}  // namespace headcount
