// Why the count is what it is: events and their effects, corrections and rejections.

#include <fmt/format.h>

#include "api/routes.hpp"
#include "formats/csv.hpp"
#include "formats/event_json.hpp"
#include "formats/figures_json.hpp"
#include "formats/times.hpp"
#include "history/trace.hpp"
#include "ingest/edits/selection.hpp"

namespace headcount {
namespace {

/// In the order of Effect::Kind.
constexpr std::array<std::string_view, 10> kEffects{
    "entered", "moved", "renewed", "left", "unmatched", "roll_call", "crossed", "baseline", "flagged", "set"};

void add_names(json::object& row, const Event& event, const Roster& roster) {
  if (const auto* pass = std::get_if<Pass>(&event.what)) {
    const json::object person = person_row(roster.person_of(*pass, event.timestamp), roster);
    row.insert(person.begin(), person.end());
  } else if (const auto* call = std::get_if<RollCall>(&event.what)) {
    json::object& names = row["names"].emplace_object();
    for (const std::string& id : call->present) {
      if (!roster.name_of(id).empty()) names[id] = roster.name_of(id);
    }
  }
}

json::object row_of(const TracedEvent& traced, const Rulebook& rulebook) {
  const auto& [event, effect] = traced;
  json::object row = to_json(event, rulebook.timezone());
  add_names(row, event, rulebook.roster());
  if (event.device_time) row["device_time"] = format_time(*event.device_time, rulebook.timezone());
  const Provenance::Facts& provenance = event.provenance.facts();
  row["ref"] = ref_of(event);
  row["key"] = text_or_null(provenance.key);
  row["voided"] = event.provenance.voided();
  if (event.provenance.voided()) {
    row["void_id"] = provenance.voids.front().id;
    row["effect"] = "voided";
    row["count_after"] = nullptr;
    return row;
  }
  row["effect"] = kEffects.at(static_cast<std::size_t>(effect.kind));
  row["count_after"] = effect.count;
  if (std::holds_alternative<Totals>(event.what) || std::holds_alternative<Crossings>(event.what)) {
    row["crossed_in"] = effect.in;
    row["crossed_out"] = effect.out;
  } else if (const auto* call = std::get_if<RollCall>(&event.what)) {
    row["count_before"] = effect.before;
    row["off_by"] = effect.before - std::ssize(call->present);
    row["added"] = effect.in;
    row["removed"] = effect.out;
  } else if (const auto* count = std::get_if<Count>(&event.what)) {
    row["count_before"] = effect.before;
    row["off_by"] = effect.before - count->count;
  }
  return row;
}

EventCursor cursor_of(const Call& call, bool newest_first) {
  const std::optional<std::string_view> text = call.text("cursor");
  if (!text) return {newest_first ? kNever : kMinTime};
  const std::size_t dot = std::min(text->find('.'), text->size() - 1);
  return {kMinTime + Duration{parse_whole(text->substr(0, dot), "cursor", 0, (kNever - kMinTime).count())},
          static_cast<std::size_t>(parse_whole(text->substr(dot + 1), "cursor", 0, INT32_MAX))};
}

/// A page at a time, since only the text of a year's events fits into memory.
http::Response whole_csv(HistoryReader& past, EventQuery query, std::string_view key,
                         std::vector<std::string> columns) {
  constexpr std::size_t kEventsAtOnce = 100'000;
  constexpr std::size_t kMostEvents = 5'000'000;
  CsvWriter csv(std::move(columns));
  query.limit = kEventsAtOnce;
  for (std::size_t events = 0; events < kMostEvents; events += kEventsAtOnce) {
    const EventPage page = trace_events(past, query);
    for (const TracedEvent& traced : page.events) csv.add(row_of(traced, past.rulebook()));
    if (!page.next) return csv_response(csv.take(), key);
    query.start = *page.next;
  }
  throw Refusal("too_large",
                fmt::format("a CSV holds at most {} events; choose a shorter window", kMostEvents));
}

http::Response list_events(const Call& call, std::string_view key, std::vector<std::string> columns) {
  HistoryReader past = call.past();
  const bool newest_first = call.choice("order", {"oldest", "newest"}).value_or(0) == 1;
  const EventQuery query{.window = call.open_window(past.rulebook().timezone()),
                         .person_id = call.id("person_id"),
                         .card_id = call.id("card_id"),
                         .device_id = call.id("device_id"),
                         .zone_id = call.id("zone_id"),
                         .trace_id = call.id("trace_id"),
                         .corrections_only = key == "corrections",
                         .newest_first = newest_first,
                         .start = cursor_of(call, newest_first),
                         .limit = call.limit(1000)};
  if (query.limit == Call::kWhole) return whole_csv(past, query, key, std::move(columns));
  const EventPage page = trace_events(past, query);
  json::object document;
  json::array& rows = document[key].emplace_array();
  for (const TracedEvent& traced : page.events) rows.emplace_back(row_of(traced, past.rulebook()));
  document["next_cursor"] = text_or_null(
      page.next ? fmt::format("{}.{}", (page.next->time - kMinTime).count(), page.next->skip) : "");
  return call.listing(document, key, std::move(columns));
}

Answer events(Call& call) {
  return list_events(
      call, "events",
      {"timestamp",   "zone_id",  "person_id", "name",     "card_id",  "direction",  "session_id",
       "expires_at",  "present",  "in",        "out",      "in_total", "out_total",  "count",
       "seq",         "event_id", "device_id", "trace_id", "effect",   "crossed_in", "crossed_out",
       "count_after", "key",      "voided",    "ref",      "ttl"});
}

Answer corrections(Call& call) {
  return list_events(call, "corrections",
                     {"timestamp", "zone_id", "effect", "count_before", "count_after", "off_by", "added",
                      "removed", "trace_id"});
}

Answer rejected(Call& call) {
  const SiteHead site = call.site()->state()->head;
  return list_entries(
      call, "rejected",
      [&](Page page) { return call.services.stores.rejections.list(site.key, page, call.id("trace_id")); },
      [&](const Rejection& each) {
        return json::object{{"id", each.id},
                            {"received_at", format_time(each.time, site.rulebook->timezone())},
                            {"trace_id", each.trace_id},
                            {"index", each.index},
                            {"code", each.problem.code},
                            {"message", each.problem.message},
                            {"payload", each.payload},
                            {"source", text_or_null(each.source)},
                            {"replayable", each.replayable},
                            {"held_device", text_or_null(each.held_device)}};
      },
      {"received_at", "trace_id", "index", "code", "message", "payload", "id", "source", "replayable",
       "held_device"});
}

}  // namespace

Routes tracing_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"GET",
           "/v1/sites/{site}/events",
           staff,
           {"person_id", "card_id", "device_id", "zone_id", "trace_id", "from", "to", "order", "limit",
            "cursor", "format"},
           as_query,
           events},
          {"GET",
           "/v1/sites/{site}/corrections",
           staff,
           {"zone_id", "from", "to", "order", "limit", "cursor", "format"},
           as_query,
           corrections},
          {"GET",
           "/v1/sites/{site}/rejected",
           staff,
           {"trace_id", "limit", "cursor", "format"},
           on_worker,
           rejected}};
}

}  // namespace headcount
