#include "cli/report.hpp"

#include <fmt/format.h>

#include "cli/exit_status.hpp"
#include "cli/report_output.hpp"
#include "cli/server_report.hpp"
#include "cli/settings_file.hpp"
#include "formats/csv.hpp"
#include "formats/durations.hpp"
#include "formats/ranges.hpp"
#include "formats/times.hpp"

namespace headcount {
namespace {

/// What the flags ask of the figures.
struct Question {
  Step step;
  std::optional<Instant> from, to;
  std::vector<Instant> moments;
};

Result<Question> question_of(const ReportOptions& options, const TimeZone& zone) {
  Question question;
  Result<void> read = store(question.step, parse_step(options.by.empty() ? "period" : options.by, "--by"));
  if (read && !options.from.empty()) read = store(question.from, parse_time(options.from, zone, "--from"));
  if (read && !options.to.empty()) read = store(question.to, parse_time(options.to, zone, "--to"));
  if (read && !options.range.empty()) {
    if (question.from || question.to) return refuse("bad_flag", "give --range, or --from and --to, not both");
    read = parse_range(options.range, machine_time(), zone, "--range").map([&](Window window) {
      question.from = window.from;
      question.to = window.to;
    });
  }
  for (const std::string& moment : options.at) {
    if (read) read = store(question.moments.emplace_back(), parse_time(moment, zone, "--at"));
  }
  if (!read) return refuse(read.error());
  if (question.from && question.to && *question.to <= *question.from) {
    return refuse("bad_flag", "--to must be after --from; it is the first moment that is left out");
  }
  if (options.format == "csv" && !options.at.empty()) {
    return refuse("bad_flag", "CSV holds only the buckets, so --at needs --format table or --format json");
  }
  return question;
}

/// Returns how many events were duplicates.
std::size_t add_events(files::Log& log, Ledger& ledger, Ledger* twin) {
  std::size_t duplicates = 0;
  ledger.reserve(log.events.size());
  log.events.for_each([&](const Event& event, files::Place /*place*/, bool alone) {
    if (!ledger.add(event, alone)) ++duplicates;
    if (twin) twin->add(event, alone);
    return true;
  });
  log.events = {};
  return duplicates;
}

/// As fine as a chart can show.
std::string step_for_charts(Window window) {
  using namespace std::chrono;
  if (window.length() <= hours{25}) return "15m";
  if (window.length() <= days{8}) return "hour";
  return window.length() <= days{400} ? "day" : "week";
}

/// `totals` are needed only for a page.
int print_findings(const Findings& findings, std::span<const Bucket> totals, std::string_view format,
                   int status) {
  if (format == "html") return answer(report_as_html(findings, totals), status);
  if (format == "json") return answer(report_as_json(findings), status);
  if (format != "csv") return answer(report_as_table(findings), status);
  fmt::print(stderr, "{}\n{}\n", summary_of_rows(findings), findings.timezone_note);
  if (findings.log) print_notes(*findings.log);
  return answer(buckets_to_csv(findings.report.buckets, findings.zone), status);
}

int report_from_server(const ReportOptions& options) {
  if (!options.settings_path.empty() || !options.timezone.empty() || !options.at.empty())
    return fail(
        "--settings, --timezone and --at are for files; a server's report uses the site's own settings");
  SiteClient client(options.server);
  const Result<SiteSettings> settings = client.settings();
  if (!settings) return fail(settings.error().message);
  const TimeZone zone = Calendar(*settings).zone();
  const Result<Question> question = question_of(options, zone);
  if (!question) return fail(question.error().message);
  const Instant to = question->to.value_or(kNever);
  const Window last_days = parse_range("7d", std::min(to - kMoment, machine_time()), zone, "").value();
  const Window window{question->from.value_or(last_days.from), question->to.value_or(last_days.to)};
  if (window.empty()) return fail("--from lies in the future");

  const std::string format = options.format.empty() ? "html" : options.format;
  std::string by = options.by.empty() && format == "html" ? step_for_charts(window) : options.by;
  const auto fetch = [&](const std::string& step) {
    return fetch_report(client, window, step, options.open_only);
  };
  const Result<Ledger::Report> whole = format == "html" ? fetch("all") : Ledger::Report{};
  if (!whole) return fail(whole.error().message);
  // Many zones get coarser charts, since a reply holds only so many buckets.
  if (constexpr std::size_t kManyZones = 200; options.by.empty() && whole->buckets.size() > kManyZones)
    by = window.length() <= std::chrono::days{8} ? "day" : "month";
  Result<Ledger::Report> report = fetch(by);
  if (!report) return fail(report.error().message);
  const std::string note = fmt::format("Times are in {}.{}", settings->timezone,
                                       options.open_only ? " Only opening hours count." : "");
  return print_findings({nullptr, *settings, zone, note, 0, *std::move(report)}, whole->buckets, format,
                        kDone);
}

int report_from_files(const ReportOptions& options) {
  if (options.open_only) return fail("--open is for a server's report, with --url");
  const Result<SettingsFile> site = read_settings_file(options.settings_path, options.timezone);
  if (!site) return fail(site.error().message);
  const TimeZone zone = Calendar(site->settings).zone();
  const Result<Question> question = question_of(options, zone);
  if (!question) return fail(question.error().message);
  std::optional<files::Log> log = read_files(options.reading, site->settings);
  if (!log) return kFailed;

  const Instant now = machine_time();
  Ledger ledger(site->settings, now);
  // A page shows the whole window too, whose figures are not sums of its buckets'.
  const std::unique_ptr<Ledger> whole =
      options.format == "html" ? std::make_unique<Ledger>(site->settings, now) : nullptr;
  const std::size_t duplicates = add_events(*log, ledger, whole.get()) + log->repeats;
  print_rejected(*log);
  const Window touched = ledger.periods_touched();
  Window window{question->from.value_or(touched.from), question->to.value_or(touched.to)};
  if (window.empty() || (touched.empty() && !question->from)) window = {kMinTime, kMinTime};
  const Step step =
      whole && options.by.empty() ? parse_step(step_for_charts(window), "").value() : question->step;
  Result<Ledger::Report> report = std::move(ledger).report(window, step, question->moments);
  if (!report) return fail(report.error().message + " (see --by, --from and --to)");

  const std::vector<Bucket> totals =
      whole ? std::move(*whole).report(window, {Step::Unit::all}, {}).value().buckets : std::vector<Bucket>();
  return print_findings({&*log, site->settings, zone, site->timezone_note, duplicates, *std::move(report)},
                        totals, options.format, log->rejected.empty() ? kDone : kRowsRejected);
}

}  // namespace

int run_report(const ReportOptions& options) {
  const bool has_files = !options.reading.paths.empty();
  const char* usual_url = std::getenv("HEADCOUNT_URL");
  if (has_files && !options.server.url.empty() && (!usual_url || options.server.url != usual_url))
    return fail("give FILE or --url, not both");
  if (!has_files && options.server.url.empty())
    return fail("FILE is required, or --url for a server's report");
  return has_files ? report_from_files(options) : report_from_server(options);
}

}  // namespace headcount
