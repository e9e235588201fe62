#include "cli/repair_commands.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/exit_status.hpp"
#include "cli/reading_flags.hpp"
#include "cli/replies.hpp"
#include "formats/ids.hpp"

namespace headcount {
namespace {

/// Posts the selector with `body`'s other fields. The reply has `events`.
Result<json::object> post_selector(const ServerFlags& server, std::string_view route,
                                   const SelectorFlags& flags, json::object body = {}) {
  if (flags.ref.empty() && flags.event_id.empty() && flags.trace.empty() &&
      (flags.device.empty() || (flags.from.empty() && flags.to.empty())))
    return refuse("missing_field",
                  "say which events: --ref, --event-id, --trace, or --device with --from and --to");
  SiteClient client(server);
  const Result<std::string> from = dated(client, flags.from);
  const Result<std::string> to = from.and_then([&](const auto&) { return dated(client, flags.to); });
  if (!to) return refuse(to.error());
  for (const auto& [key, value] : Parameters{{"ref", flags.ref},
                                             {"event_id", flags.event_id},
                                             {"trace_id", flags.trace},
                                             {"device_id", flags.device},
                                             {"from", *from},
                                             {"to", *to}}) {
    if (!value.empty()) body[key] = value;
  }
  return client.call("POST", route, "application/json", to_text(body));
}

std::string events_in(const json::object& reply) {
  return counted(number_in(reply, "events").value_or(0), "event");
}

std::string selector_text(const json::value& entry) {
  std::vector<std::string> parts;
  for (const char* key : {"timestamp", "event_id", "trace_id", "device_id", "from", "to"}) {
    const std::string value = text_in(entry.at("selector"), key);
    if (!value.empty()) parts.push_back(fmt::format("{} {}", key, value));
  }
  return fmt::to_string(fmt::join(parts, ", "));
}

int list_voids(const ServerFlags& server) {
  SiteClient client(server);
  const Result<json::value> reply = all_pages(client, "/voids", "voids", SIZE_MAX);
  if (!reply) return fail(reply.error().message);
  TextTable table({{"Void", true}, {"Made"}, {"Key"}, {"Events", true}, {"Of"}});
  for (const json::value& entry : rows_in(*reply, "voids")) {
    table.add({text_in(entry, "id"), time_in(entry, "voided_at"), text_in(entry, "key"),
               text_in(entry, "events"), selector_text(entry)});
  }
  return answer(server, *reply, rows_in(*reply, "voids").empty() ? "Nothing is voided.\n" : table.text(),
                kDone);
}

}  // namespace

int run_void(const VoidOptions& options) {
  if (options.list) return list_voids(options.server);
  if (!options.undo.empty()) {
    const Result<json::value> reply = SiteClient(options.server).call("DELETE", "/voids/" + options.undo);
    if (!reply) return fail(reply.error().message);
    return answer(options.server, *reply,
                  fmt::format("Void {} is undone, and its events count again.\n", options.undo), kDone);
  }
  const Result<json::object> reply = post_selector(options.server, "/voids", options.events);
  if (!reply) return fail(reply.error().message);
  return answer(options.server, *reply,
                fmt::format("Voided {}. `headcount void --undo {}` undoes that.\n", events_in(*reply),
                            text_in(*reply, "id")),
                kDone);
}

int run_move(const MoveOptions& options) {
  const Result<json::object> reply =
      post_selector(options.server, "/moves", options.events, {{"read_in", text_or_null(options.read_in)}});
  if (!reply) return fail(reply.error().message);
  if (text_in(*reply, "events") == "0") {
    return answer(
        options.server, *reply,
        "None of those events is known to have been read in another time zone than the site's. Correct the "
        "site's time zone first, or say with --read-in which it was.\n",
        kNothingFound);
  }
  return answer(options.server, *reply, fmt::format("Moved {} to the site's time zone.\n", events_in(*reply)),
                kDone);
}

int run_uploads(const UploadsOptions& options) {
  SiteClient client(options.server);
  const Result<json::value> reply = all_pages(client, "/uploads", "uploads", SIZE_MAX);
  if (!reply) return fail(reply.error().message);
  TextTable table({{"Uploaded"}, {"File"}, {"Key"}, {"Events", true}, {"Trace"}, {"Void", true}});
  for (const json::value& upload : rows_in(*reply, "uploads")) {
    table.add({time_in(upload, "uploaded_at"), text_in(upload, "name"), text_in(upload, "key"),
               text_in(upload, "events"), text_in(upload, "trace_id"), text_in(upload, "void_id")});
  }
  return answer(options.server, *reply,
                rows_in(*reply, "uploads").empty() ? "No log has been imported.\n" : table.text(), kDone);
}

int run_clock(const ClockOptions& options) {
  SiteClient client(options.server);
  const Result<json::value> clock = options.confirm ? client.call_server("POST", "/v1/clock/confirm")
                                                    : client.call_server("GET", "/v1/clock");
  if (!clock) return fail(clock.error().message);
  std::string text = fmt::format("The server's time is {} UTC.\n", time_in(*clock, "now"));
  if (!flag_in(*clock, "agrees"))
    text +=
        "Its machine's clock disagrees with PostgreSQL's, so it does not write. Set the one that is wrong.\n";
  if (!flag_in(*clock, "confirmed")) {
    text += fmt::format(
        "The clock has jumped, or the server was down. For now, retention goes by {} UTC.\n"
        "If the time is right, wait a day, or run `headcount clock --confirm`.\n",
        time_in(*clock, "trusted"));
  }
  return answer(options.server, *clock, text,
                flag_in(*clock, "agrees") && flag_in(*clock, "confirmed") ? kDone : kProblemFound);
}

}  // namespace headcount
