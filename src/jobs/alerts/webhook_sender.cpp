#include "jobs/alerts/webhook_sender.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "base/secrets.hpp"
#include "jobs/alerts/chat_message.hpp"

namespace headcount::alerts {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::seconds kLongestTry = 10s;
constexpr std::chrono::seconds kLongestPause = 5min;
constexpr auto kGivenUpAfter = 24h;
constexpr std::int64_t kTriesWhenRefused = 3;
constexpr std::chrono::seconds kLongestBan = 11min;
/// How long the first notice of a burst waits for the others, before a chat service is sent them.
constexpr auto kGathering = 500ms;

bool is_hopeless(const Notice& notice, const Failure& failure, Instant now) {
  const Instant happened = notice.resolution ? notice.alert.resolved.value_or(now) : notice.alert.raised;
  return now - happened > kGivenUpAfter || (failure.permanent && notice.tries >= kTriesWhenRefused);
}

std::chrono::seconds pause_after(std::int64_t tries, const Failure& failure) {
  const std::chrono::seconds doubled = 1s * (1 << std::min<std::int64_t>(tries - 1, 10));
  return std::min(std::max(doubled, failure.retry_after), kLongestPause);
}

SharedRulebook rulebook_of(const Notice& notice, const Sites& sites) {
  const std::shared_ptr<Site> site = sites.find(notice.site_id);
  return site ? site->state()->head.rulebook : std::make_shared<const Rulebook>(SiteSettings{});
}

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
  std::optional<Failure> failure = refusal_in(webhook, answer);
  if (status / 100 != 2 && !(failure && failure->too_fast)) {
    failure = {.cause = fmt::format("status {}", status),
               .permanent = status < 500 && status != 408 && status != 429,
               .too_fast = status == 429};
  }
  if (failure) failure->retry_after = std::chrono::seconds{pause};
  return failure;
}

WebhookSender::WebhookSender(Webhook webhook, const Stores& stores)
    : webhook_(std::move(webhook)),
      name_(webhook_.name()),
      stores_(stores),
      // A service's limit is for the bot, which webhooks with different filters may share.
      chat_(stores.database, name_, hash_of(webhook_.url).substr(0, 24)),
      registered_(stores.now()) {
  stores_.outbox.register_webhook(name_, registered_, webhook_.wants_absences());
}

void WebhookSender::deliver_due(const Sites& sites, const std::stop_token& stop) {
  if (const Instant now = stores_.now(); std::chrono::abs(now - registered_) > 1h) {
    stores_.outbox.register_webhook(name_, now, webhook_.wants_absences());
    registered_ = now;
  }
  if (webhook_.format != Webhook::Format::json) return deliver_to_chat(sites, stop);
  while (!stop.stop_requested() && deliver_next(sites, stop)) {
  }
}

bool WebhookSender::deliver_next(const Sites& sites, const std::stop_token& stop) {
  const Outbox& outbox = stores_.outbox;
  const std::optional<Notice> notice = outbox.take(name_, stores_.now(), stores_.now() + 2 * kLongestTry);
  if (!notice) return false;
  if (!webhook_.wants(*notice)) {
    outbox.remove(*notice);
    return true;
  }
  const std::optional<Failure> failure =
      post(webhook_, request_for(webhook_, *notice, *rulebook_of(*notice, sites), stores_.now()), stop);
  const bool abandoned = failure && is_hopeless(*notice, *failure, stores_.now());
  report(*notice, 1, failure, abandoned);
  if (!failure || abandoned) {
    outbox.remove(*notice);
    return true;
  }
  outbox.put_back(*notice, stores_.now() + pause_after(notice->tries, *failure));
  return false;
}

void WebhookSender::deliver_to_chat(const Sites& sites, const std::stop_token& stop) {
  if (gathering_until_ && Steady::now() < *gathering_until_) return;
  if (!chat_.has_due(stores_.now())) return gathering_until_.reset();
  if (!gathering_until_) {
    gathering_until_ = Steady::now() + kGathering;
    return;
  }
  if (!chat_.take_turn(stores_.now(), 2 * kLongestTry)) return;
  const Duration pause = use_turn(sites, stop);
  chat_.end_turn(stores_.now(), pause);
  // Longer than the bot's own pause, so that another webhook of the same bot gets the next turn.
  gathering_until_ = Steady::now() + pause + kGathering;
}

Duration WebhookSender::use_turn(const Sites& sites, const std::stop_token& stop) {
  const auto extract_if = [](std::vector<Notice>& notices, const auto& goes) {
    const auto rest = std::ranges::stable_partition(notices, std::not_fn(goes));
    std::vector<Notice> gone(rest.begin(), rest.end());
    notices.erase(rest.begin(), rest.end());
    return gone;
  };
  std::vector<Notice> waiting = chat_.waiting();
  chat_.remove(extract_if(waiting, [&](const Notice& notice) { return !webhook_.wants(notice); }));
  if (waiting.empty()) return {};

  const ChatLimits limits = ChatLimits::of(webhook_.format);
  auto [text, told] = join_notices(std::move(waiting), limits.text_bytes, [&](const Notice& notice) {
    return sentence_of(webhook_, notice, *rulebook_of(notice, sites));
  });
  std::optional<Failure> failure = post(webhook_, chat_request(webhook_, text, stores_.now()), stop);
  if (!failure) {
    report(told.front(), told.size(), failure, false);
    chat_.remove(told);
    return limits.gap;
  }
  std::chrono::seconds ban{};
  if (failure->too_fast) {
    ban = failure->retry_after > 0s ? std::min(failure->retry_after, kLongestBan) : limits.ban;
    failure->cause += fmt::format(", for too many messages; the next try is in {} s", ban.count());
  }
  const std::vector<Notice> abandoned =
      extract_if(told, [&](const Notice& notice) { return is_hopeless(notice, *failure, stores_.now()); });
  if (!abandoned.empty()) report(abandoned.front(), abandoned.size(), failure, true);
  chat_.remove(abandoned);
  if (!told.empty()) {
    report(told.front(), told.size(), failure, false);
    chat_.put_back(told,
                   stores_.now() + pause_after(std::ranges::max(told, {}, &Notice::tries).tries, *failure));
  }
  return std::max<Duration>(limits.gap, ban);
}

void WebhookSender::report(const Notice& first, std::size_t notices, const std::optional<Failure>& failure,
                           bool abandoned) const {
  metrics::count(!failure    ? metrics::Delivery::delivered
                 : abandoned ? metrics::Delivery::abandoned
                             : metrics::Delivery::failed);
  if (!failure) return;
  (abandoned ? log::error : log::warn)(
      fmt::format("alert={} id={}{} did not reach the webhook at {}{}: {}", first.alert.kind, first.alert.id,
                  notices > 1 ? fmt::format(", with {} more,", notices - 1) : "", webhook_.host,
                  abandoned ? ", and is given up" : "", failure->cause));
}

}  // namespace headcount::alerts
