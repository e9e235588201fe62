#include "ingest/submission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/monotonic_resource.hpp>

#include "formats/event_json.hpp"
#include "formats/ids.hpp"
#include "formats/plain_events.hpp"

namespace headcount {
namespace {

constexpr std::size_t kMostPayloads = 1000;

tl::unexpected<Problem> too_many_events() {
  return refuse("too_large", fmt::format("a request holds at most {} events", kMaxEventsAtOnce));
}

Result<Event> read_event(const json::value& value, const Rulebook& rulebook, bool admit) {
  Result<EventFields> fields = read_event_fields(value, rulebook.timezone());
  if (admit && !fields && fields.error().code == "bad_time") {
    // A turnstile is answered even if its clock makes no sense.
    json::object untimed = value.get_object();
    untimed.erase("timestamp");
    fields = read_event_fields(untimed, rulebook.timezone());
  }
  if (!fields) return refuse(std::move(fields.error()));
  if (!admit) return event_of(*std::move(fields), rulebook.settings());

  const auto no_entry =
      refuse("bad_value", "admit takes one person's entry: a person_id or card_id, going in");
  if (fields->person_id.empty() && fields->card_id.empty()) return no_entry;
  fields->direction = fields->direction.value_or(Direction::in);
  Result<Event> event = event_of(*std::move(fields), rulebook.settings());
  if (event && std::get<Pass>(event->what).direction != Direction::in) return no_entry;
  if (event) use_server_time(*event);
  return event;
}

class Reader {
 public:
  explicit Reader(Submission& submission) : submission_(submission), rulebook_(submission.read_under.get()) {}

  void reserve(std::size_t events) {
    submission_.events.reserve(events);
    submission_.indexes.reserve(events);
  }

  /// False if the text has to be read as a document.
  bool add_plain(std::string_view text) {
    std::vector<Event>& events = submission_.events;
    const std::size_t before = events.size();
    if (submission_.admit ||
        !read_plain_events(text, rulebook_->settings(), rulebook_->timezone(), kMaxEventsAtOnce, events))
      return false;
    for (Event& event : std::span(events).subspan(before)) number(event);
    return true;
  }

  void add(const json::value& value) {
    Result<Event> event = read_event(value, *rulebook_, submission_.admit);
    if (!event) {
      submission_.unreadable_from.push_back(id_in(value, "device_id"));
      return submission_.reject(next_++, std::move(event.error()), id_in(value, "trace_id"),
                                [&] { return to_text(value); });
    }
    number(submission_.events.emplace_back(*std::move(event)));
  }

  void add_line(std::string_view line) {
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) return;
    if (line.starts_with('{') && add_plain(line)) return;
    std::array<unsigned char, 2048> room;
    json::monotonic_resource memory(room.data(), room.size());
    const Result<json::value> value = parse_json(line, &memory);
    if (value) return add(*value);
    submission_.reject(next_++, value.error(), "",
                       [&] { return std::string(line.substr(0, kLongestExcerpt + 1)); });
  }

 private:
  void number(Event& event) {
    if (trace_id_.empty()) trace_id_ = submission_.receipt.trace_id;
    if (event.trace_id.empty()) event.trace_id = trace_id_;
    submission_.indexes.push_back(next_++);
  }

  Submission& submission_;
  const Rulebook* rulebook_;
  SharedText trace_id_;
  std::int64_t next_ = 0;
};

Result<void> read_body(Submission& submission) {
  std::string_view body = submission.body;
  Reader reader(submission);
  if (submission.framing == Framing::ndjson) {
    const auto lines = static_cast<std::size_t>(std::ranges::count(body, '\n')) + !body.ends_with('\n');
    if (lines > kMaxEventsAtOnce) return too_many_events();
    reader.reserve(lines);
    while (!body.empty()) {
      const std::string_view line = body.substr(0, body.find('\n'));
      body.remove_prefix(std::min(body.size(), line.size() + 1));
      reader.add_line(line);
    }
    return {};
  }

  const std::string_view opening = body.substr(std::min(body.size(), body.find_first_not_of(" \t\r\n")), 1);
  constexpr std::size_t kShortEventBytes = 90;
  if (opening == "[") reader.reserve(body.size() / kShortEventBytes);
  if (reader.add_plain(body)) {
    if (opening == "[") return {};
    submission.receipt.trace_id = submission.events.front().trace_id.view();
    submission.count_zone = submission.events.front().zone_id;
    return {};
  }

  std::array<unsigned char, 2048> room;
  json::monotonic_resource memory(room.data(), room.size());
  const Result<json::value> document = parse_json(body, &memory);
  if (!document) return refuse(document.error());
  if (const json::array* events = document->if_array(); events && !submission.admit) {
    if (events->size() > kMaxEventsAtOnce) return too_many_events();
    reader.reserve(events->size());
    for (const json::value& event : *events) reader.add(event);
    return {};
  }
  if (std::string own = id_in(*document, "trace_id"); !own.empty())
    submission.receipt.trace_id = std::move(own);
  reader.add(*document);
  if (!submission.events.empty()) submission.count_zone = submission.events.front().zone_id;
  return {};
}

}  // namespace

std::string excerpt_of(std::string_view payload) {
  return printable(payload.substr(0, kLongestExcerpt)) + (payload.size() > kLongestExcerpt ? "..." : "");
}

void Submission::reject(std::int64_t index, Problem problem, std::string_view trace_id,
                        const std::function<std::string()>& payload) {
  Rejection& rejection = receipt.rejected.emplace_back(
      Rejection{.index = index,
                .trace_id = trace_id.empty() ? receipt.trace_id : std::string(trace_id),
                .problem = std::move(problem)});
  if (receipt.rejected.size() <= kMostPayloads) rejection.payload = excerpt_of(payload());
}

void Submission::take_fingerprints() {
  if (!fingerprints.empty()) return;
  fingerprints.reserve(events.size());
  for (const Event& event : events) fingerprints.push_back(fingerprint_of(event));
}

void Submission::read_again_if_outdated(const SharedRulebook& rulebook) {
  if (!read_under || &read_under->settings() == &rulebook->settings()) return;
  events.clear();
  indexes.clear();
  fingerprints.clear();
  receipt.rejected.clear();
  count_zone.clear();
  alive.clear();
  unreadable_from.clear();
  read_under = rulebook;
  if (reader) return reader(*this);
  // Whether a body is refused whole does not depend on the settings.
  static_cast<void>(read_body(*this));
}

Result<Submission> read_submission(std::shared_ptr<Site> site, std::string body, Framing framing,
                                   std::string trace_id) {
  SharedRulebook rulebook = site->state()->head.rulebook;
  Result<Submission> submission = Submission{.site = std::move(site),
                                             .admit = framing == Framing::admit,
                                             .receipt = {.trace_id = std::move(trace_id)},
                                             .body = std::move(body),
                                             .framing = framing,
                                             .read_under = std::move(rulebook)};
  if (Result<void> read = read_body(*submission); !read) submission = refuse(std::move(read.error()));
  return submission;
}

}  // namespace headcount
