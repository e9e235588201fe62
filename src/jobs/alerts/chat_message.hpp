#pragma once

// The chat services' limits, and which notices go into a message. No I/O and no clock.

#include <functional>
#include <span>
#include <vector>

#include "jobs/alerts/webhook.hpp"

namespace headcount::alerts {

/// What a chat service allows one bot. docs/reference/monitoring.md has the makers' figures.
struct ChatLimits {
  /// `format` must not be json.
  static ChatLimits of(Webhook::Format format);

  std::chrono::milliseconds gap;  ///< From the answer to one message until the next is sent.
  std::size_t text_bytes;         ///< The longest text of a message, with its escapes in JSON.
  std::chrono::seconds ban;  ///< How long to keep quiet once the service says that the bot sent too much.
  std::vector<std::int64_t> ban_codes;  ///< The error codes with which it says so.
};

struct ChatMessage {
  std::string text;
  std::vector<Notice> notices;  ///< Those that the text tells of, which are at least one.
};

/// Joins as many notices as fit into `text_bytes`, one to a line. Troubles that go on come before those that
/// are over, and among them the more serious kinds come first. Notices about the same thing keep their order,
/// so the last line about it is the true one. `waiting` must not be empty, and has each sort's oldest first.
ChatMessage join_notices(std::vector<Notice> waiting, std::size_t text_bytes,
                         const std::function<std::string(const Notice&)>& sentence_of);

}  // namespace headcount::alerts
