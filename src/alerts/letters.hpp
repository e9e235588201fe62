#pragma once

// What each kind of webhook is sent, and what it answers. No I/O.

#include <vector>

#include "alerts/webhook.hpp"
#include "counting/calendar.hpp"

namespace headcount::alerts {

/// A POST of JSON.
struct Letter {
  std::string url;
  std::vector<std::string> headers;
  std::string body;
};

Letter letter_of(const Webhook& webhook, const Notice& notice, const TimeZone& zone, Instant now);

/// Some services refuse with status 200. Empty if this is no refusal.
std::string refusal_in(const Webhook& webhook, std::string_view body);

}  // namespace headcount::alerts
