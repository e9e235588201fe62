#include "jobs/alerts/webhook.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <curl/curl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/secrets.hpp"
#include "counting/presence_change.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/json.hpp"
#include "sites/fault.hpp"

namespace headcount::alerts {
namespace {

using Format = Webhook::Format;

/// In the order of Format.
constexpr std::array<std::string_view, 5> kFormatNames{"json", "slack", "dingtalk", "feishu", "wecom"};

Format format_of_host(const std::string& host) {
  static const std::map<std::string, Format> known{{"hooks.slack.com", Format::slack},
                                                   {"oapi.dingtalk.com", Format::dingtalk},
                                                   {"open.feishu.cn", Format::feishu},
                                                   {"open.larksuite.com", Format::feishu},
                                                   {"qyapi.weixin.qq.com", Format::wecom}};
  const auto found = known.find(absl::AsciiStrToLower(host));
  return found == known.end() ? Format::json : found->second;
}

Result<Format> read_format(std::string_view name) {
  const auto* found = std::ranges::find(kFormatNames, files::folded(name));
  if (found != kFormatNames.end()) return static_cast<Format>(found - kFormatNames.begin());
  return refuse("bad_value", fmt::format("format must be one of: {}", fmt::join(kFormatNames, ", ")));
}

/// FORMAT+ may stand in front of it.
Result<void> read_url(Webhook& webhook, std::string url) {
  const std::size_t plus = url.find('+');
  const std::string format = plus < url.find("://") ? url.substr(0, plus) : "";
  webhook.url = format.empty() ? std::move(url) : url.substr(plus + 1);
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  char* host = nullptr;
  if ((!webhook.url.starts_with("http://") && !webhook.url.starts_with("https://")) ||
      curl_url_set(parsed.get(), CURLUPART_URL, webhook.url.c_str(), 0) != CURLUE_OK ||
      curl_url_get(parsed.get(), CURLUPART_HOST, &host, 0) != CURLUE_OK) {
    return refuse("bad_value", "it needs a url that starts with https:// or http://");
  }
  webhook.host = printable(host);
  curl_free(host);
  return store(webhook.format, format.empty() ? format_of_host(webhook.host) : read_format(format));
}

Result<void> read_option(Webhook& webhook, const std::string& key, const std::string& value) {
  if (key == "url") return {};
  if (key == "format") return store(webhook.format, read_format(value));
  if (key == "site") return store(webhook.site_id, required_id(value, "site"));
  if (key == "secret") return store(webhook.secret, Result<std::string>(value));
  if (key == "ca_file") {
    if (const auto file = files::load_file(webhook.ca_file = value); !file)
      return refuse("bad_value", "ca_file: " + file.error().message);
    return {};
  }
  if (key != "kinds") return unknown_field(key, "url, format, secret, site, kinds and ca_file");
  const Result<std::vector<std::string>> kinds = files::items_of(value, "kinds");
  if (!kinds) return refuse(kinds.error());
  for (const std::string& kind : *kinds) {
    if (std::ranges::count(AlertSettings::kOptional, kind) == 0 && kind != "roster_edit_refused" &&
        kind != "changes" && std::ranges::count(PresenceChange::kNames, kind) == 0 &&
        kind != Absence::kAbsent && kind != Absence::kNotTaken && !is_about_a_fault({.kind = kind}))
      return refuse("bad_value", fmt::format("kinds: no alert is called {}", in_quotes(kind)));
    webhook.kinds.insert(kind);
  }
  return {};
}

}  // namespace

Result<Webhook> Webhook::of(const Options& options) {
  Webhook webhook;
  Result<void> read = read_url(webhook, options.contains("url") ? options.at("url") : "");
  for (const auto& [key, value] : options) {
    if (read) read = read_option(webhook, key, value);
  }
  if (!read) return refuse(read.error());
  if (webhook.format != Format::json && webhook.wants_changes())
    return refuse("bad_value", "kinds: only a webhook in plain JSON can get the feed of changes");
  if (webhook.format != Format::json) return webhook;
  // As Standard Webhooks has it.
  if (webhook.secret.starts_with("whsec_") &&
      !absl::Base64Unescape(webhook.secret.substr(6), &webhook.secret))
    return refuse("bad_value", "a secret that starts with whsec_ must go on in base 64");
  if (webhook.secret.empty())
    return refuse("bad_value", "plain JSON is signed, so it needs a secret; give --webhook-secret");
  return webhook;
}

bool Webhook::wants(const Notice& notice) const {
  return (site_id.empty() || site_id == notice.site_id) &&
         (kinds.empty() || kinds.contains(notice.alert.kind));
}

bool Webhook::wants_changes() const {
  return std::ranges::any_of(PresenceChange::kNames,
                             [&](std::string_view name) { return wants_change(name); });
}

std::string Webhook::name() const {
  return hash_of(fmt::format("{} {} {} {}", url, static_cast<int>(format), site_id, fmt::join(kinds, " ")))
      .substr(0, 24);
}

}  // namespace headcount::alerts
