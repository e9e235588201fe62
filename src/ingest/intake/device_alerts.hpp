#pragma once

// The alerts that a message itself raises or resolves. Each function may throw StoreError.

#include <string>

#include "sites/stores.hpp"

namespace headcount {

/// Whether a rejection with this code shows that a source's messages are in a form that is not understood,
/// and not only that one value was wrong.
bool means_unknown_payload(std::string_view code);

/// Raises the alert `unknown_payload` for the source, or keeps it open for another day.
void alert_unknown_payload(const Stores& stores, const SiteHead& site, const std::string& source);

/// Resolves the site's alerts `unknown_payload` whose sources have no such message listed any more.
void review_unknown_payloads(const Stores& stores, SiteKey site);

/// Raises or resolves the alert `device_offline`.
void report_availability(const Stores& stores, const SiteHead& site, const std::string& device_id,
                         bool online);

}  // namespace headcount
