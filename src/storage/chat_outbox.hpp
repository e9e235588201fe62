#pragma once

#include <span>
#include <vector>

#include "storage/outbox.hpp"

namespace headcount {

/// A chat webhook's view of the Outbox. It gives out many notices at once, and only to the sender that has
/// its bot's turn. All nodes, and all webhooks that post to the same bot, share the turns through the
/// database. For one thread; every call may throw StoreError.
class ChatOutbox {
 public:
  /// The names must be the same on every node, and must hold no secret.
  ChatOutbox(sql::Database& database, std::string webhook, std::string bot)
      : database_(database), webhook_(std::move(webhook)), bot_(std::move(bot)) {}

  /// Whether notices wait, and no failed try has put them off beyond `now`.
  bool has_due(Instant now) const;
  /// Returns false if the bot's next turn has not come. Otherwise nobody else gets a turn until `end_turn`,
  /// or for `longest`. The webhook must be registered.
  bool take_turn(Instant now, Duration longest) const;
  void end_turn(Instant now, Duration pause) const;

  /// Returns the oldest few thousand notices of alerts, and then those of absences. Their `tries` include the
  /// try that is beginning.
  std::vector<Notice> waiting() const;
  /// Records a failed try.
  void put_back(std::span<const Notice> notices, Instant due) const;
  void remove(std::span<const Notice> notices) const;

 private:
  sql::Database& database_;
  const std::string webhook_;
  const std::string bot_;
};

}  // namespace headcount
