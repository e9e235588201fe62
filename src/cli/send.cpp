#include "cli/send.hpp"

#include <fmt/format.h>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "formats/files/tables.hpp"
#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "ingest/intake/delivery.hpp"

namespace headcount {
namespace {

std::string place_among(std::size_t index, std::size_t events) {
  return events == 1 ? "the event" : fmt::format("event {} of {}", index + 1, events);
}

Result<json::array> events_in_json(std::string text) {
  const Result<profiles::Contents> contents = contents_of({std::move(text)}, nullptr);
  if (!contents) return refuse(contents.error());
  json::array events;
  for (const profiles::Contents::Entry& entry : contents->entries) {
    if (!entry.event)
      return refuse("bad_value", fmt::format("{}: {}; nothing was sent",
                                             place_among(events.size(), contents->entries.size()),
                                             entry.event.error().message));
    events.push_back(*entry.event);
  }
  if (events.empty()) return refuse("bad_value", "there is no event to send");
  return events;
}

Result<json::array> events_of(const SendOptions& options) {
  const std::string kind = files::folded(options.words.front());
  const std::span rest = std::span(options.words).subspan(1);
  if (options.card && kind != "in" && kind != "out")
    return refuse("bad_value", "--card goes only with in and out");
  if (rest.empty() && kind == "-") return files::load_file("-").and_then(events_in_json);
  if (rest.empty() && options.words.front().find('{') != std::string::npos)
    return events_in_json(options.words.front());

  json::array events;
  const auto number = [&](std::size_t place) {
    return place < rest.size() ? files::whole_number(rest[place]) : std::nullopt;
  };
  const std::optional<std::int64_t> first = number(0);
  const std::optional<std::int64_t> second = number(1);
  if (kind == "in" || kind == "out") {
    for (const std::string& id : rest)
      events.push_back({{options.card ? "card_id" : "person_id", id}, {"direction", kind}});
  } else if (kind == "present") {
    events.emplace_back(json::object()).as_object()["present"] = json::array(rest.begin(), rest.end());
  } else if (kind == "count" && rest.size() == 1 && first) {
    events.emplace_back(json::object()).as_object()["count"] = *first;
  } else if (kind == "crossings" && rest.size() == 2 && first && second) {
    events.push_back({{"in", *first}, {"out", *second}});
  }
  if (events.empty())
    return refuse("bad_value",
                  "send takes one of: in PERSON..., out PERSON..., present [PERSON...], count N, crossings "
                  "IN OUT, JSON, or -");
  if (options.zone.empty() && options.device.empty()) return refuse("bad_value", "say where, with --zone");
  return events;
}

}  // namespace

int run_send(const SendOptions& options) {
  Result<json::array> events = events_of(options);
  if (!events) return fail(events.error().message);
  SiteClient client(options.server);
  const Result<std::string> at = dated(client, options.at);
  if (!at) return fail(at.error().message);
  for (json::value& event : *events) {
    json::object* fields = event.if_object();
    if (!fields) continue;
    for (const auto& [key, value] :
         Parameters{{"zone_id", options.zone}, {"device_id", options.device}, {"timestamp", *at}}) {
      if (!value.empty()) fields->emplace(key, value);
    }
    // The client may send a request twice.
    if (text_in(event, "timestamp").empty() && text_in(event, "event_id").empty())
      (*fields)["event_id"] = new_trace_id();
  }

  const Result<json::value> reply =
      client.call("POST", options.correction ? "/events?correction" : "/events", "application/json",
                  to_text(events->size() == 1 ? events->front() : *events));
  if (!reply) return fail(reply.error().message);
  const json::array& rejected = rows_in(*reply, "rejected");
  for (const json::value& each : rejected) {
    const auto index = static_cast<std::size_t>(files::whole_number(text_in(each, "index")).value_or(0));
    fmt::print(stderr, "{}: {}\n", place_among(index, events->size()), printable(text_in(each, "message")));
  }
  std::string count = rejected.empty() ? text_in(*reply, "count") : "";
  // The reply to a list has no count. A device's settings may name another zone.
  if (rejected.empty() && count.empty() && options.words.size() > 1 && options.device.empty()) {
    const Result<json::value> zone =
        client.call("GET", with_query("/occupancy", {{"zone_id", options.zone}}));
    if (zone) count = text_in(*zone, "count");
  }
  return answer(options.server, *reply,
                fmt::format("{} accepted, {} already there, {} rejected.{}\n", text_in(*reply, "accepted"),
                            text_in(*reply, "duplicates"), rejected.size(),
                            count.empty() ? "" : fmt::format(" The zone now has {} inside.", count)),
                rejected.empty() ? kDone : kRowsRejected);
}

}  // namespace headcount
