#include "api/api.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "api/routes.hpp"
#include "base/log.hpp"
#include "base/thread_pool.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

constexpr std::size_t kLargeBody = std::size_t{1} << 20;

struct Endpoint {
  Route route;
  std::vector<std::string> segments;

  static bool is_name(const std::string& segment) { return segment.starts_with('{'); }

  bool matches(const std::vector<std::string>& path) const {
    return std::ranges::equal(
        segments, path, [](const auto& mine, const auto& theirs) { return is_name(mine) || mine == theirs; });
  }

  void check(Call& call) const {
    for (std::size_t place = 0; place < segments.size(); ++place) {
      const std::string& segment = segments[place];
      if (is_name(segment)) call.arguments.push_back(need(required_id(call.target.path[place], segment)));
    }
    if (std::ranges::count(route.parameters, "*") > 0) return;
    for (const auto& [name, value] : call.target.query) {
      // Some clients add "_" to get past caches.
      if (name == "_" || std::ranges::find(route.parameters, name) != route.parameters.end()) continue;
      throw Refusal(
          "unknown_parameter",
          fmt::format("unknown parameter {}; this route takes {}", in_quotes(name),
                      route.parameters.empty() ? "none" : fmt::to_string(fmt::join(route.parameters, ", "))));
    }
  }
};

/// Else a key that may only read could fill the queue, and have doors' events shed.
void check_body_size(const Route& route, const http::Request& request) {
  constexpr std::size_t kLongestIgnored = 4096;
  const bool takes_one =
      route.method != "GET" && route.method != "DELETE" && route.callers != Callers::invited;
  if (takes_one && route.callers != Callers::anyone) return;
  std::size_t length = 0;
  const std::string_view announced = request.header("Content-Length");
  std::from_chars(announced.begin(), announced.end(), length);
  if (length > kLongestIgnored || !request.header("Transfer-Encoding").empty())
    throw Refusal("too_large", takes_one ? "this route takes a body of at most 4 KiB, with its length"
                                         : "this route takes no body");
}

/// A call with a good key is judged by that key, wherever it comes from.
bool is_from_listed_device(const Route& route, const Call& call) {
  if (route.path != kIngestPath || call.credential) return false;
  constexpr std::size_t kSite = 2;
  constexpr std::size_t kProfile = 4;
  return call.services.listed_devices.admits(call.request.peer, call.target.path[kProfile],
                                             call.target.path[kSite]);
}

/// A call without a good key counts against its address all the same.
Answer throttle(const Call& call, bool is_public) {
  const auto ask = [&](const Limiter& limiter, const auto& client, const char* message) -> Answer {
    if (!limiter.take || (limiter.spares_loopback && http::is_loopback(call.request.peer)))
      return std::nullopt;
    const std::optional<Duration> wait = limiter.take(client());
    return wait ? Answer(too_many_requests(message, *wait)) : std::nullopt;
  };
  Answer refusal = ask(
      is_public ? call.services.by_visitor : call.services.by_address,
      [&] { return http::client_of(call.request.peer); }, "this address has sent too many requests");
  if (refusal || !call.credential) return refusal;
  return ask(
      call.services.by_key, [&] { return std::to_string(call.credential->key.id); },
      "this key has sent too many requests");
}

void answer_safely(Call& call, const auto& answer) {
  Answer response;
  try {
    response = answer(call);
  } catch (const Refusal& refusal) {
    response = refusal.problem.code == "unauthorized" ? unauthorized(call.request, refusal.problem)
                                                      : response_to(refusal.problem, refusal.more);
  } catch (const Cancelled& error) {
    response = http::problem_response(499, {"cancelled", error.what()});
  } catch (const BeyondRetention& error) {
    response = response_to({"beyond_retention", error.what()});
  } catch (const StoreError& error) {
    response = response_to({"unavailable", fmt::format("a store failed: {}", error.what())});
  } catch (const std::exception& error) {
    log::error(fmt::format("{} {} failed: {}", printable(call.request.method),
                           in_quotes(call.request.target.substr(0, call.request.target.find('?'))),
                           error.what()));
    response = http::problem_response(500, {"internal", error.what()});
  }
  if (response) call.respond(*std::move(response));
}

}  // namespace

Answer retry_on_conflict(Call& call, Answer (*answer)(Call&)) {
  constexpr int kTries = 5;
  for (int tries = 1;; ++tries) {
    try {
      return answer(call);
    } catch (const Conflict&) {
      if (tries == kTries || call.arguments.empty()) throw;
    }
    // This returns once the site shows the change.
    call.services.writer.run(*call.site(), [](SiteWriter&) {});
  }
}

struct Api::Parts {
  Services services;
  std::vector<Endpoint> endpoints;
  const bool limiters_wait = services.by_address.waits || services.by_key.waits || services.by_visitor.waits;
  ThreadPool history_pool{"history", 16};
  ThreadPool edit_pool{"edits", 8};

  /// Null if there is none.
  const Endpoint* identify(Call& call) const {
    call.target = need(http::parse_target(call.request.target));
    call.credential = credential_of(call);
    const auto found = std::ranges::find_if(endpoints, [&](const Endpoint& endpoint) {
      return endpoint.route.method == call.request.method && endpoint.matches(call.target.path);
    });
    if (found == endpoints.end() || !found->route.is_public()) check_host(call);
    if (found == endpoints.end() || !Route::is_for_other_origins(found->route.path)) check_origin(call);
    return found == endpoints.end() ? nullptr : &*found;
  }

  /// Returns the answer to a call that has no route, and throws a Refusal for one that may not use its own.
  Answer vet(const Endpoint* endpoint, Call& call) const {
    const bool listed = endpoint && is_from_listed_device(endpoint->route, call);
    if (!listed) require(call, endpoint ? endpoint->route.callers : Callers::any_key);
    if (!endpoint) return no_route(call);
    endpoint->check(call);
    if (!listed && endpoint->route.path.starts_with("/v1/sites/"))
      require(call, endpoint->route.callers, call.arguments.front());
    if (endpoint->route.callers == Callers::readers) listed_reader(call);
    check_body_size(endpoint->route, call.request);
    return std::nullopt;
  }

  http::Response no_route(const Call& call) const {
    std::vector<std::string_view> allowed;
    for (const Endpoint& endpoint : endpoints) {
      if (endpoint.matches(call.target.path)) allowed.push_back(endpoint.route.method);
    }
    if (allowed.empty())
      throw Refusal("not_found", fmt::format("there is no route {}", in_quotes(call.request.target)));
    const std::string methods = fmt::to_string(fmt::join(allowed, ", "));
    http::Response response = http::problem_response(405, {"wrong_method", "this route takes " + methods});
    response.headers.emplace_back("Allow", methods);
    return response;
  }

  Answer dispatch(Call& call) {
    const Endpoint* endpoint = identify(call);
    if (endpoint && endpoint->route.needs == Route::Needs::nothing) return run(endpoint, call);
    const auto if_permitted = [this, endpoint](Call& taken) {
      Answer refusal = throttle(taken, endpoint && endpoint->route.is_public());
      return refusal ? refusal : run(endpoint, taken);
    };
    if (!limiters_wait) return if_permitted(call);
    return hand_over(call, services.request_pool, {"rate limits", 8, 8192}, if_permitted);
  }

  /// Has `next` go on with the call on another thread. `offer` is false if it cannot take that.
  static Answer hand_over(Call& call, const auto& offer, const auto& next) {
    const auto taken = std::make_shared<Call>(std::move(call));
    if (!offer([taken, next] { answer_safely(*taken, next); }))
      taken->respond(response_to({"unavailable", "too many requests are waiting"}));
    return std::nullopt;
  }

  static Answer hand_over(Call& call, ThreadPool& pool, const ThreadPool::Group& group, const auto& next) {
    return hand_over(call, [&](auto job) { return pool.offer(group, std::move(job)); }, next);
  }

  Answer run(const Endpoint* endpoint, Call& call) {
    Answer refusal = vet(endpoint, call);
    if (!refusal && call.request.unread)
      throw Refusal("unavailable", "the keys changed meanwhile; nothing was stored");
    return refusal ? refusal : bring_site_up(endpoint->route, call);
  }

  Answer bring_site_up(const Route& route, Call& call) {
    if (!services.follower || route.needs < Route::Needs::known_site) return answer(route, call);
    const std::string site_id = call.arguments.empty() ? "" : call.arguments.front();
    if (route.needs == Route::Needs::known_site && services.sites.find(site_id)) return answer(route, call);
    return hand_over(
        call, [&](auto job) { return services.follower->when_current(site_id, std::move(job)); },
        [this, &route, epoch = services.follower->connection_epoch()](Call& taken) {
          taken.head_in_doubt = !epoch || epoch != services.follower->connection_epoch();
          return answer(route, taken);
        });
  }

  Answer answer(const Route& route, Call& call) {
    const Route::Runs runs = route.runs_for(call);
    if (runs == Route::Runs::at_once) return route.answer(call);
    const auto plainly = [&route](Call& taken) {
      return route.method == "GET" ? retry_on_conflict(taken, route.answer) : route.answer(taken);
    };
    const std::string site_id = call.arguments.empty() ? "" : call.arguments.front();
    if (runs == Route::Runs::as_query) {
      const std::string key = call.credential ? std::to_string(call.credential->key.id) : "";
      // A look at one moment does not queue behind the same key's reports.
      const ThreadPool::Group group{fmt::format("{} {} {}", key, route.runs == runs, site_id), 3};
      return hand_over(call, history_pool, group, [key, plainly](Call& taken) {
        ReplayBudget::Lease lease(*taken.services.stores.replay_budget, key, taken.request.hung_up);
        lease.throw_if_cancelled();
        taken.lease = &lease;
        return plainly(taken);
      });
    }
    // Parsing can take thirty times a body's size.
    if (call.request.body.size() > kLargeBody)
      return hand_over(call, edit_pool, {"large bodies", 2}, plainly);
    if (runs == Route::Runs::as_edit) return hand_over(call, edit_pool, {"site " + site_id, 1}, plainly);
    // Anyone can make up site ids, so all visitors share a few threads.
    if (route.is_public()) return hand_over(call, services.request_pool, {"public", 4}, plainly);
    // After a restart, all of a site's sockets connect at once.
    if (route.path == Route::kPresencePath)
      return hand_over(call, services.request_pool, {"presence", 2, 50'000}, plainly);
    return hand_over(call, services.request_pool,
                     {fmt::format("{} {} {}", route.method, route.path, site_id), 4}, plainly);
  }
};

const Routes& all_routes() {
  static const Routes all = [] {
    Routes joined;
    for (const auto routes :
         {ingest_routes, occupancy_routes, site_routes,      history_routes,  ranking_routes,
          status_routes, tracing_routes,   reconcile_routes, roster_routes,   attendance_routes,
          sketch_routes, source_routes,    zkteco_routes,    device_routes,   import_routes,
          muster_routes, session_routes,   privacy_routes,   metrics_routes,  openapi_routes,
          void_routes,   swipe_routes,     alert_routes,     estimate_routes, public_routes,
          excuse_routes, lesson_routes,    timetable_routes, mark_routes,     check_in_routes,
          key_routes,    presence_routes,  heartbeat_routes, change_routes,   dashboard_routes}) {
      std::ranges::move(routes(), std::back_inserter(joined));
    }
    return joined;
  }();
  return all;
}

Api::Api(Services services) : parts_(new Parts{std::move(services)}) {
  for (const Route& route : all_routes())
    parts_->endpoints.push_back({route, http::parse_target(route.path).value().path});
}

Api::~Api() { parts_->services.request_pool.drain(); }

bool Api::wants_body(http::Request request) {
  Call call{parts_->services, std::move(request)};
  try {
    return !parts_->vet(parts_->identify(call), call);
  } catch (const std::exception&) {
    return false;
  }
}

void Api::handle(http::Request request, http::Respond respond) {
  // Refusals too, so that a page can tell a 404 or a 429 from a server that is down.
  if (request.method == "GET" &&
      Route::is_for_other_origins(std::string_view(request.target).substr(0, request.target.find('?')))) {
    respond = [plain = std::move(respond)](http::Response&& response) {
      response.headers.emplace_back("Access-Control-Allow-Origin", "*");
      if (response.status == 429)
        response.headers.emplace_back("Access-Control-Expose-Headers", "Retry-After");
      plain(std::move(response));
    };
  }
  Call call{parts_->services, std::move(request), std::move(respond)};
  answer_safely(call, [&](Call& received) { return parts_->dispatch(received); });
}

}  // namespace headcount
