#pragma once

// Links to the dashboard, for phones to scan.

#include "api/call.hpp"

namespace headcount {

/// Returns the parameter `url`, or else the address that the request was sent to, with no slash at its end.
std::string dashboard_url(const Call& call);

/// {url, expires_at, qr}, where `qr` is the link's QR code as rows of 0 and 1.
json::object scannable_link(const std::string& url, Instant expires, const TimeZone& zone);

}  // namespace headcount
