// The feed of changes, in pages and as server-sent events.

#include "api/routes.hpp"
#include "base/log.hpp"
#include "formats/change_json.hpp"

namespace headcount {
namespace {

constexpr std::string_view kEventStream = "text/event-stream";

/// Reads each page on the request pool, while the last one is written.
class ChangeStream final : public http::Feed {
 public:
  ChangeStream(const Services& services, std::shared_ptr<Site> site, FeedQuery query, FeedPage first)
      : services_(services), site_(std::move(site)), query_(std::move(query)) {
    const MutexLock lock(reading_->mutex);
    reading_->page = std::move(first);
  }
  ~ChangeStream() override { services_.feeds.stop_waiting(this, site_->key()); }

  // For the key and the site to be looked at.
  bool wants_turn() override { return true; }

  Next next(std::function<void()> wake) override {
    MutexLock lock(reading_->mutex);
    if (reading_->failed || site_->state()->deleted) return {.ended = true};
    if (reading_->under_way) return {};
    if (const std::optional<FeedPage> page = std::exchange(reading_->page, std::nullopt)) {
      query_.after = page->cursor;
      read_all_of_ = page->more ? std::nullopt : std::optional(page->head);
      if (!page->entries.empty()) return {text_of(*page)};
    }
    if (read_all_of_ && !services_.feeds.has_moved(site_->key(), *read_all_of_)) {
      services_.feeds.wait_for_change(this, site_->key(), *read_all_of_, std::move(wake));
      return {};
    }
    const auto read = [&feeds = services_.feeds, site = site_, query = query_, reading = reading_,
                       done = std::move(wake)] {
      std::optional<Result<FeedPage>> page;
      try {
        page = feeds.read_now(*site, query);
      } catch (const std::runtime_error& error) {
        log::warn(std::string("a stream of changes ends: ") + error.what());
      }
      MutexLock own(reading->mutex);
      reading->under_way = false;
      reading->failed = !page || !*page;
      if (!reading->failed) reading->page = **std::move(page);
      own.unlock();
      done();
    };
    // If the pool is full, the next turn tries again.
    reading_->under_way = services_.request_pool.offer({"stream " + site_->id(), 2, 10'000}, read);
    return {};
  }

 private:
  struct Reading {
    Mutex mutex;
    bool under_way ABSL_GUARDED_BY(mutex) = false;
    bool failed ABSL_GUARDED_BY(mutex) = false;
    std::optional<FeedPage> page ABSL_GUARDED_BY(mutex);
  };

  std::string text_of(const FeedPage& page) const {
    const TimeZone zone = site_->state()->head.rulebook->timezone();
    std::string text;
    for (const auto& [change, cursor] : page.entries)
      text.append("id: ")
          .append(cursor.text())
          .append("\ndata: ")
          .append(to_text(to_json(change, zone)))
          .append("\n\n");
    return text;
  }

  const Services& services_;
  const std::shared_ptr<Site> site_;
  FeedQuery query_;
  std::optional<FeedHead> read_all_of_;
  const std::shared_ptr<Reading> reading_ = std::make_shared<Reading>();
};

Answer changes(Call& call) {
  const std::shared_ptr<Site> site = call.site();
  const bool streams = call.request.header("Accept").find(kEventStream) != std::string_view::npos;
  FeedQuery query{.limit = call.text("limit") ? call.limit() : 1000};
  // A browser that resumes a stream sends its first URL again.
  const std::string_view resumed = call.request.header("Last-Event-ID");
  if (const std::string_view after = resumed.empty() ? call.text("after").value_or("") : resumed;
      !after.empty())
    query.after = need(FeedCursor::parse(after));
  query.keeps = [site, zone_id = call.id("zone_id"),
                 people = !call.credential ||
                          includes(Callers::staff, call.credential->key.role)](const PresenceChange& change) {
    return (people || change.person_id.empty()) &&
           (zone_id.empty() || site->state()->head.rulebook->settings().is_within(change.zone_id, zone_id));
  };

  FeedPage page =
      need(call.services.feeds.read(*site, query, std::chrono::seconds{10}, call.request.hung_up));
  if (streams) {
    return http::Response{
        .content_type = std::string(kEventStream),
        .headers = {{"X-Accel-Buffering", "no"}},
        .feed = guarded(
            std::make_shared<ChangeStream>(call.services, site, std::move(query), std::move(page)), call)};
  }
  const TimeZone zone = site->state()->head.rulebook->timezone();
  json::array rows;
  for (const FeedPage::Entry& entry : page.entries) rows.emplace_back(to_json(entry.change, zone));
  return http::json_response(
      {{"changes", std::move(rows)}, {"cursor", page.cursor.text()}, {"more", page.more}});
}

}  // namespace

Routes change_routes() {
  return {{"GET",
           "/v1/sites/{site}/changes",
           Callers::viewers,
           {"after", "zone_id", "limit"},
           Route::Runs::on_worker,
           changes}};
}

}  // namespace headcount
