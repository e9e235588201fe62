#pragma once

// What each kind of webhook is sent, and what it answers. No I/O.

#include <vector>

#include "counting/calendar.hpp"
#include "formats/json.hpp"
#include "jobs/alerts/webhook.hpp"

namespace headcount::alerts {

/// A POST of JSON.
struct WebhookRequest {
  std::string url;
  std::vector<std::string> headers;
  std::string body;
};

struct Failure {
  std::string cause;       ///< Safe to print, and without the URL.
  bool permanent = false;  ///< The receiver understood the request and refused it.
  std::chrono::seconds retry_after{};
  bool too_fast = false;  ///< The receiver says that it was sent too much.
};

/// Returns a request in plain JSON, signed as Standard Webhooks says.
WebhookRequest signed_request(const Webhook& webhook, const std::string& id, const json::object& document,
                              Instant now);

/// Returns the request that tells of one notice, in any format.
WebhookRequest request_for(const Webhook& webhook, const Notice& notice, const Rulebook& rulebook,
                           Instant now);

/// Returns a notice as one line for a chat service.
std::string sentence_of(const Webhook& webhook, const Notice& notice, const Rulebook& rulebook);
WebhookRequest chat_request(const Webhook& webhook, const std::string& text, Instant now);

/// Returns the error in a response body, if it has one. Some services refuse with status 200.
std::optional<Failure> refusal_in(const Webhook& webhook, std::string_view body);

}  // namespace headcount::alerts
