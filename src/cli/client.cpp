#include "cli/client.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "cli/serve_options.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/settings_json.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

constexpr int kMostTries = 8;
constexpr std::chrono::milliseconds kFirstWait = 250ms;
constexpr std::chrono::milliseconds kLongestWait = 60s;
constexpr long kConnectSeconds = 10;
constexpr long kReplySeconds = 300;
constexpr std::size_t kMaxReplyBytes = std::size_t{64} << 20;

struct Reply {
  CURLcode outcome = CURLE_OK;
  long status = 0;
  std::chrono::seconds retry_after{};
  std::string body;

  bool worth_another_try() const {
    if (outcome != CURLE_OK) return true;
    return status == 429 || (status >= 502 && status <= 504);
  }
};

std::size_t keep_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* body) {
  auto& text = *static_cast<std::string*>(body);
  if (text.size() + size > kMaxReplyBytes) return 0;
  text.append(bytes, size);
  return size;
}

Reply perform(CURL* curl) {
  Reply reply;
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply.body);
  reply.outcome = curl_easy_perform(curl);
  curl_off_t seconds = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply.status);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
  reply.retry_after = std::chrono::seconds{std::clamp<curl_off_t>(seconds, 0, kLongestWait / 1s)};
  return reply;
}

std::string trouble_with(const Reply& reply) {
  if (reply.outcome != CURLE_OK) return curl_easy_strerror(reply.outcome);
  const Result<json::value> problem = parse_json(reply.body);
  const json::value* detail =
      problem && problem->is_object() ? problem->get_object().if_contains("detail") : nullptr;
  if (!detail || !detail->is_string()) return fmt::format("status {}", reply.status);
  return fmt::format("{} (status {})", printable(detail->get_string()), reply.status);
}

tl::unexpected<Problem> foreign_reply() {
  return refuse("bad_reply", "the reply is not that of a headcount server; check --url");
}

}  // namespace

SiteClient::SiteClient(const ServerFlags& flags)
    : curl_(curl_easy_init(), curl_easy_cleanup),
      server_url_(flags.url),
      key_(read_secret(flags.key, "--key")),
      ca_file_(flags.ca_file) {
  // Messages show the URL, so a key that is in it comes out.
  const std::size_t host = server_url_.find("//") == std::string::npos ? 0 : server_url_.find("//") + 2;
  if (const std::size_t at = server_url_.rfind('@', server_url_.find('/', host));
      at != std::string::npos && at >= host) {
    const std::vector<std::string_view> words =
        files::split(std::string_view(server_url_).substr(host, at - host), ":");
    if (!words.empty() && flags.key.empty()) key_ = std::string(words.back());
    server_url_.erase(host, at + 1 - host);
  }
  while (server_url_.ends_with('/')) server_url_.pop_back();
  const std::unique_ptr<char, decltype(&curl_free)> escaped(
      curl_easy_escape(curl_.get(), flags.site.c_str(), 0), curl_free);
  site_url_ = fmt::format("{}/v1/sites/{}", server_url_, escaped.get());
}

Result<json::object> SiteClient::call(const char* method, std::string_view route,
                                      std::string_view content_type, std::string_view body) {
  return request(method, site_url_ + std::string(route), content_type, body);
}

Result<json::object> SiteClient::call_server(const char* method, std::string_view path) {
  return request(method, server_url_ + std::string(path), {}, {});
}

Result<json::object> SiteClient::request(const char* method, const std::string& url,
                                         std::string_view content_type, std::string_view body) {
  if (!key_) return refuse(key_.error());
  if (!std::ranges::all_of(*key_, files::is_graphic))
    return refuse("bad_value", "--key holds more than a key");
  CURL* curl = curl_.get();
  curl_easy_reset(curl);
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, kReplySeconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_bytes);
  if (!ca_file_.empty()) curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file_.c_str());
  if (!key_->empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, key_->c_str());
  }
  // A proxy's loopback is not ours.
  for (const std::string_view host : {"127.0.0.1", "localhost", "[::1]"}) {
    if (server_url_.find(host) != std::string::npos)
      curl_easy_setopt(curl, CURLOPT_NOPROXY, "127.0.0.1,localhost,::1");
  }
  const std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers(
      curl_slist_append(curl_slist_append(nullptr, "Expect:"),
                        fmt::format("Content-Type: {}", content_type).c_str()),
      curl_slist_free_all);
  if (!body.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS,
                     body.data());  // NOLINT(bugprone-suspicious-stringview-data-usage)
  }

  Reply reply = perform(curl);
  if (reply.outcome == CURLE_PEER_FAILED_VERIFICATION || reply.outcome == CURLE_SSL_CACERT_BADFILE)
    return refuse("untrusted",
                  fmt::format("cannot trust {}: {}; --ca-file names the certificate that signed its own",
                              server_url_, trouble_with(reply)));
  if (reply.status == 401) {
    return refuse("unauthorized",
                  fmt::format("{} {}", server_url_,
                              key_->empty() ? "needs a key; give --key or HEADCOUNT_KEY"
                                            : "does not know that key, or it has been revoked"));
  }
  // A server that has never answered is more likely not there than busy.
  if (reply.outcome != CURLE_OK && !reached_) {
    return refuse("unreachable",
                  fmt::format("cannot reach {}: {}; start `headcount serve`, or give its --url", server_url_,
                              trouble_with(reply)));
  }
  reached_ = true;
  for (int tries = 1; tries < kMostTries && reply.worth_another_try(); ++tries) {
    const auto wait = reply.retry_after > 0s ? reply.retry_after : kFirstWait * (1 << (tries - 1));
    fmt::print(stderr, "\r{}; trying again in {} s\n", trouble_with(reply),
               static_cast<double>(wait.count()) / 1000);
    std::this_thread::sleep_for(wait);
    reply = perform(curl);
  }
  if (reply.outcome == CURLE_OK && reply.status == 204) return json::object();
  Result<json::value> document = parse_json(reply.body);
  json::object* object = document && reply.outcome == CURLE_OK ? document->if_object() : nullptr;
  if (object && (reply.status / 100 == 2 || (reply.status == 422 && object->contains("rejected")))) {
    return std::move(*object);
  }
  if (reply.outcome == CURLE_OK && reply.status / 100 == 2) return foreign_reply();
  const char* code = reply.status == 404 ? "not_found" : reply.status == 403 ? "forbidden" : "refused";
  return refuse(reply.worth_another_try() ? "unavailable" : code,
                fmt::format("{}: {}", url, trouble_with(reply)));
}

Result<SiteSettings> SiteClient::settings() {
  return call("GET", "").and_then([](const json::object& document) -> Result<SiteSettings> {
    if (!document.contains("timezone")) return foreign_reply();
    Result<SiteSettings> settings = read_settings(document, "UTC");
    if (settings) return settings;
    return refuse("bad_reply",
                  "cannot read the site's settings, perhaps of a newer version: " + settings.error().message);
  });
}

Result<std::int64_t> number_in(const json::object& reply, std::string_view key) {
  const json::value* number = reply.if_contains(key);
  if (!number || !number->is_int64() || number->get_int64() < 0) return foreign_reply();
  return number->get_int64();
}

}  // namespace headcount
