#pragma once

#include <optional>
#include <vector>

#include "cli/backend.hpp"
#include "cli/serve_options.hpp"
#include "formats/profiles/catalogue.hpp"
#include "ingest/sources/address.hpp"
#include "jobs/alerts/webhook.hpp"

namespace headcount {

/// With --lan, every address of the machine, unless --listen names one.
Result<http::ListenAddress> listen_address_of(const ServeOptions& options);

/// The options of `serve` that need parsing, in parsed form.
struct ServePlan {
  /// A limit that nobody set spares loopback, and each node keeps its own counts for it.
  struct Throttle {
    std::optional<RateLimit> limit;
    bool chosen = false;
  };

  /// Checks every option and reads the secrets' files, but touches no database or broker.
  static Result<ServePlan> of(const ServeOptions& options, profiles::Catalogue& profiles);

  std::string db, redis;
  http::ListenAddress listen;
  std::unique_ptr<http::Tls> tls;
  http::ServerOptions http;
  Throttle by_address{RateLimit{1'000, std::chrono::seconds{1}}};
  Throttle by_key{RateLimit{5'000, std::chrono::seconds{1}}};
  Throttle by_visitor{RateLimit{600, std::chrono::minutes{1}}};
  std::vector<sources::Address> sources, publish;
  ListedDevices listed_devices;
  std::vector<alerts::Webhook> webhooks;
};

}  // namespace headcount
