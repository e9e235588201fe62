#pragma once

#include <memory>
#include <string>

#include "http/message.hpp"
#include "ingest/writer.hpp"
#include "sites/shortcuts.hpp"
#include "upkeep/lookout.hpp"

namespace headcount {

class Intake;
namespace sources {
class Source;
}

/// A ZKTeco reader, which cannot send a key and so is known by where it sends from.
struct ListedReader {
  /// From SERIAL@ADDRESS or SERIAL@ADDRESS/SITE.
  static Result<ListedReader> of(std::string_view text);

  std::string serial, address, site_id;
};

/// Takes one request from a client's address, or says how long until it can. It may wait for a server.
using Limiter = std::function<std::optional<Duration>(const std::string& address)>;

/// What the routes work with. Each outlives the Api.
struct Services {
  const Stores& stores;
  Sites& sites;
  Writer& writer;
  Intake& intake;
  /// For a site whose settings name no time zone: the site `default`, and any other.
  std::string default_site_timezone = "UTC";
  std::string other_sites_timezone = "UTC";
  /// Set where other nodes may change the sites.
  Lookout* lookout = nullptr;
  Shortcuts shortcuts;
  Limiter limiter;  ///< Optional.
  std::vector<const sources::Source*> sources;
  std::vector<ListedReader> readers;
};

/// The routes of docs/api.md. Safe to use from any thread.
class Api {
 public:
  explicit Api(Services services);
  /// Finishes the requests that it has taken.
  ~Api();

  void handle(http::Request request, http::Respond respond);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace headcount
