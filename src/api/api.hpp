#pragma once

#include <memory>
#include <string>

#include "api/access/keyring.hpp"
#include "api/access/limiter.hpp"
#include "api/access/listed_devices.hpp"
#include "api/outlook_cache.hpp"
#include "api/people_pager.hpp"
#include "api/reader_clocks.hpp"
#include "api/visitors.hpp"
#include "base/thread_pool.hpp"
#include "cluster/journal_follower.hpp"
#include "http/load.hpp"
#include "http/message.hpp"
#include "ingest/writer.hpp"
#include "presence/feeds.hpp"
#include "presence/presence_hub.hpp"

namespace headcount {

class Intake;
namespace sources {
class Source;
}

/// The dependencies of the routes. Each must outlive the Api.
struct Services {
  const Stores& stores;
  Sites& sites;
  Writer& writer;
  Intake& intake;
  Keyring& keyring;
  ThreadPool& request_pool;
  PresenceHub& presence;
  Feeds& feeds;

  const http::Load& load;
  const http::Tls* tls = nullptr;
  /// The time zones for sites whose settings name none: one for the site `default`, and one for all others.
  std::string default_site_timezone = "UTC";
  std::string other_sites_timezone = "UTC";
  std::string layouts_folder;
  /// Set where other nodes may change the sites.
  JournalFollower* follower = nullptr;

  Limiter by_address, by_key, by_visitor;
  std::vector<const sources::Source*> sources;
  ListedDevices listed_devices;
  std::unique_ptr<PeoplePager> people_pager = std::make_unique<PeoplePager>();
  std::unique_ptr<OutlookCache> outlooks = std::make_unique<OutlookCache>();
  std::unique_ptr<ReaderClocks> reader_clocks = std::make_unique<ReaderClocks>();
  std::unique_ptr<Visitors> visitors = std::make_unique<Visitors>();
};

/// The routes of docs/api.md. Safe to use from any thread.
class Api final : public http::Handler {
 public:
  explicit Api(Services services);
  /// Finishes the requests that are in progress.
  ~Api() override;

  bool wants_body(http::Request request) override;
  void handle(http::Request request, http::Respond respond) override;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace headcount
