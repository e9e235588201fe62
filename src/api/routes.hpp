#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "api/call.hpp"

namespace headcount {

struct Route {
  enum class Runs : std::uint8_t {
    at_once,    ///< On the network thread.
    on_worker,  ///< It may wait for the disk or the writer.
    by_moment,  ///< On a worker only when it is asked about the past, with `at`.
  };

  std::string_view method;
  /// A {name} matches any one segment.
  std::string_view path;
  /// Any other is refused, since a mistyped one would be a silent error.
  std::vector<std::string_view> parameters;
  Runs runs;
  /// Returns nothing if it has taken Call::respond, to answer later.
  std::optional<http::Response> (*answer)(Call&);
};

using Routes = std::vector<Route>;
using Answer = std::optional<http::Response>;

Routes site_routes();
Routes ingest_routes();
Routes occupancy_routes();
Routes history_routes();
Routes proof_routes();
Routes roster_routes();
Routes attendance_routes();
Routes sketch_routes();

}  // namespace headcount
