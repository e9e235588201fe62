// The input is the body of POST events: one event, or a list.

#include "checks.hpp"
#include "formats/event_json.hpp"
#include "formats/plain_events.hpp"
#include "targets.hpp"

namespace headcount::fuzz {
namespace {

/// The events of a body by way of a document. Nothing if any of them is refused.
std::optional<std::vector<Event>> events_of_document(std::string_view body, const TimeZone& zone) {
  const Result<json::value> document = parse_json(body);
  if (!accepted(document)) return std::nullopt;
  const std::string text = to_text(*document);
  require(parse_json(text).has_value(), "what was JSON is written as JSON", text);
  const json::array* list = document->if_array();
  const std::span values = list ? std::span(list->data(), list->size()) : std::span(&*document, 1);
  std::vector<Event> events;
  for (const json::value& value : values) {
    const Result<Event> event = read_event_fields(value, zone).and_then([](EventFields fields) {
      return event_of(std::move(fields), site());
    });
    if (accepted(event)) check_event(events.emplace_back(*event));
  }
  return events.size() == values.size() ? std::optional(events) : std::nullopt;
}

void check_plain_events(std::string_view body) {
  constexpr std::size_t kMost = 5;
  const TimeZone& zone = awkward_zones()[1];
  const std::optional<std::vector<Event>> expected = events_of_document(body, zone);
  const Event earlier{.zone_id = "earlier"};
  std::vector<Event> events{earlier};
  const bool plain = read_plain_events(body, site(), zone, kMost, events);
  require(!events.empty() && events.front() == earlier, "the quick reader only appends");
  events.erase(events.begin());
  require(events.size() <= (plain ? kMost : 0), "the quick reader keeps to its limit, and takes all or none");
  if (plain) require(events == expected, "the quick reader gives the events that the document gives", body);
}

/// Here the whole input is one string.
void check_json_string(std::string_view text) {
  if (!is_utf8(text)) return;
  std::string written = "[";
  write_json_string(written, text);
  const Result<json::value> read = parse_json(written += ']');
  require(read && read->at(0).as_string() == text, "a string reads back as itself", written);
}

}  // namespace

void try_events(std::string_view input) {
  check_plain_events(input);
  check_json_string(input);
}

}  // namespace headcount::fuzz
