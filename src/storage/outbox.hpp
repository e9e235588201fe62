#pragma once

#include "storage/absences.hpp"
#include "storage/alerts.hpp"

namespace headcount {

/// A queued notification to one webhook that an alert or an absence was raised, or is over.
struct Notice {
  std::int64_t id = 0;
  bool resolution = false;
  std::int64_t tries = 0;  ///< Includes the try that is beginning.
  std::string site_id;
  /// For an absence, this has only the kind, and the notice's time as `raised` and `resolved`.
  Alert alert;
  std::optional<Absence> absence;
};

/// Each webhook's queue of notices. Alerts and AbsenceStore add a notice in the transaction that makes their
/// change. Safe to use from any thread and node; every call may throw StoreError.
class Outbox {
 public:
  /// A webhook that no node has enlisted for so long is dropped, with its queue.
  static constexpr std::chrono::days kWebhookLasts{2};

  explicit Outbox(sql::Database& database) : database_(database) {}

  /// Registers a webhook. Its name must be the same on every node, and must hold no secret.
  void register_webhook(const std::string& webhook, Instant now, bool wants_absences = false) const;
  /// Returns the webhook's oldest notice, if it is due; alerts go before absences. No other caller gets that
  /// or a later notice of its sort before `until`.
  std::optional<Notice> take(const std::string& webhook, Instant now, Instant until) const;
  void put_back(const Notice& notice, Instant due) const;
  void remove(const Notice& notice) const;

 private:
  sql::Database& database_;
};

}  // namespace headcount
