#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "api/call.hpp"

namespace headcount {

struct Route {
  /// Where a route runs. Each pool limits how many of its threads one site can take.
  enum class Runs : std::uint8_t {
    at_once,    ///< On the network thread, so the route must not wait.
    on_worker,  ///< On the request pool. It may wait briefly for the disk or the writer.
    as_query,   ///< On the history pool, within the replay budget. It stops if the caller hangs up.
    as_edit,    ///< On the edit pool, one at a time for each site. It may recount the site.
  };

  /// What must happen before the route runs. Each value includes the ones above it.
  enum class Needs : std::uint8_t {
    nothing,
    a_permit,      ///< A permit from the rate limiters.
    known_site,    ///< A site that this node does not have is looked for in the journal.
    current_site,  ///< The site, or without one every site, shows what other nodes have done.
  };

  std::string_view method;
  /// A {name} matches any one segment.
  std::string_view path;
  Callers callers;
  /// The allowed query parameters. Others are refused, so that a typo is not silently ignored. "*" allows
  /// all.
  std::vector<std::string_view> parameters;
  Runs runs;
  /// Returns nothing if it has taken Call::respond, to answer later.
  std::optional<http::Response> (*answer)(Call&);
  Needs needs = Needs::current_site;

  /// Pages of any origin may use a public route.
  bool is_public() const { return path.starts_with(kPublicPaths); }
  static constexpr std::string_view kPublicPaths = "/v1/public/";
  static constexpr std::string_view kPresencePath = "/v1/sites/{site}/presence";
  /// Whether a page of any origin may read the reply to a GET. The presence socket checks origins itself.
  static bool is_for_other_origins(std::string_view path) {
    return path.starts_with(kPublicPaths) || path.starts_with("/presence.") ||
           (path.starts_with("/v1/sites/") && path.ends_with("/presence") &&
            std::ranges::count(path, '/') == 4);
  }

  /// Returns `runs`, or as_query if the call asks a live route about the past.
  Runs runs_for(const Call& call) const {
    const bool about_the_past = method == "GET" && needs == Needs::current_site && !is_public() &&
                                (call.text("at") || call.flag("entered") || call.flag("last_seen"));
    if (about_the_past) return Runs::as_query;
    // Listing so many zones would hold up a network thread.
    constexpr std::size_t kManyZones = 10'000;
    return runs == Runs::at_once && path.ends_with("/occupancy") &&
                   call.site()->state()->live->zones() > kManyZones
               ? Runs::on_worker
               : runs;
  }
};

using Routes = std::vector<Route>;
using Answer = std::optional<http::Response>;

/// Retries `answer` a few times if an erasure, a void or retention changes the site's events meanwhile. It
/// blocks, so it must not run on a network thread.
Answer retry_on_conflict(Call& call, Answer (*answer)(Call&));

template <Answer (*kAnswer)(Call&)>
Answer despite_erasures(Call& call) {
  return retry_on_conflict(call, kAnswer);
}

/// Returns once every node has taken in a change of the keys, since the next request may go to any of them.
void spread_keys(const Call& call);

/// Returns the request's trace id, or a new one if it has none.
std::string trace_id_of(const http::Request& request);
/// Returns the response to a request that sent events.
http::Response response_of(const Receipt& receipt);
/// Takes Call::respond, and returns a callback that answers the call with `reply(receipt)` or with the
/// refusal.
std::function<void(const Result<Receipt>&)> reply_later(Call& call, const auto& reply) {
  return [respond = std::move(call.respond),
          reply = std::decay_t<decltype(reply)>(reply)](const Result<Receipt>& receipt) {
    respond(receipt ? reply(*receipt) : response_to(receipt.error()));
  };
}

Routes site_routes();
Routes ingest_routes();
Routes swipe_routes();
Routes source_routes();
Routes zkteco_routes();
Routes device_routes();
Routes import_routes();
Routes void_routes();
Routes muster_routes();
Routes dashboard_routes();
Routes occupancy_routes();
Routes history_routes();
Routes estimate_routes();
Routes public_routes();
Routes ranking_routes();
Routes status_routes();
Routes alert_routes();
Routes tracing_routes();
Routes reconcile_routes();
Routes roster_routes();
Routes attendance_routes();
Routes excuse_routes();
Routes lesson_routes();
Routes timetable_routes();
Routes mark_routes();
Routes check_in_routes();
Routes key_routes();
Routes presence_routes();
Routes heartbeat_routes();
Routes change_routes();
Routes sketch_routes();
Routes session_routes();
Routes privacy_routes();
Routes metrics_routes();
Routes openapi_routes();

const Routes& all_routes();

/// Throws a Refusal unless the call is from a listed ZKTeco reader.
const ListedDevice& listed_reader(const Call& call);

/// The route that a listed device may call with no key.
inline constexpr std::string_view kIngestPath = "/v1/sites/{site}/ingest/{profile}";

}  // namespace headcount
