// Messages in others' formats: from brokers, from devices, and out of the rejected list again.

#include "api/routes.hpp"
#include "formats/times.hpp"
#include "ingest/intake/replay_rejected.hpp"
#include "ingest/sources/source.hpp"

namespace headcount {
namespace {

Answer list_sources(Call& call) {
  json::array rows;
  for (const sources::Source* source : call.services.sources) {
    const sources::Address& address = source->address();
    if (!call.may_see(address.site())) continue;
    const sources::Status status = source->status();
    const std::shared_ptr<Site> site = call.services.sites.find(address.site());
    const TimeZone zone = site ? site->state()->head.rulebook->timezone() : TimeZone{};
    rows.push_back({{"name", address.name()},
                    {"url", address.shown()},
                    {"site_id", address.site()},
                    {"profile", text_or_null(address.option("profile"))},
                    {"state", name_of(status.state)},
                    {"error", text_or_null(status.error)},
                    {"warning", text_or_null(status.warning)},
                    {"lag", status.lag ? json::value(*status.lag) : json::value()},
                    {"messages", status.messages},
                    {"accepted", status.accepted},
                    {"duplicates", status.duplicates},
                    {"rejected", status.rejected},
                    {"last_message_at", time_or_null(status.last_message, zone)}});
  }
  return http::json_response(json::object{{"sources", std::move(rows)}});
}

Answer ingest(Call& call) {
  const std::shared_ptr<Site> site = call.site();
  const std::string& profile = call.arguments[1];
  Delivery delivery{std::move(call.request.body),
                    {std::string(call.text("topic").value_or("")), call.target.query}};
  call.services.intake.take_later(site, std::move(delivery),
                                  {"ingest/" + profile, profile, trace_id_of(call.request), call.actor()},
                                  reply_later(call, response_of));
  return std::nullopt;
}

Answer replay(Call& call) {
  ReplayOptions options{.source = std::string(call.text("source").value_or("")),
                        .profile = call.id("profile"),
                        .device_id = call.id("device_id")};
  if (const auto clock = call.choice("clock", {"server", "device"}))
    options.clock = *clock == 0 ? Origin::Clock::server : Origin::Clock::device;
  if (const auto id = call.text("id")) options.id = parse_whole(*id, "id", 1, INT64_MAX - 1);
  const Replayed sum = need(replay_rejected(call.services.intake, call.site(), options));
  call.audit("rejected_replayed", {{"replayed", sum.replayed}});
  return http::json_response({{"replayed", sum.replayed},
                              {"accepted", sum.accepted},
                              {"duplicates", sum.duplicates},
                              {"rejected", sum.rejected}});
}

}  // namespace

Routes source_routes() {
  using enum Callers;
  using enum Route::Runs;
  using enum Route::Needs;
  return {{"GET", "/v1/sources", staff, {}, at_once, list_sources, a_permit},
          {"POST", kIngestPath, senders, {"*"}, on_worker, ingest, known_site},
          {"POST",
           "/v1/sites/{site}/rejected/replay",
           admins,
           {"source", "id", "profile", "device_id", "clock"},
           as_edit,
           replay}};
}

}  // namespace headcount
