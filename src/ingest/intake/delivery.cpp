#include "ingest/intake/delivery.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "formats/event_json.hpp"
#include "formats/files/row_event.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "ingest/submission.hpp"

namespace headcount {
namespace {

void add_entry(profiles::Contents& contents, Result<json::value> value) {
  std::string device_id = value ? id_in(*value, "device_id") : "";
  contents.entries.push_back({std::move(value), std::move(device_id)});
}

Result<profiles::Contents> plain_contents(std::string_view payload) {
  profiles::Contents contents;
  Result<json::value> document = parse_json(payload);
  if (document && !document->is_array()) {
    add_entry(contents, std::move(document));
    return contents;
  }
  const std::size_t parts = document ? document->get_array().size() : std::ranges::count(payload, '\n');
  if (parts > kMaxEventsAtOnce)
    return refuse("too_large", fmt::format("a message holds at most {} events", kMaxEventsAtOnce));
  if (document) {
    for (json::value& item : document->get_array()) add_entry(contents, std::move(item));
    return contents;
  }
  for (const std::string_view line : files::split(payload, "\n")) add_entry(contents, parse_json(line));
  // Otherwise it is one broken document on several lines.
  const bool ndjson = std::ranges::any_of(
      contents.entries, [](const auto& entry) { return entry.event && entry.event->is_object(); });
  return ndjson || contents.entries.empty() ? Result<profiles::Contents>(std::move(contents))
                                            : refuse(document.error());
}

}  // namespace

Result<profiles::Contents> contents_of(const Delivery& delivery, const profiles::Profile* profile) {
  if (delivery.payload.size() > kLargestPayload)
    return refuse("too_large", fmt::format("the message is larger than {} MiB", kLargestPayload >> 20));
  return profile ? profile->read(delivery.payload, delivery.envelope, kMaxEventsAtOnce)
                 : plain_contents(delivery.payload);
}

Result<Event> event_of_entry(const profiles::Contents::Entry& entry, const Rulebook& rulebook,
                             bool by_profile) {
  if (!entry.event) return refuse(entry.event.error());
  Result<EventFields> fields = read_event_fields(*entry.event, rulebook.timezone());
  if (!fields) return refuse(std::move(fields.error()));
  if (entry.beside_areas && fields->zone_id.empty()) {
    // In one zone, the areas' counts would overwrite each other.
    const std::string_view declared = rulebook.settings().declared_as(entry.device_id);
    if (!declared.empty() && declared != entry.device_id &&
        !rulebook.settings().device(declared)->zone_id.empty()) {
      return refuse(
          std::string(profiles::kUnknownPayload),
          fmt::format("device {} counts several areas; give {} a zone_id of its own in the settings",
                      in_quotes(declared), in_quotes(entry.device_id)));
    }
    fields->zone_id = entry.device_id;
  }
  if (by_profile && fields->zone_id.empty()) fields->zone_id = files::kMainZone;
  return event_of(*std::move(fields), rulebook.settings());
}

bool is_left_to_lines(const profiles::Contents::Entry& entry, const SiteSettings& settings) {
  const bool is_part = entry.device_id.find('/') != std::string::npos;
  return entry.beside_lines && !(is_part && settings.devices.contains(entry.device_id));
}

bool needs_direction(const profiles::Contents::Entry& entry, const Event& event,
                     const SiteSettings& settings) {
  if (!entry.undirected || !std::holds_alternative<Pass>(event.what)) return false;
  const DeviceSettings* device = settings.device(event.device_id);
  return !device || !device->direction;
}

bool is_stale_retained(const Delivery& delivery, const Event& event) {
  const bool states = std::holds_alternative<Count>(event.what) || std::holds_alternative<Totals>(event.what);
  return delivery.retained && !states && !event.has_identity();
}

void identify(Event& event, const Delivery& delivery, std::size_t place) {
  if (event.trace_id.empty()) event.trace_id = delivery.identity;
  if (!event.has_identity() && !delivery.identity.empty())
    event.event_id = place == 0 ? delivery.identity : fmt::format("{}#{}", delivery.identity, place);
  if (event.stamped && delivery.received) {
    // One that has its device's time is known by that, however often it was rejected.
    event.stamped = event.device_time.has_value();
    set_time(event, *delivery.received + static_cast<std::int64_t>(place) * kMoment);
  }
}

}  // namespace headcount
