// Door logs as files, and the uploads that bring them.

#include <algorithm>
#include <numeric>

#include "api/routes.hpp"
#include "formats/event_json.hpp"
#include "formats/files/log_reader.hpp"
#include "formats/times.hpp"
#include "ingest/edits/overlapping_visits.hpp"
#include "ingest/intake/uploads.hpp"

namespace headcount {
namespace {

constexpr std::size_t kSampledEvents = 20;
constexpr std::size_t kRejectedShown = 100;
constexpr std::size_t kBatch = 5000;

files::LogOptions options_of(const Call& call) {
  return {.mapping = {.map = call.texts("map"),
                      .set = call.texts("set"),
                      .split = call.texts("split"),
                      .in = call.texts("in"),
                      .out = call.texts("out"),
                      .where = call.texts("where")},
          .anonymous = call.flag("anonymous"),
          .alternate = call.flag("alternate"),
          .date_order = std::string(call.text("date_order").value_or("")),
          .encoding = std::string(call.text("encoding").value_or("UTF-8")),
          .sheet = std::string(call.text("sheet").value_or("")),
          .layout = std::string(call.text("layout").value_or(""))};
}

/// Adds the events that the site refuses to the log's rejected rows. `rulebook` is what it was read under.
void store_events(const Call& call, files::Log& log, const Rulebook& rulebook, json::object& reply) {
  Receipt sum{.trace_id = trace_id_of(call.request)};
  Upload upload = upload_of(log, rulebook.timezone());
  upload.actor = call.actor();
  upload.trace_id = sum.trace_id;
  upload.name = call.id("name");
  const auto earlier =
      need(begin_upload(call.services.stores, call.site()->key(), upload, call.flag("again")));
  std::vector<Event> events;
  std::vector<files::Place> places;
  const auto send = [&] {
    decltype(Submission::indexes) indexes(events.size());
    std::iota(indexes.begin(), indexes.end(), 0);
    const Receipt receipt =
        need(call.services.writer.submit_and_wait({.site = call.site(),
                                                   .events = std::exchange(events, {}),
                                                   .indexes = std::move(indexes),
                                                   .receipt = {.trace_id = sum.trace_id},
                                                   .hears_devices = false,
                                                   .actor = call.actor(),
                                                   .upload = upload.trace_id,
                                                   .supersedes = upload.supersedes,
                                                   .time_zone = rulebook.time_zone_number()}));
    sum.accepted += receipt.accepted;
    sum.duplicates += receipt.duplicates;
    sum.misread += receipt.misread;
    sum.voided += receipt.voided;
    for (const Rejection& each : receipt.rejected)
      log.rejected.push_back({places[each.index], each.problem.message, each.problem.code});
    places.clear();
  };
  VisitSpan visits;
  log.events.for_each([&](Event& event, files::Place place, bool /*alone*/) {
    visits.add(event);
    if (event.trace_id.empty()) event.trace_id = sum.trace_id;
    events.push_back(event);
    places.push_back(place);
    if (events.size() == kBatch) send();
    return true;
  });
  send();
  if (!visits.window.empty()) join_overlapping_visits(call.services.writer, *call.site(), visits.window);
  reply["accepted"] = sum.accepted;
  reply["duplicates"] = sum.duplicates + static_cast<std::int64_t>(log.repeats);
  reply["trace_id"] = sum.trace_id;
  reply["misread"] = sum.misread;
  reply["voided"] = sum.voided;
  reply["earlier"] = json::array(earlier.begin(), earlier.end());
}

json::array choices_of(const files::Question& answers) {
  json::array choices;
  for (const auto& [when, flags] : answers) {
    json::array parameters;
    for (auto [name, value] : flags) {
      std::ranges::replace(name, '-', '_');
      parameters.push_back({{"name", name}, {"value", value.empty() ? "true" : value}});
    }
    choices.push_back({{"when", text_or_null(when)}, {"parameters", std::move(parameters)}});
  }
  return choices;
}

json::array array_of(const std::vector<std::string>& texts) {
  json::array array;
  for (const std::string& text : texts) array.emplace_back(text);
  return array;
}

files::Log log_sent(const Call& call, const SiteSettings& settings, files::Advice& advice) {
  Result<files::Log> log = files::read_log(
      {"the file"}, [&](const std::string&) { return call.request.body; }, options_of(call), settings,
      call.services.stores.now(), need(files::load_layouts(call.services.layouts_folder)), &advice);
  if (log) return *std::move(log);
  throw Refusal(log.error(), {{"choices", choices_of(advice.answers)},
                              {"sheets", array_of(advice.sheets)},
                              {"columns", array_of(advice.headings)}});
}

Answer import_log(Call& call) {
  const SharedRulebook rulebook = call.site()->state()->head.rulebook;
  const bool preview = call.flag("preview");
  files::Advice advice;
  files::Log log = log_sent(call, rulebook->settings(), advice);
  json::object reply{{"rows", log.rows}, {"skipped", log.skipped}, {"events", log.events.size()}};
  reply["layout"] = text_or_null(log.layout);
  reply["columns"] = array_of(log.headings);
  reply["sheets"] = array_of(advice.sheets);
  reply["notes"] = array_of(log.notes);
  json::array sample;
  log.events.for_each([&](const Event& event, files::Place /*place*/, bool /*alone*/) {
    sample.emplace_back(to_json(event, rulebook->timezone()));
    return sample.size() < kSampledEvents;
  });
  reply["sample"] = std::move(sample);
  if (!preview) store_events(call, log, *rulebook, reply);

  log.put_rejected_in_order();
  reply["rejected_rows"] = log.rejected.size();
  log.rejected.resize(std::min(log.rejected.size(), kRejectedShown));
  json::array& rejected = reply["rejected"].emplace_array();
  for (const auto& [place, message, code] : log.rejected) {
    json::object row{{"line", log.line_of(place)}, {"code", code}, {"message", message}};
    if (const auto item = log.item_of(place)) row["item"] = *item;
    rejected.push_back(std::move(row));
  }
  return http::json_response(reply);
}

/// For a client that has read the files itself, and then sends their events in many requests.
Answer add_upload(Call& call) {
  Upload upload{.actor = call.actor()};
  bool again = false;
  need(read_fields(call.body(), "", [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key == "trace_id") return store(upload.trace_id, read_id(value, path));
    if (key == "name") return store(upload.name, read_name(value, path));
    if (key == "rows_digest") return store(upload.rows_digest, read_id(value, path));
    if (key == "events_digest") return store(upload.events_digest, read_id(value, path));
    if (key == "again") return store(again, read_flag(value, path));
    return unknown_field(path, "trace_id, name, rows_digest, events_digest and again");
  }));
  if (upload.trace_id.empty() || upload.rows_digest.empty() || upload.events_digest.empty())
    throw Refusal("missing_field", "an upload needs trace_id, rows_digest and events_digest");
  const auto earlier = need(begin_upload(call.services.stores, call.site()->key(), upload, again));
  return http::json_response(
      {{"trace_id", upload.trace_id}, {"earlier", json::array(earlier.begin(), earlier.end())}}, 201);
}

Upload upload_named(const Call& call) {
  std::optional<Upload> upload = call.services.stores.uploads.find(call.site()->key(), call.arguments[1]);
  if (!upload) throw Refusal("not_found", "there is no upload with that trace id; POST uploads begins one");
  return *std::move(upload);
}

Answer end_upload(Call& call) {
  upload_named(call);
  const TimeZone zone = call.site()->state()->head.rulebook->timezone();
  Window span;
  need(read_fields(call.body(), "", [&](auto key, const auto& value, const auto& path) -> Result<void> {
    if (key != "from" && key != "to") return unknown_field(path, "from and to");
    return store(key == "from" ? span.from : span.to, read_time(value, zone, path));
  }));
  return http::json_response(json::object{
      {"overlapping_visits", join_overlapping_visits(call.services.writer, *call.site(), span)}});
}

Answer add_upload_events(Call& call) {
  const Upload upload = upload_named(call);
  Submission submission =
      need(read_submission(call.site(), std::move(call.request.body), Framing::ndjson, upload.trace_id));
  submission.hears_devices = false;
  submission.actor = call.actor();
  submission.upload = upload.trace_id;
  submission.supersedes = upload.supersedes;
  return response_of(need(call.services.writer.submit_and_wait(std::move(submission))));
}

Answer list_uploads(Call& call) {
  const SiteHead site = call.site()->state()->head;
  return list_entries(
      call, "uploads", [&](Page page) { return call.services.stores.uploads.list(site.key, page, ""); },
      [&](const Upload& upload) {
        return json::object{{"id", upload.id},
                            {"uploaded_at", format_time(upload.time, site.rulebook->timezone())},
                            {"key", text_or_null(upload.actor)},
                            {"name", text_or_null(upload.name)},
                            {"trace_id", upload.trace_id},
                            {"events", upload.events},
                            {"void_id", upload.voided_by ? json::value(*upload.voided_by) : json::value()}};
      },
      {"id", "uploaded_at", "key", "name", "trace_id", "events", "void_id"});
}

}  // namespace

Routes import_routes() {
  using enum Callers;
  using enum Route::Runs;
  return {{"POST",
           "/v1/sites/{site}/import",
           senders,
           {"preview", "encoding", "date_order", "sheet", "layout", "anonymous", "alternate", "map", "set",
            "split", "in", "out", "where", "name", "again"},
           on_worker,
           import_log},
          {"GET", "/v1/sites/{site}/uploads", staff, {"limit", "cursor", "format"}, on_worker, list_uploads},
          {"POST", "/v1/sites/{site}/uploads", senders, {}, on_worker, add_upload},
          {"POST", "/v1/sites/{site}/uploads/{trace_id}/events", senders, {}, on_worker, add_upload_events},
          {"POST", "/v1/sites/{site}/uploads/{trace_id}/end", senders, {}, as_edit, end_upload}};
}

}  // namespace headcount
