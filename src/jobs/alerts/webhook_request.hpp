#pragma once

// What each kind of webhook is sent, and what it answers. No I/O.

#include <vector>

#include "counting/calendar.hpp"
#include "jobs/alerts/webhook.hpp"

namespace headcount::alerts {

/// A POST of JSON.
struct WebhookRequest {
  std::string url;
  std::vector<std::string> headers;
  std::string body;
};

WebhookRequest request_for(const Webhook& webhook, const Notice& notice, const Rulebook& rulebook,
                           Instant now);

/// Returns the error in a response body, or an empty string. Some services refuse with status 200.
std::string refusal_in(const Webhook& webhook, std::string_view body);

}  // namespace headcount::alerts
