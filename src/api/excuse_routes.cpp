// Who had leave not to come.

#include "api/routes.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

json::object row_of(const Excuse& excuse, const Rulebook& rulebook) {
  return {{"id", excuse.id},
          {"person_id", text_or_null(excuse.person_id)},
          {"name", text_or_null(rulebook.roster().name_of(excuse.person_id))},
          {"group", text_or_null(excuse.group)},
          {"from", format_time(excuse.window.from, rulebook.timezone())},
          {"to", format_time(excuse.window.to, rulebook.timezone())},
          {"reason", text_or_null(excuse.reason)}};
}

Answer add_excuse(Call& call) {
  const SiteHead site = call.site()->state()->head;
  const TimeZone& zone = site.rulebook->timezone();
  Excuse excuse{.window = {kNever, kMinTime}};
  need(read_fields(call.body(), "", [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "person_id") return store(excuse.person_id, read_id(value, path));
    if (key == "group") return store(excuse.group, read_id(value, path));
    if (key == "from") return store(excuse.window.from, read_time(value, zone, path));
    if (key == "to") return store(excuse.window.to, read_time(value, zone, path));
    if (key == "reason") return store(excuse.reason, read_name(value, path));
    return unknown_field(path, "person_id, group, from, to and reason");
  }));
  if (excuse.person_id.empty() == excuse.group.empty())
    throw Refusal("bad_value", "an excuse gives either person_id or group");
  if (excuse.window.empty())
    throw Refusal("bad_value",
                  "an excuse needs from, and to after it; for one whole day, to is the next day");
  const Roster& roster = site.rulebook->roster();
  if (excuse.group.empty() ? !roster.record_of(excuse.person_id) : !roster.has_group(excuse.group))
    throw Refusal("bad_value", "that excuses nobody on the roster");
  excuse.id = call.services.stores.excuses.add(site.key, excuse);
  call.audit("excuse_added", {{"id", excuse.id}});
  return http::json_response(row_of(excuse, *site.rulebook), 201);
}

Answer list_excuses(Call& call) {
  const SiteHead site = call.site()->state()->head;
  json::array rows;
  for (const Excuse& excuse :
       call.services.stores.excuses.list(site.key, call.open_window(site.rulebook->timezone()))) {
    rows.emplace_back(row_of(excuse, *site.rulebook));
  }
  return call.listing({{"excuses", std::move(rows)}}, "excuses",
                      {"id", "person_id", "name", "group", "from", "to", "reason"});
}

Answer remove_excuse(Call& call) {
  const std::int64_t id = parse_whole(call.arguments[1], "an excuse's id", 1, INT64_MAX);
  if (!call.services.stores.excuses.remove(call.site()->key(), id))
    throw Refusal("not_found", "there is no excuse with that id");
  call.audit("excuse_removed", {{"id", id}});
  return http::Response{204};
}

}  // namespace

Routes excuse_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET", "/v1/sites/{site}/excuses", staff, {"from", "to", "format"}, on_worker, list_excuses},
          {"POST", "/v1/sites/{site}/excuses", staff, {}, on_worker, add_excuse},
          {"DELETE", "/v1/sites/{site}/excuses/{id}", staff, {}, on_worker, remove_excuse}};
}

}  // namespace headcount
