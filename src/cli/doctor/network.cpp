// Who can reach the server, and whom it can reach.

#include <curl/curl.h>
#include <fmt/format.h>

#include "cli/doctor/checks.hpp"
#include "formats/files/words.hpp"
#include "formats/times.hpp"
#include "ingest/sources/consumer.hpp"
#include "jobs/alerts/webhook_sender.hpp"

namespace headcount::doctor {
namespace {

int port_of(const sources::Address& source) {
  switch (source.broker) {
    case sources::Address::Broker::kafka:
      return source.port(9092, 9092);
    case sources::Address::Broker::amqp:
      return source.port(5672, 5671);
    case sources::Address::Broker::mqtt:
      return source.port(1883, 8883);
    default:
      return source.scheme.ends_with("sentinel") ? source.port(26379, 26379) : source.port(6379, 6379);
  }
}

CURLcode connect_to(const std::string& host, int port) {
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl(curl_easy_init(), curl_easy_cleanup);
  curl_easy_setopt(curl.get(), CURLOPT_URL,
                   ("http://" + http::ListenAddress{host, static_cast<std::uint16_t>(port)}.text()).c_str());
  curl_easy_setopt(curl.get(), CURLOPT_CONNECT_ONLY, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_CONNECTTIMEOUT, 3L);
  curl_easy_setopt(curl.get(), CURLOPT_NOPROXY, "*");
  return curl_easy_perform(curl.get());
}

}  // namespace

void check_exposure(Report& report, const http::ListenAddress& listen, bool locked, const http::Tls* tls,
                    bool behind_proxy, Instant now) {
  const bool exposed = !http::is_loopback(listen.address);
  if (exposed && !locked)
    report.add(Severity::problem, "access",
               fmt::format("With no key, the server refuses to listen on {}.", listen.text()),
               "Make one with `headcount keys add`.");
  if (exposed && !tls && !behind_proxy) {
    report.add(Severity::warning, "access", "Keys and people's names cross the network unencrypted.",
               "Give --tls-cert and --tls-key, or put a proxy with TLS in front.");
  }
  if (!tls) return;
  const std::string end = format_time(tls->expires(), {});
  if (tls->expires() - now > std::chrono::weeks{2})
    return report.pass("the certificate is good until " + end);
  const bool over = tls->expires() < now;
  report.add(over ? Severity::problem : Severity::warning, "access",
             fmt::format("The certificate {} out at {}.", over ? "ran" : "runs", end),
             "Renew it, and send the server SIGHUP.");
}

void check_source(Report& report, const sources::Address& source) {
  std::vector<std::string> failures;
  const std::vector<std::string_view> hosts = files::split(source.hosts, ",");
  for (sources::Address one = source; const std::string_view host : hosts) {
    one.hosts = host;
    if (const CURLcode outcome = connect_to(one.host(), port_of(one)); outcome != CURLE_OK)
      failures.push_back(
          fmt::format("Source {} cannot reach {}: {}.", source.name(), host, curl_easy_strerror(outcome)));
  }
  for (const std::string& failure : failures)
    report.add(failures.size() == hosts.size() ? Severity::problem : Severity::warning, "sources", failure,
               "Check its address, the firewall, and that the broker is up.");
  if (failures.empty()) report.pass(fmt::format("the broker of source {} takes connections", source.name()));
  if (failures.size() == hosts.size()) return;
  if (const std::optional<sources::Obstacle> obstacle = sources::obstacle_to(source)) {
    report.add(obstacle->certain ? Severity::problem : Severity::warning, "sources",
               fmt::format("Source {} {} be read: {}.", source.name(),
                           obstacle->certain ? "cannot" : "may not", obstacle->cause),
               "Its messages wait in the broker meanwhile.");
  }
}

void try_webhook(Report& report, const alerts::Webhook& webhook, Instant now) {
  const Notice notice{.site_id = webhook.site_id.empty() ? std::string(kDefaultSite) : webhook.site_id,
                      .alert = {.kind = "test",
                                .message = "This is a test from headcount doctor, and nothing is wrong",
                                .raised = now,
                                .resolved = now}};
  const std::optional<alerts::Failure> failure =
      alerts::post(webhook, alerts::request_for(webhook, notice, Rulebook({}), now));
  if (!failure) return report.pass(fmt::format("the webhook at {} took a test", webhook.host));
  report.add(Severity::problem, "alerts",
             fmt::format("The webhook at {} did not take a test: {}.", webhook.host, failure->cause),
             "Check its URL, format and secret.");
}

}  // namespace headcount::doctor
