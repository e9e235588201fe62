// Sites and their settings.

#include <fmt/format.h>

#include "api/routes.hpp"
#include "api/settings_questions.hpp"
#include "base/log.hpp"
#include "formats/ids.hpp"
#include "formats/settings_json.hpp"
#include "formats/settings_toml.hpp"
#include "ingest/edits/amendments.hpp"

namespace headcount {
namespace {

/// The zones that are at their capacity or over it, by id.
json::array full_zones(const Site::State& state) {
  json::array full;
  for (const auto& [zone_id, zone] : state.head.rulebook->settings().zones) {
    if (!zone.capacity) continue;
    const std::int64_t count = state.live->count(zone_id);
    if (count < *zone.capacity) continue;
    full.push_back({{"zone_id", zone_id},
                    {"name", text_or_null(zone.name)},
                    {"count", count},
                    {"capacity", *zone.capacity}});
  }
  return full;
}

Answer list_sites(Call& call) {
  json::array sites;
  std::int64_t total = 0;
  bool any_stale = false;
  for (const std::shared_ptr<Site>& site : call.services.sites.all()) {
    if (!call.may_see(site->id())) continue;
    const Site::SharedState state = site->state();
    const std::int64_t count = state->live->count("");
    const bool stale =
        state->lags() || state->live->sensors_stale_from() || site->overdue(call.services.stores.now());
    total += count;
    any_stale |= stale;
    sites.push_back({{"site_id", site->id()},
                     {"name", text_or_null(state->head.rulebook->settings().name)},
                     {"count", count},
                     {"stale", stale},
                     {"timezone", state->head.rulebook->settings().timezone},
                     {"silent", state->silence && state->silence->zones.contains(std::string_view{})},
                     {"full_zones", full_zones(*state)}});
  }
  return http::json_response({{"sites", std::move(sites)}, {"count", total}, {"stale", any_stale}});
}

Answer get_settings(Call& call) {
  const SharedRulebook rulebook = call.site()->state()->head.rulebook;
  const std::string teacher = call.teacher();
  if (teacher.empty()) return http::json_response(to_json(rulebook->settings()));
  SiteSettings own = rulebook->settings();
  std::erase_if(own.classes, [&](const auto& entry) { return !entry.second.is_taught_by(teacher); });
  return http::json_response(to_json(own));
}

json::value document_of(const Call& call) {
  if (call.request.body.empty()) return json::object();
  return call.media_type() == "application/toml" ? need(parse_toml(call.request.body)) : call.body();
}

/// A document with no time zone leaves the site's as it is.
SiteSettings settings_of(const Call& call, const json::value& document) {
  const Services& services = call.services;
  const std::string& site_id = call.arguments.front();
  const std::shared_ptr<Site> site = services.sites.find(site_id);
  const std::string& first =
      site_id == kDefaultSite ? services.default_site_timezone : services.other_sites_timezone;
  const SharedRulebook old = site ? site->state()->head.rulebook : nullptr;
  SiteSettings settings = need(read_settings(document, old ? old->settings().timezone : first));
  // A stored site may have such a parent, which is an ordinary zone.
  for (const auto& [id, zone] : settings.zones) {
    if (id.ends_with('*') && !(old && old->settings().zones.contains(id)))
      throw Refusal("bad_settings",
                    fmt::format("a parent_id names {}, which is a rule and no zone", in_quotes(id)));
  }
  return settings;
}

/// `document_for` gives the site's new settings. It is asked again if someone else changes the site first.
http::Response change(const Call& call, const std::function<json::value(const SiteSettings&)>& document_for,
                      std::optional<std::set<std::string>> only_classes = {}) {
  const std::shared_ptr<Site> site = call.site();
  SiteSettings settings;
  const auto edit = [&](const SiteHead& head) {
    settings = settings_of(call, document_for(head.rulebook->settings()));
    question_settings(call, &head, settings);
    return settings;
  };
  need(change_settings(call.services.writer, *site, edit,
                       {call.time("from", site->state()->head.rulebook->timezone()), std::move(only_classes)},
                       call.actor()));
  return http::json_response(to_json(settings));
}

Answer put_settings(Call& call) {
  json::value document = document_of(call);
  const SiteSettings settings = settings_of(call, document);
  const std::string& site_id = call.arguments.front();
  const bool is_new = !call.services.sites.find(site_id);
  if (is_new) question_settings(call, nullptr, settings);
  if (is_new && call.services.writer.create_site(site_id, settings)) {
    call.audit("site_created");
    log::info(fmt::format("site={} is created", in_quotes(site_id)));
    return http::json_response(to_json(settings), 201);
  }
  if (call.request.body.empty())
    throw Refusal("bad_value", "the body is empty; to clear every setting, send {}");
  return change(call, [&](const SiteSettings&) { return document; });
}

/// Returns the classes that a patch names, if it names nothing else.
std::optional<std::set<std::string>> only_classes_in(const json::value& patch) {
  const json::value* classes = patch.is_object() ? patch.get_object().if_contains("classes") : nullptr;
  if (!classes || !classes->is_object() || patch.get_object().size() > 1) return std::nullopt;
  std::set<std::string> ids;
  for (const auto& [id, fields] : classes->get_object()) ids.emplace(id);
  return ids;
}

Answer patch_settings(Call& call) {
  const json::value patch = document_of(call);
  return change(
      call,
      [&](const SiteSettings& current) {
        json::value document = to_json(current);
        merge_patch(document, patch);
        return document;
      },
      only_classes_in(patch));
}

Answer delete_site(Call& call) {
  if (call.arguments.front() == kDefaultSite)
    throw Refusal("default_site", "the site \"default\" always exists");
  call.services.writer.run(*call.site(), [](SiteWriter& writer) { writer.delete_site(); });
  call.audit("site_deleted");
  log::info(fmt::format("site={} is deleted", in_quotes(call.arguments.front())));
  try {
    while (call.services.stores.purger.purge_deleted_site()) {
    }
    call.services.stores.purger.wipe();
  } catch (const StoreError& error) {
    log::warn(fmt::format("site={} is deleted, but {}", in_quotes(call.arguments.front()), error.what()));
  }
  return http::Response{204};
}

}  // namespace

Routes site_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET", "/v1/sites", viewers, {}, at_once, list_sites},
          {"GET", "/v1/sites/{site}", any_key, {}, at_once, get_settings},
          {"PUT", "/v1/sites/{site}", admins, {"from", "confirm"}, as_edit, put_settings},
          {"PATCH", "/v1/sites/{site}", admins, {"from", "confirm"}, as_edit, patch_settings},
          {"DELETE", "/v1/sites/{site}", admins, {}, as_edit, delete_site}};
}

}  // namespace headcount
