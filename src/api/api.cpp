#include "api/api.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/routes.hpp"
#include "api/workers.hpp"
#include "formats/ids.hpp"
#include "log/log.hpp"

namespace headcount {
namespace {

constexpr std::size_t kWorkers = 8;
constexpr std::size_t kMostWaiting = 512;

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

/// A browser lets any page post to this server and open its WebSockets, but says which page is asking.
void check_origin(const http::Request& request) {
  const std::string_view origin = request.header("Origin");
  const std::size_t scheme_end = origin.find("://");
  if (origin.empty() ||
      (scheme_end != std::string_view::npos && origin.substr(scheme_end + 3) == request.header("Host")))
    return;
  throw Refusal("foreign_origin", fmt::format("a page from {} may not use this server", in_quotes(origin)));
}

void answer_safely(Call& call, const auto& answer) {
  Answer response;
  try {
    response = answer(call);
  } catch (const Refusal& refusal) {
    response = response_to(refusal.problem);
  } catch (const StoreError& error) {
    response = response_to({"unavailable", fmt::format("a store failed: {}", error.what())});
  } catch (const std::exception& error) {
    log::error(fmt::format("{} {} failed: {}", printable(call.request.method), in_quotes(call.request.target),
                           error.what()));
    response = http::problem_response(500, {"internal", error.what()});
  }
  if (response) call.respond(*std::move(response));
}

}  // namespace

struct Api::Parts {
  Services services;
  std::vector<Endpoint> endpoints;
  Workers workers{kWorkers, kMostWaiting};
  /// They wait for the rate limiter.
  Workers doorkeepers{services.limiter ? kWorkers : 0, 16 * kMostWaiting};

  Answer dispatch(Call& call) {
    check_origin(call.request);
    call.target = need(http::parse_target(call.request.target));
    std::vector<std::string_view> allowed;
    for (const Endpoint& endpoint : endpoints) {
      if (!endpoint.matches(call.target.path)) continue;
      if (endpoint.route.method == call.request.method) return run(endpoint, call);
      allowed.push_back(endpoint.route.method);
    }
    if (allowed.empty())
      throw Refusal("not_found", fmt::format("there is no route {}", in_quotes(call.request.target)));
    const std::string methods = fmt::to_string(fmt::join(allowed, ", "));
    http::Response response = http::problem_response(405, {"wrong_method", "this route takes " + methods});
    response.headers.emplace_back("Allow", methods);
    return response;
  }

  /// Has `next` go on with the call on another thread. `offer` is false if it cannot take that.
  static Answer hand_over(Call& call, const auto& offer, auto next) {
    const auto taken = std::make_shared<Call>(std::move(call));
    if (!offer([taken, next] { answer_safely(*taken, next); }))
      taken->respond(response_to({"unavailable", "too many requests are waiting"}));
    return std::nullopt;
  }

  Answer run(const Endpoint& endpoint, Call& call) {
    endpoint.check(call);
    const Route& route = endpoint.route;
    if (!services.limiter || route.needs < Route::Needs::a_permit) return bring_site_up(route, call);
    return hand_over(
        call, [&](auto job) { return doorkeepers.offer(std::move(job)); },
        [this, &route](Call& taken) -> Answer {
          const std::optional<Duration> wait = services.limiter(taken.request.peer);
          if (!wait) return bring_site_up(route, taken);
          http::Response response =
              http::problem_response(429, {"rate_limited", "this address has sent too many requests"});
          response.headers.emplace_back(
              "Retry-After", std::to_string(std::chrono::ceil<std::chrono::seconds>(*wait).count()));
          return response;
        });
  }

  Answer bring_site_up(const Route& route, Call& call) {
    if (!services.lookout || route.needs < Route::Needs::known_site) return answer(route, call);
    const std::string site_id = call.arguments.empty() ? "" : call.arguments.front();
    if (route.needs == Route::Needs::known_site && services.sites.find(site_id)) return answer(route, call);
    return hand_over(
        call, [&](auto job) { return services.lookout->when_current(site_id, std::move(job)); },
        [this, &route](Call& taken) { return answer(route, taken); });
  }

  Answer answer(const Route& route, Call& call) {
    if (route.runs == Route::Runs::at_once || (route.runs == Route::Runs::by_moment && !call.text("at")))
      return route.answer(call);
    return hand_over(call, [&](auto job) { return workers.offer(std::move(job)); }, route.answer);
  }
};

Api::Api(Services services) : parts_(new Parts{std::move(services)}) {
  for (const auto routes :
       {ingest_routes, occupancy_routes, site_routes, history_routes, ranking_routes, status_routes,
        proof_routes, roster_routes, attendance_routes, sketch_routes, source_routes, zkteco_routes,
        device_routes, import_routes, muster_routes, dashboard_routes}) {
    for (const Route& route : routes())
      parts_->endpoints.push_back({route, http::parse_target(route.path).value().path});
  }
}

Api::~Api() = default;

void Api::handle(http::Request request, http::Respond respond) {
  Call call{parts_->services, std::move(request), std::move(respond)};
  answer_safely(call, [&](Call& received) { return parts_->dispatch(received); });
}

}  // namespace headcount
