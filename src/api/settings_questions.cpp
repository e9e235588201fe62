#include "api/settings_questions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "formats/durations.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "ingest/edits/amendments.hpp"

namespace headcount {
namespace {

void question_retention(std::vector<Problem>& questions, json::object& more, const Stores& stores,
                        const SiteHead& site, const SiteSettings& settings) {
  if (const std::int64_t lost = events_lost_by(stores, site, settings); lost > 0) {
    more["events"] = lost;
    questions.push_back({"would_delete", fmt::format("a retention of {} would delete {} event{} for good",
                                                     format_duration(settings.retention.value()), lost,
                                                     lost == 1 ? "" : "s")});
  }
  const Date limit = site.rulebook->with_settings(settings, kMinTime).attendance_limit(site.clock);
  if (limit > site.rulebook->attendance_limit(site.clock) &&
      stores.lessons.has_results_before(site.key, limit)) {
    questions.push_back(
        {"would_delete", fmt::format("that attendance_retention would delete the lessons before {} for good",
                                     format_date(limit))});
  }
}

void question_classes(std::vector<Problem>& questions, const SiteSettings& before,
                      const SiteSettings& settings, Date today) {
  std::map<std::string_view, std::vector<std::string>> homeless;  // By zone.
  for (const auto& [id, weekly] : settings.classes) {
    const auto known = before.classes.find(id);
    if (weekly.days.empty() && (known == before.classes.end() || !known->second.days.empty()))
      questions.push_back(
          {"no_weekday", fmt::format("the class {} has no days, and so no lessons", in_quotes(id))});
    if (weekly.until > today && before.zones.contains(weekly.zone_id) &&
        !settings.zones.contains(weekly.zone_id))
      homeless[weekly.zone_id].push_back(id);
  }
  for (const auto& [zone_id, ids] : homeless) {
    questions.push_back(
        {"zone_in_use",
         fmt::format("the zone {} would go, but the class {}{} held there", in_quotes(zone_id),
                     in_quotes(ids.front()),
                     ids.size() == 1 ? " is" : fmt::format(" and {} more are", ids.size() - 1))});
  }
}

}  // namespace

void question_settings(const Call& call, const SiteHead* site, const SiteSettings& settings) {
  if (call.flag("confirm")) return;
  std::vector<Problem> questions;
  json::object more;
  if (site) {
    question_retention(questions, more, call.services.stores, *site, settings);
    question_classes(questions, site->rulebook->settings(), settings,
                     site->rulebook->timezone().date_of(site->clock));
  } else {
    question_classes(questions, {}, settings, kMinDate);
  }
  if (questions.empty()) return;
  constexpr std::size_t kMostAsked = 5;
  std::vector<std::string_view> causes;
  for (const Problem& question : std::span(questions).first(std::min(questions.size(), kMostAsked)))
    causes.emplace_back(question.message);
  throw Refusal({questions.front().code,
                 fmt::format("nothing was changed, since {}; if that is meant, add confirm=true, or --yes",
                             fmt::join(causes, ", and "))},
                std::move(more));
}

}  // namespace headcount
