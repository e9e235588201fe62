#pragma once

#include "api/call.hpp"

namespace headcount {

/// Throws a Refusal if new settings would delete something or are likely a mistake, unless the call has
/// `confirm`. `site` is null for a new site.
void question_settings(const Call& call, const SiteHead* site, const SiteSettings& settings);

}  // namespace headcount
