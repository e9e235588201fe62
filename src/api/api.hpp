#pragma once

#include <memory>
#include <string>

#include "http/message.hpp"
#include "ingest/writer.hpp"

namespace headcount {

/// What the routes work with. Each outlives the Api.
struct Services {
  const Stores& stores;
  Sites& sites;
  Writer& writer;
  /// For a site whose settings name no time zone: the site `default`, and any other.
  std::string default_site_timezone = "UTC";
  std::string other_sites_timezone = "UTC";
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
