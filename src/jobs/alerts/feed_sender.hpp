#pragma once

#include "jobs/alerts/webhook.hpp"
#include "jobs/site_jobs.hpp"
#include "presence/feeds.hpp"

namespace headcount::alerts {

/// Delivers the sites' feeds of changes to one webhook, in batches and in order. It never gives a batch up.
/// Any number of nodes may have a sender for the same webhook.
class FeedSender {
 public:
  /// The webhook must be registered, and the other arguments must outlive the sender.
  FeedSender(Webhook webhook, const Stores& stores, const Sites& sites, Feeds& feeds)
      : webhook_(std::move(webhook)),
        name_(webhook_.name()),
        stores_(stores),
        feeds_(feeds),
        jobs_(sites, "sending its changes to a webhook") {}

  /// Call it several times a second. Throws StoreError.
  void deliver_due(const std::stop_token& stop);

 private:
  struct Progress {
    std::optional<FeedHead> delivered;  ///< All of the feed was delivered when it was like this.
    Steady::time_point next_look;
  };

  /// Returns whether more is ready.
  bool deliver_next(Site& site, Progress& progress, const std::stop_token& stop);

  const Webhook webhook_;
  const std::string name_;
  const Stores& stores_;
  Feeds& feeds_;
  SiteJobs<Progress> jobs_;
};

}  // namespace headcount::alerts
