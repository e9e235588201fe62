#include "cli/import.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "cli/exit_status.hpp"
#include "cli/replies.hpp"
#include "formats/event_json.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "http/message.hpp"
#include "ingest/intake/uploads.hpp"

namespace headcount {
namespace {

constexpr std::size_t kBatchEvents = 5000;
/// Well under the server's 16 MiB, and under what proxies allow by default.
constexpr std::size_t kBatchBytes = 1'000'000;

/// A bar on standard error, if that is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(std::size_t total) : total_(total), shown_(total > 0 && isatty(STDERR_FILENO) == 1) {
    show(0);
  }

  void show(std::size_t done) const {
    if (!shown_) return;
    constexpr std::size_t kWidth = 30;
    fmt::print(stderr, "\r[{:<{}}] {:>3}%  {} of {} events", std::string(done * kWidth / total_, '#'), kWidth,
               done * 100 / total_, done, total_);
  }
  void finish() const {
    if (shown_) fmt::print(stderr, "\n");
  }

 private:
  std::size_t total_;
  bool shown_;
};

/// Sends an upload's events in batches, and adds those that the server rejects to the log's rejected rows.
class BatchSender {
 public:
  BatchSender(SiteClient& client, files::Log& log, const Rulebook& rulebook, const std::string& trace_id)
      : client_(client),
        log_(log),
        rulebook_(rulebook),
        route_("/uploads/" + trace_id),
        progress_(log.events.size()) {}

  Result<void> run() {
    Result<void> sent;
    VisitSpan visits;
    log_.events.for_each([&](const Event& event, files::Place place, bool /*alone*/) {
      visits.add(event);
      sent = add(event, place);
      return sent.has_value();
    });
    if (sent) sent = send();
    progress_.finish();
    if (!sent || visits.window.empty()) return sent;
    const json::object span{{"from", format_time(visits.window.from, rulebook_.timezone())},
                            {"to", format_time(visits.window.to, rulebook_.timezone())}};
    return client_.call("POST", route_ + "/end", "application/json", to_text(span)).map([](const auto&) {});
  }

  std::size_t misread() const { return misread_; }
  std::size_t voided() const { return voided_; }
  std::size_t accepted() const { return accepted_; }
  std::size_t duplicates() const { return duplicates_; }

 private:
  Result<void> add(const Event& event, files::Place place) {
    const std::string line = to_text(to_json_as_sent(event, rulebook_)) + '\n';
    if (line.size() > http::kMaxBodyBytes) {
      log_.rejected.push_back({place, "the event is larger than the 16 MiB that a request may have"});
      return {};
    }
    if (places_.size() == kBatchEvents || body_.size() + line.size() > kBatchBytes) {
      if (auto sent = send(); !sent) return sent;
    }
    body_ += line;
    places_.push_back(place);
    return {};
  }

  Result<void> send() {
    if (places_.empty()) return {};
    const Result<json::object> reply =
        client_.call("POST", route_ + "/events", "application/x-ndjson", body_);
    if (!reply) return refuse(reply.error());
    const Result<std::int64_t> accepted = number_in(*reply, "accepted");
    const Result<std::int64_t> duplicates = number_in(*reply, "duplicates");
    if (!accepted || !duplicates) return refuse(accepted ? duplicates.error() : accepted.error());
    accepted_ += *accepted;
    duplicates_ += *duplicates;
    misread_ += number_in(*reply, "misread").value_or(0);
    voided_ += number_in(*reply, "voided").value_or(0);
    if (note_rejected(*reply) + *accepted + *duplicates != places_.size()) {
      return refuse("bad_reply", "the server's reply does not account for every event that was sent");
    }
    progress_.show(done_ += places_.size());
    body_.clear();
    places_.clear();
    return {};
  }

  /// Returns how many it could place.
  std::size_t note_rejected(const json::object& reply) {
    const json::value* rejected = reply.if_contains("rejected");
    if (!rejected || !rejected->is_array()) return 0;
    const std::size_t before = log_.rejected.size();
    for (const json::value& item : rejected->get_array()) {
      if (!item.is_object()) continue;
      const Result<std::int64_t> index = number_in(item.get_object(), "index");
      const json::value* message = item.get_object().if_contains("message");
      if (!index || *index >= std::ssize(places_) || !message || !message->is_string()) continue;
      log_.rejected.push_back({places_[*index], std::string(message->get_string())});
    }
    return log_.rejected.size() - before;
  }

  SiteClient& client_;
  files::Log& log_;
  const Rulebook& rulebook_;
  std::string route_;
  ProgressBar progress_;
  std::string body_;
  std::vector<files::Place> places_;  ///< Of each line of body_.
  std::size_t done_ = 0, accepted_ = 0, duplicates_ = 0, misread_ = 0, voided_ = 0;
};

/// Of the files, without their folders.
std::string upload_name(const std::vector<std::string>& paths) {
  const std::string first =
      paths.front() == "-" ? "" : std::filesystem::path(paths.front()).filename().string();
  const std::string name = paths.size() == 1 ? first : fmt::format("{} and {} more", first, paths.size() - 1);
  return clean_id(name, "name").value_or("");
}

std::string advice_on_misread(const BatchSender& upload, const json::value& begun) {
  const std::size_t events = upload.misread();
  if (events == 0) return "";
  const json::array& earlier = rows_in(begun, "earlier");
  return fmt::format(
      "Of those, {} had been read in the site's former time zone. To move them to today's, {}.\n", events,
      // With other duplicates, the misread ones may have come in a shorter copy of the file.
      earlier.empty() || events < upload.duplicates()
          ? "find their trace with `headcount uploads`, and run `headcount move --trace ID`"
          : fmt::format("run `headcount move --trace {}`",
                        printable(text_in(json::object{{"id", earlier.back()}}, "id"))));
}

std::string advice_on_voided(std::size_t events) {
  if (events == 0) return "";
  return fmt::format(
      "Of those, {} had been voided and stay so. To count them, run this again with --again.\n", events);
}

}  // namespace

int run_import(const ImportOptions& options) {
  SiteClient client(options.server);
  const Result<SiteSettings> settings = client.settings();
  if (!settings) return fail(settings.error().message);
  std::optional<files::Log> log = read_files(options.reading, *settings);
  if (!log) return kFailed;
  print_notes(*log);

  const Rulebook rulebook(*settings);
  const Upload digests = upload_of(*log, rulebook.timezone());
  const std::string trace_id = new_trace_id();
  const Result<json::value> begun = client.call("POST", "/uploads", "application/json",
                                                to_text({{"trace_id", trace_id},
                                                         {"name", upload_name(options.reading.paths)},
                                                         {"rows_digest", digests.rows_digest},
                                                         {"events_digest", digests.events_digest},
                                                         {"again", options.again}}));
  if (!begun) return fail(begun.error().message);

  BatchSender upload(client, *log, rulebook, trace_id);
  const Result<void> sent = upload.run();
  print_rejected(*log);
  if (!sent) {
    return fail(fmt::format("{}. The server has taken {} of {}; it is safe to run the same command again",
                            sent.error().message, upload.accepted() + upload.duplicates(),
                            counted(log->events.size(), "event")));
  }
  return answer(
      fmt::format(
          "Read {} in {} time: {} rejected, {} skipped. Imported {}; {} already there or repeated.\n{}",
          counted(log->rows, "row"), settings->timezone, log->rejected.size(), log->skipped,
          counted(upload.accepted(), "event"), upload.duplicates() + log->repeats,
          advice_on_misread(upload, *begun) + advice_on_voided(upload.voided())),
      log->rejected.empty() ? kDone : kRowsRejected);
}

}  // namespace headcount
