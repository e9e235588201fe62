#pragma once

#include <stop_token>

#include "base/thread.hpp"
#include "jobs/alerts/webhook_request.hpp"
#include "sites/site.hpp"
#include "sites/stores.hpp"
#include "storage/chat_outbox.hpp"

namespace headcount::alerts {

/// Makes one try, of at most ten seconds. Returns nothing if the request arrived.
std::optional<Failure> post(const Webhook& webhook, const WebhookRequest& request,
                            const std::stop_token& stop = {});

/// Delivers one webhook's notices, and retries each for up to a day. Plain JSON gets them singly and in
/// order. A chat service gets them joined, the most serious first, and no faster than it allows. Any number
/// of nodes may have a sender for the same webhook. A notice arrives twice only if its answer is lost.
class WebhookSender {
 public:
  /// Alerts are queued for the webhook from now on. `stores` must outlive the sender. Throws StoreError.
  WebhookSender(Webhook webhook, const Stores& stores);

  /// Delivers the notices that are due. Call it several times a second. Throws StoreError.
  void deliver_due(const Sites& sites, const std::stop_token& stop);

 private:
  /// Returns false if no notice is due.
  bool deliver_next(const Sites& sites, const std::stop_token& stop);
  /// Sends a message if notices are due and it is the bot's turn.
  void deliver_to_chat(const Sites& sites, const std::stop_token& stop);
  /// Sends one message for the bot's present turn, and returns how long the bot must then be left alone.
  Duration use_turn(const Sites& sites, const std::stop_token& stop);
  /// Counts and logs a try. `first` is the first of the notices that it carried.
  void report(const Notice& first, std::size_t notices, const std::optional<Failure>& failure,
              bool abandoned) const;

  const Webhook webhook_;
  const std::string name_;
  const Stores& stores_;
  const ChatOutbox chat_;
  Instant registered_;
  /// While notices wait for a chat service, the time before which this sender asks for no turn.
  std::optional<Steady::time_point> gathering_until_;
};

}  // namespace headcount::alerts
