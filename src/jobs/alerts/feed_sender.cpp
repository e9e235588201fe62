#include "jobs/alerts/feed_sender.hpp"

#include <absl/strings/str_replace.h>
#include "base/metrics.hpp"
#include "formats/change_json.hpp"
#include "jobs/alerts/webhook_sender.hpp"

namespace headcount::alerts {

using namespace std::chrono_literals;

void FeedSender::deliver_due(const std::stop_token& stop) {
  // The sites take turns.
  for (bool more = true; more && !stop.stop_requested();) {
    more = false;
    jobs_.run_each([&](Site& site, Progress& progress) {
      const bool wanted = webhook_.site_id.empty() || webhook_.site_id == site.id();
      if (!wanted || Steady::now() < progress.next_look || stop.stop_requested()) return;
      if (!progress.delivered || feeds_.has_moved(site.key(), *progress.delivered))
        more |= deliver_next(site, progress, stop);
    });
  }
}

bool FeedSender::deliver_next(Site& site, Progress& progress, const std::stop_token& stop) {
  constexpr std::size_t kBatch = 500;
  constexpr auto kLongestTurn = 15s;
  std::optional<FeedDelivery> delivery =
      stores_.feeds.take_delivery(name_, site.key(), stores_.now(), stores_.now() + kLongestTurn);
  progress = {.next_look = delivery ? Steady::now() : Steady::now() + 500ms};
  if (!delivery) return false;
  const auto put_back = [&](Duration pause) {
    stores_.feeds.put_delivery(name_, site.key(), *delivery, stores_.now() + pause);
  };

  FeedQuery query{
      .limit = delivery->batch > 0 ? static_cast<std::size_t>(delivery->batch) : kBatch,
      .keeps = [&](const PresenceChange& change) { return webhook_.wants_change(change.name()); }};
  if (const Result<FeedCursor> cursor = FeedCursor::parse(delivery->delivered)) query.after = *cursor;
  const std::optional<Result<FeedPage>> read = feeds_.read_now(site, query);
  if (!read || !*read) {
    if (read) *delivery = {};
    put_back(250ms);
    return false;
  }
  const FeedPage& page = **read;
  // Even a reset with no changes is sent, so that the receiver empties its lists.
  if (!page.entries.empty() || !query.after) {
    const TimeZone zone = site.state()->head.rulebook->timezone();
    json::array changes;
    for (const FeedPage::Entry& entry : page.entries) changes.emplace_back(to_json(entry.change, zone));
    const std::string cursor = (page.entries.empty() ? page.cursor : page.entries.back().cursor).text();
    const json::object data{
        {"site_id", site.id()}, {"reset", !query.after}, {"changes", std::move(changes)}, {"cursor", cursor}};
    const Instant now = stores_.now();
    const WebhookRequest request =
        signed_request(webhook_,
                       fmt::format("changes-{}-{}{}", site.key(), absl::StrReplaceAll(cursor, {{".", "-"}}),
                                   query.after ? "" : "-reset"),
                       {{"type", "changes"}, {"timestamp", format_time(now, zone)}, {"data", data}}, now);
    // Stored first, so that the batch is the same even if this node dies while it sends.
    delivery->batch = std::ssize(page.entries);
    put_back(kLongestTurn);
    const std::optional<Failure> failure = post(webhook_, request, stop);
    metrics::count(failure ? metrics::Delivery::failed : metrics::Delivery::delivered);
    if (failure) {
      log::warn(fmt::format("site={} changes did not reach the webhook at {}: {}", in_quotes(site.id()),
                            webhook_.host, failure->cause));
      const std::chrono::seconds doubled = 1s * (1 << std::min<std::int64_t>(delivery->tries++, 6));
      put_back(stop.stop_requested() ? 0s : std::min(std::max(doubled, failure->retry_after), 60s));
      return false;
    }
  }
  *delivery = {page.cursor.text()};
  put_back(0s);
  if (!page.more) progress.delivered = page.head;
  return page.more;
}

}  // namespace headcount::alerts
