#include "jobs/alerts/webhook_request.hpp"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "base/secrets.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"
#include "formats/times.hpp"
#include "jobs/alerts/chat_message.hpp"

namespace headcount::alerts {
namespace {

template <class Unit>
std::string unix_time(Instant time) {
  return std::to_string(std::chrono::floor<Unit>(time).time_since_epoch().count());
}

std::string message_of(const Notice& notice, const Rulebook& rulebook) {
  if (!notice.absence) return notice.alert.message;
  const auto& [date, class_id, person_id] = *notice.absence;
  const auto known = rulebook.settings().classes.find(class_id);
  const bool named = known != rulebook.settings().classes.end() && !known->second.name.empty();
  const std::string lesson =
      fmt::format("{} on {}", in_quotes(named ? known->second.name : class_id), format_date(date));
  if (person_id.empty())
    return fmt::format("The register of {} is {}", lesson,
                       notice.resolution ? "no longer missing" : "not taken");
  const std::string_view name = rulebook.roster().name_of(person_id);
  return fmt::format("{} is {}absent from {}", in_quotes(name.empty() ? person_id : name),
                     notice.resolution ? "no longer counted as " : "", lesson);
}

json::object one_member(std::string_view key, std::string_view value) {
  json::object object;
  object[key] = value;
  return object;
}

WebhookRequest absence_request(const Webhook& webhook, const Notice& notice, const Absence& absence,
                               const Rulebook& rulebook, Instant now) {
  const json::object row{{"site_id", notice.site_id},
                         {"kind", absence.kind()},
                         {"class", absence.class_id},
                         {"date", format_date(absence.date)},
                         {"person_id", text_or_null(absence.person_id)},
                         {"name", text_or_null(rulebook.roster().name_of(absence.person_id))},
                         {"message", message_of(notice, rulebook)}};
  return signed_request(webhook,
                        fmt::format("attendance-{}-{}", notice.id, unix_time<Duration>(notice.alert.raised)),
                        {{"type", notice.resolution ? "attendance.retracted" : "attendance.raised"},
                         {"timestamp", format_time(notice.alert.raised, rulebook.timezone())},
                         {"data", row}},
                        now);
}

WebhookRequest alert_request(const Webhook& webhook, const Notice& notice, const TimeZone& zone,
                             Instant now) {
  const Alert& alert = notice.alert;
  // One that was over as it was raised has no second notice. Others may have ended since, which theirs will
  // say.
  const bool over = notice.resolution || alert.resolved == alert.raised;
  const json::object row{{"id", alert.id},
                         {"site_id", notice.site_id},
                         {"kind", alert.kind},
                         {"subject", text_or_null(alert.subject)},
                         {"message", alert.message},
                         {"raised_at", format_time(alert.raised, zone)},
                         {"resolved_at", time_or_null(over ? alert.resolved : std::nullopt, zone)},
                         {"acknowledged_at", time_or_null(alert.acknowledged, zone)},
                         {"acknowledged_by", text_or_null(alert.acknowledged_by)}};
  const char* type = notice.resolution ? "resolved" : "raised";
  return signed_request(webhook, fmt::format("{}-{}-{}", alert.id, unix_time<Duration>(alert.raised), type),
                        {{"type", fmt::format("alert.{}", type)},
                         {"timestamp", format_time(over ? *alert.resolved : alert.raised, zone)},
                         {"data", row}},
                        now);
}

std::string signed_for_dingtalk(const Webhook& webhook, Instant now) {
  const std::string sent = unix_time<std::chrono::milliseconds>(now);
  const std::string signature = signature_of(sent + "\n" + webhook.secret, webhook.secret);
  return fmt::format("{}{}timestamp={}&sign={}", webhook.url,
                     webhook.url.find('?') == std::string::npos ? '?' : '&', sent,
                     absl::StrReplaceAll(signature, {{"+", "%2B"}, {"/", "%2F"}, {"=", "%3D"}}));
}

}  // namespace

WebhookRequest signed_request(const Webhook& webhook, const std::string& id, const json::object& document,
                              Instant now) {
  std::string body = to_text(document);
  const std::string sent = unix_time<std::chrono::seconds>(now);
  const std::string signature = signature_of(fmt::format("{}.{}.{}", id, sent, body), webhook.secret);
  return {webhook.url,
          {"webhook-id: " + id, "webhook-timestamp: " + sent, "webhook-signature: v1," + signature},
          std::move(body)};
}

// Chat services read <...> as links and mentions, which a zone's name must not be.
std::string sentence_of(const Webhook& webhook, const Notice& notice, const Rulebook& rulebook) {
  const char* ended = notice.absence ? "Retracted" : "Resolved";
  const std::string text = fmt::format("[headcount] {} at {}: {}", notice.resolution ? ended : "Alert",
                                       in_quotes(notice.site_id), message_of(notice, rulebook));
  return webhook.format == Webhook::Format::slack
             ? absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}})
             : absl::StrReplaceAll(text, {{"<", "＜"}, {">", "＞"}});
}

WebhookRequest request_for(const Webhook& webhook, const Notice& notice, const Rulebook& rulebook,
                           Instant now) {
  if (webhook.format != Webhook::Format::json)
    return chat_request(webhook, sentence_of(webhook, notice, rulebook), now);
  return notice.absence ? absence_request(webhook, notice, *notice.absence, rulebook, now)
                        : alert_request(webhook, notice, rulebook.timezone(), now);
}

WebhookRequest chat_request(const Webhook& webhook, const std::string& text, Instant now) {
  using enum Webhook::Format;
  const bool signs = !webhook.secret.empty();
  boost::json::object body;
  if (webhook.format == slack) {
    body = {{"text", text}, {"mrkdwn", false}};
  } else if (webhook.format == feishu) {
    body = {{"msg_type", "text"}, {"content", one_member("text", text)}};
    const std::string sent = unix_time<std::chrono::seconds>(now);
    if (signs) body.insert({{"timestamp", sent}, {"sign", signature_of("", sent + "\n" + webhook.secret)}});
  } else {
    body = {{"msgtype", "text"}, {"text", one_member("content", text)}};
  }
  return {webhook.format == dingtalk && signs ? signed_for_dingtalk(webhook, now) : webhook.url,
          {},
          to_text(body)};
}

std::optional<Failure> refusal_in(const Webhook& webhook, std::string_view body) {
  if (webhook.format == Webhook::Format::json) return std::nullopt;
  const json::value reply = parse_json(body).value_or(nullptr);
  if (!reply.is_object()) return std::nullopt;
  // DingTalk's gateway turns a busy address away with this, and no error code.
  if (reply.get_object().contains("punish"))
    return Failure{.cause = "it has barred this address", .too_fast = true};
  const json::value* code =
      reply.get_object().if_contains(webhook.format == Webhook::Format::feishu ? "code" : "errcode");
  if (!code || !code->is_int64() || code->get_int64() == 0) return std::nullopt;
  // Not its message, which may repeat the URL's token.
  return Failure{
      .cause = fmt::format("its error code {}", code->get_int64()),
      .too_fast = std::ranges::count(ChatLimits::of(webhook.format).ban_codes, code->get_int64()) > 0};
}

}  // namespace headcount::alerts
