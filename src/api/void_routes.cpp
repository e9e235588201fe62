// Taking events back, and moving those that were read in the wrong time zone.

#include <fmt/format.h>

#include "api/routes.hpp"
#include "formats/times.hpp"
#include "ingest/edits/moving.hpp"
#include "ingest/edits/voiding.hpp"

namespace headcount {
namespace {

/// `read_other` takes the fields that are no part of a selector.
EventSelector selector_sent(const Call& call, const FieldReader& read_other) {
  const TimeZone zone = call.site()->state()->head.rulebook->timezone();
  EventSelector selector;
  need(read_fields(call.body(), "",
                   [&](auto key, const json::value& value, const std::string& path) -> Result<void> {
                     if (key == "ref") return store(selector.ref, read_id(value, path));
                     if (key == "event_id") return store(selector.event_id, read_id(value, path));
                     if (key == "trace_id") return store(selector.trace_id, read_id(value, path));
                     if (key == "device_id") return store(selector.device_id, read_id(value, path));
                     if (key == "from") return store(selector.window.from, read_time(value, zone, path));
                     if (key == "to") return store(selector.window.to, read_time(value, zone, path));
                     return read_other(key, value, path);
                   }));
  if (selector.window.empty()) throw Refusal("bad_value", "from must lie before to");
  if (selector.ref.empty() && selector.event_id.empty() && selector.trace_id.empty() &&
      (selector.device_id.empty() || selector.window == Window{}))
    throw Refusal("missing_field",
                  "say which events: a ref, an event_id, a trace_id, or a device_id with from and to");
  return selector;
}

json::object row_of(const Void& entry, const TimeZone& zone) {
  return {{"id", entry.id},
          {"events", entry.events},
          {"voided_at", format_time(entry.time, zone)},
          {"key", text_or_null(entry.actor)},
          {"selector", parse_json(entry.selector).value()},
          {"first", format_time(entry.span.from, zone)},
          {"last", format_time(entry.span.to - kMoment, zone)}};
}

Answer add_void(Call& call) {
  const EventSelector selector = selector_sent(call, [](auto, const auto&, const auto& path) -> Result<void> {
    return unknown_field(path, "ref, event_id, trace_id, device_id, from and to");
  });
  const std::shared_ptr<Site> site = call.site();
  const Void entry =
      need(void_events(call.services.stores, call.services.writer, *site, selector, call.actor()));
  return http::json_response(row_of(entry, site->state()->head.rulebook->timezone()), 201);
}

Answer list_voids(Call& call) {
  const SiteHead site = call.site()->state()->head;
  return list_entries(
      call, "voids", [&](Page page) { return call.services.stores.uploads.voids(site.key, page); },
      [&](const Void& entry) { return row_of(entry, site.rulebook->timezone()); },
      {"id", "events", "voided_at", "key", "selector", "first", "last"});
}

Answer remove_void(Call& call) {
  const std::int64_t id = parse_whole(call.arguments[1], "a void's id", 0, INT64_MAX - 1);
  need(undo_void(call.services.stores, call.services.writer, *call.site(), id, call.actor()));
  return http::Response{204};
}

Answer add_move(Call& call) {
  std::optional<TimeZone> read_in;
  const EventSelector selector =
      selector_sent(call, [&](auto key, const auto& value, const auto& path) -> Result<void> {
        if (key != "read_in")
          return unknown_field(path, "ref, event_id, trace_id, device_id, from, to and read_in");
        return store(read_in, read_name(value, path).and_then(TimeZone::named));
      });
  const std::int64_t events = need(
      move_events(call.services.stores, call.services.writer, *call.site(), selector, read_in, call.actor()));
  return http::json_response({{"events", events}, {"version", call.site()->state()->head.position}});
}

}  // namespace

Routes void_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET", "/v1/sites/{site}/voids", staff, {"limit", "cursor", "format"}, on_worker, list_voids},
          {"POST", "/v1/sites/{site}/voids", admins, {}, as_edit, add_void},
          {"DELETE", "/v1/sites/{site}/voids/{id}", admins, {}, as_edit, remove_void},
          {"POST", "/v1/sites/{site}/moves", admins, {}, as_edit, add_move}};
}

}  // namespace headcount
