#include "jobs/alerts/webhook_sender.hpp"

#include <curl/curl.h>
#include <fmt/core.h>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "base/thread.hpp"

namespace headcount::alerts {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds kLongestTry = 10s;
constexpr std::chrono::seconds kLongestPause = 5min;
constexpr auto kGivenUpAfter = 24h;
constexpr std::int64_t kTriesWhenRefused = 3;

std::size_t keep_start(char* bytes, std::size_t /*one*/, std::size_t size, void* body) {
  auto& text = *static_cast<std::string*>(body);
  if (text.size() < 4096) text.append(bytes, size);
  return size;
}

int abort_if_stopped(void* stop, curl_off_t /*down*/, curl_off_t /*got*/, curl_off_t /*up*/,
                     curl_off_t /*sent*/) {
  return static_cast<const std::stop_token*>(stop)->stop_requested() ? 1 : 0;
}

}  // namespace

std::optional<Failure> post(const Webhook& webhook, const WebhookRequest& request,
                            const std::stop_token& stop) {
  curl_slist* lines = curl_slist_append(curl_slist_append(nullptr, "Expect:"),
                                        "Content-Type: application/json; charset=utf-8");
  for (const std::string& header : request.headers) lines = curl_slist_append(lines, header.c_str());
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(lines, curl_slist_free_all);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = handle.get();
  std::string answer;
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, lines);
  curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "headcount");
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, static_cast<long>(kLongestTry.count()));
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_start);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &answer);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, abort_if_stopped);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &stop);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  if (!webhook.ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, webhook.ca_file.c_str());
  // A proxy's loopback is not ours.
  if (webhook.host == "127.0.0.1" || webhook.host == "localhost" || webhook.host == "[::1]")
    curl_easy_setopt(curl, CURLOPT_NOPROXY, "*");
  if (const CURLcode outcome = curl_easy_perform(curl); outcome != CURLE_OK)
    return Failure{curl_easy_strerror(outcome)};

  long status = 0;
  curl_off_t pause = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &pause);
  if (status / 100 != 2)
    return Failure{fmt::format("status {}", status), status < 500 && status != 408 && status != 429,
                   std::chrono::seconds{pause}};
  const std::string refusal = refusal_in(webhook, answer);
  return refusal.empty() ? std::nullopt : std::optional(Failure{refusal});
}

WebhookSender::WebhookSender(Webhook webhook, const Outbox& outbox, std::function<Instant()> now)
    : webhook_(std::move(webhook)),
      name_(webhook_.name()),
      outbox_(outbox),
      now_(std::move(now)),
      registered_(now_()) {
  outbox_.register_webhook(name_, registered_, webhook_.wants_absences());
}

void WebhookSender::deliver_due(const Sites& sites, const std::stop_token& stop) {
  if (const Instant now = now_(); std::chrono::abs(now - registered_) > 1h) {
    outbox_.register_webhook(name_, now, webhook_.wants_absences());
    registered_ = now;
  }
  while (!stop.stop_requested() && deliver_next(sites, stop)) {
  }
}

bool WebhookSender::deliver_next(const Sites& sites, const std::stop_token& stop) {
  const std::optional<Notice> notice = outbox_.take(name_, now_(), now_() + 2 * kLongestTry);
  if (!notice) return false;
  if (!webhook_.wants(*notice)) {
    outbox_.remove(*notice);
    return true;
  }
  const std::shared_ptr<Site> site = sites.find(notice->site_id);
  const SharedRulebook rulebook =
      site ? site->state()->head.rulebook : std::make_shared<const Rulebook>(SiteSettings{});
  const std::optional<Failure> failure =
      post(webhook_, request_for(webhook_, *notice, *rulebook, now_()), stop);
  const Instant happened = notice->resolution ? *notice->alert.resolved : notice->alert.raised;
  const bool abandoned = failure && (now_() - happened > kGivenUpAfter ||
                                     (failure->permanent && notice->tries >= kTriesWhenRefused));
  metrics::count(!failure    ? metrics::Delivery::delivered
                 : abandoned ? metrics::Delivery::abandoned
                             : metrics::Delivery::failed);
  if (failure) {
    (abandoned ? log::error : log::warn)(fmt::format("alert={} id={} did not reach the webhook at {}{}: {}",
                                                     notice->alert.kind, notice->alert.id, webhook_.host,
                                                     abandoned ? ", and is given up" : "", failure->cause));
  }
  if (!failure || abandoned) {
    outbox_.remove(*notice);
    return true;
  }
  const std::chrono::seconds doubled = 1s * (1 << std::min<std::int64_t>(notice->tries - 1, 10));
  outbox_.put_back(*notice, now_() + std::min(std::max(doubled, failure->retry_after), kLongestPause));
  return false;
}

}  // namespace headcount::alerts
