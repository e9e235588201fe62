#include "cli/inquiries.hpp"

#include <fmt/format.h>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

/// What an event says, in a few words.
std::string gist_of(const json::value& event) {
  const std::string who = text_in(event, "person_id");
  if (!who.empty())
    return fmt::format("{:<3} {} {}", text_in(event, "direction"), who, text_in(event, "name"));
  if (!text_in(event, "present").empty()) return fmt::format("{} present", rows_in(event, "present").size());
  std::string gist;
  for (const char* key : {"in", "out", "in_total", "out_total", "count"}) {
    if (!text_in(event, key).empty())
      gist += fmt::format("{}{} {}", gist.empty() ? "" : ", ", key, text_in(event, key));
  }
  return gist;
}

std::string trace_tables(const json::value& reply) {
  std::string text;
  if (!rows_in(reply, "events").empty()) {
    TextTable table({{"Time"}, {"Zone"}, {"Event"}, {"Effect"}, {"Count after", true}, {"Device"}, {"Ref"}});
    for (const json::value& event : rows_in(reply, "events")) {
      table.add({time_in(event, "timestamp"), text_in(event, "zone_id"), gist_of(event),
                 text_in(event, "effect"), text_in(event, "count_after"), text_in(event, "device_id"),
                 text_in(event, "ref")});
    }
    text = table.text();
  }
  if (!text_in(reply, "next_cursor").empty())
    text += "There are later ones; give a later --from or a higher --limit.\n";
  for (const json::value& each : rows_in(reply, "rejected"))
    text += printable(fmt::format("Rejected at {}: {}: {}", time_in(each, "received_at"),
                                  text_in(each, "message"), text_in(each, "payload"))) +
            '\n';
  return text;
}

/// Where the rows for `id` are none, those for the person who has it as their name.
Result<json::value> or_by_name(SiteClient& client, Result<json::value> reply, const std::string& id,
                               const std::string& route, std::string_view key, std::size_t most) {
  if (!reply || id.empty() || !rows_in(*reply, key).empty()) return reply;
  const Result<std::string> person_id = person_named(client, id);
  if (!person_id) return refuse(person_id.error());
  if (person_id->empty()) return reply;
  return all_pages(client, with_query(route, {{"person_id", *person_id}}), key, most);
}

std::string repair_tables(const json::value& run) {
  TextTable zones({{"Zone"}, {"Was", true}, {"Is now", true}});
  for (const json::value& zone : rows_in(run, "zones"))
    zones.add({text_in(zone, "zone_id").empty() ? "Whole site" : text_in(zone, "zone_id"),
               text_in(zone, "live"), text_in(zone, "recount")});
  TextTable people({{"Wrongly placed"}, {"Name"}});
  for (const json::value& person : rows_in(run, "people"))
    people.add({text_in(person, "person_id"), text_in(person, "name")});
  return (rows_in(run, "zones").empty() ? "" : '\n' + zones.text()) +
         (rows_in(run, "people").empty() ? "" : '\n' + people.text());
}

}  // namespace

int run_who(const WhoOptions& options) {
  SiteClient client(options.server);
  const Result<std::string> at = dated(client, options.at);
  if (!at) return fail(at.error().message);
  const std::string route = with_query("/people", {{"zone_id", options.zone}, {"at", *at}});
  Result<json::value> reply =
      all_pages(client, with_query(route, {{"person_id", options.person}}), "people", SIZE_MAX);
  reply = or_by_name(client, std::move(reply), options.person, route, "people", SIZE_MAX);
  if (!reply) return fail(reply.error().message);
  const json::array& people = rows_in(*reply, "people");
  if (people.empty()) warn_of_unknown_zone(client, options.zone);
  TextTable table({{"Person"}, {"Name"}, {"Zone"}, {"Last seen"}});
  for (const json::value& person : people)
    table.add({text_in(person, "person_id"), text_in(person, "name"), text_in(person, "zone_id"),
               time_in(person, "last_seen")});
  const char* is = at->empty() ? "is" : "was";
  const std::string nobody = options.person.empty()
                                 ? fmt::format("Nobody with a badge {} inside.\n", is)
                                 : fmt::format("{} {} not inside.\n", in_quotes(options.person), is);
  std::string text =
      people.empty() ? nobody : fmt::format("{}\n{} with a badge inside.\n", table.text(), people.size());
  if (flag_in(*reply, "stale")) text += "The list is stale: it may lack some events.\n";
  return answer(options.server, *reply, text,
                people.empty() && !options.person.empty() ? kNothingFound : kDone);
}

int run_trace(const TraceOptions& options) {
  SiteClient client(options.server);
  Result<std::string> from = dated(client, options.from);
  const Result<std::string> to = from.and_then([&](const auto&) { return dated(client, options.to); });
  if (!to) return fail(to.error().message);
  if (options.id.empty() && from->empty() && to->empty()) {
    const Result<json::value> periods = client.call("GET", "/periods?limit=1");
    if (!periods) return fail(periods.error().message);
    for (const json::value& period : rows_in(*periods, "periods")) from = text_in(period, "from");
  }
  const std::string route = with_query("/events", {{"zone_id", options.zone}, {"from", *from}, {"to", *to}});
  Result<json::value> reply;
  for (const char* key : {"person_id", "card_id", "device_id", "trace_id"}) {
    reply = all_pages(client, with_query(route, {{key, options.id}}), "events", options.limit);
    if (!reply) return fail(reply.error().message);
    if (options.id.empty() || !rows_in(*reply, "events").empty()) break;
  }
  reply = or_by_name(client, std::move(reply), options.id, route, "events", options.limit);
  if (!reply) return fail(reply.error().message);
  const Result<json::value> rejected =
      options.id.empty() ? json::object()
                         : client.call("GET", with_query("/rejected", {{"trace_id", options.id}}));
  if (!rejected) return fail(rejected.error().message);
  reply->as_object()["rejected"] = rows_in(*rejected, "rejected");
  const std::string text = trace_tables(*reply);
  if (text.empty()) warn_of_unknown_zone(client, options.zone);
  return answer(options.server, *reply, text.empty() ? "No event matches.\n" : text,
                text.empty() ? kNothingFound : kDone);
}

int run_reconcile(const ReconcileOptions& options) {
  SiteClient client(options.server);
  const Result<json::value> run = client.call("POST", options.full ? "/reconcile?full=true" : "/reconcile");
  if (!run) return fail(run.error().message);
  const Result<std::int64_t> difference = number_in(run->as_object(), "difference");
  if (!difference) return fail(difference.error().message);
  if (*difference == 0)
    return answer(options.server, *run, "The live count agrees with a recount of the journal.\n", kDone);
  return answer(
      options.server, *run,
      fmt::format("The live count was wrong by {}, and is repaired.\n{}", *difference, repair_tables(*run)),
      kProblemFound);
}

}  // namespace headcount
