#include "jobs/alerts/corrections.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "formats/ids.hpp"
#include "history/trace.hpp"
#include "ingest/audit_entries.hpp"
#include "jobs/alerts/correction_counts.hpp"
#include "sites/alerting.hpp"
#include "sites/heads.hpp"

namespace headcount::alerts {
namespace {

/// What an import says of earlier days is no news.
constexpr std::chrono::hours kOldestJudged{24};
/// For one site in one round.
constexpr std::chrono::seconds kMostTimeForCounts{5};

struct Unjudged {
  std::set<std::string, std::less<>> traces;
  Window window{kNever, kMinTime};

  void add(const AuditEntry& entry) {
    const json::value detail = parse_json(entry.detail).value();
    const Window own{std::max(read_time(detail.at("from"), {}, "from").value(), entry.time - kOldestJudged),
                     read_time(detail.at("to"), {}, "to").value() + kMoment};
    if (own.empty()) return;
    traces.insert(id_in(detail, "trace_id"));
    window = {std::min(window.from, own.from), std::max(window.to, own.to)};
  }
};

void judge(const Stores& stores, const SiteHead& head, const TracedEvent& correction) {
  const auto& [event, effect] = correction;
  const auto* call = std::get_if<RollCall>(&event.what);
  const std::int64_t found = call ? std::ssize(call->present) : std::get<Count>(event.what).count;
  report_check(
      stores, head,
      {.kind = "correction_differs",
       .message =
           fmt::format("A {} found {} in zone {}, where the count had {}", call ? "roll call" : "correction",
                       found, in_quotes(event.zone_id), effect.before),
       .subject = event.zone_id},
      !effect.within_range && head.rulebook->settings().alerts.too_far_off(effect.before - found, found));
}

void judge(const Stores& stores, HistoryReader& past, const Unjudged& unjudged) {
  for (std::optional<EventCursor> next = EventCursor{}; next;) {
    const EventPage page = trace_events(
        past, {.window = unjudged.window, .corrections_only = true, .start = *next, .limit = 1000});
    for (const TracedEvent& each : page.events) {
      if (corrects_the_count(each.event) && unjudged.traces.contains(each.event.trace_id.view()))
        judge(stores, past.site(), each);
    }
    next = page.next;
  }
}

}  // namespace

void judge_corrections(const Stores& stores, const Sites& sites) {
  const std::vector<AuditEntry> entries = stores.audit.unjudged(1000);
  if (entries.empty()) return;
  std::vector<std::string> details;
  std::map<std::string, std::vector<std::size_t>> places_by_site;
  for (const AuditEntry& entry : entries) {
    places_by_site[entry.site_id].push_back(details.size());
    details.push_back(entry.detail);
  }
  for (const auto& [site_id, places] : places_by_site) {
    const std::shared_ptr<Site> site = sites.find(site_id);
    if (!site) continue;
    try {
      // Another node may have stored them a moment ago.
      HistoryReader past(stores.journal, stores.history, site->key(),
                         [&](Position) { return newest_head(stores.journal, site->head_at(stores.now())); });
      Unjudged unjudged;
      for (const std::size_t place : places) unjudged.add(entries[place]);
      if (!unjudged.traces.empty() &&
          !past.rulebook().settings().alerts.ignore.contains("correction_differs"))
        judge(stores, past, unjudged);

      // A copy of everyone inside is made for each entry, so a flood of them must not hold up the alerts.
      const auto deadline = std::chrono::steady_clock::now() + kMostTimeForCounts;
      CorrectionCounts counts(past);
      for (const std::size_t place : places) {
        if (std::chrono::steady_clock::now() > deadline) break;
        details[place] = counts.detail_with_counts(entries[place]);
      }
    } catch (const DamagedData& error) {
      // Trying again would not help, and would hold up the other sites.
      log::warn(fmt::format("site={} cannot compare a correction with the count: {}", in_quotes(site_id),
                            error.what()));
    }
  }
  stores.audit.mark_judged(entries, details);
}

}  // namespace headcount::alerts
