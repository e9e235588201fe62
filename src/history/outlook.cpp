#include "history/outlook.hpp"

#include <algorithm>

namespace headcount {
namespace {

using namespace std::chrono_literals;

/// An hour with less coverage than this is no data.
constexpr double kLeastCoverage = 0.9;

LocalHour hour_of(Instant time, const TimeZone& zone) {
  return std::chrono::floor<std::chrono::hours>(zone.local_of(time));
}

constexpr auto kTurnsWithin = 12h;

/// Compares the two parts of the present hour on earlier days: on this weekday if there are any, else on the
/// last.
double usual_rise(HistoryReader& past, const std::string& zone_id, const HourlyCounts& counts, double share,
                  const SlicePolicy& policy) {
  const TimeZone& zone = past.rulebook().timezone();
  double sum = 0, days = 0;
  for (const int ago : {7, 14, 21, 1}) {
    const auto index = std::ssize(counts.means) - 24L * ago;
    const Instant from = zone.instant_of(counts.from + std::chrono::hours{index});
    if ((ago == 1 && days > 0) || !counts.means[index] || from < past.site().kept_from) continue;
    const Window part{from, from + std::chrono::round<Duration>(share * 1h)};
    const Stats then = stats_of(past, {zone_id}, part, {Step::Unit::all}, policy).value();
    sum += (*counts.means[index] - then.buckets.at(0).average()) / (1 - share);
    ++days;
  }
  return days > 0 ? sum / days : 0;
}

std::optional<Outlook::Turn> turn_of(const Outlook& outlook) {
  if (outlook.hours.empty() || !outlook.hours.front().expectation) return std::nullopt;
  const double present = outlook.hours.front().expectation->expected;
  const double noticeable = std::max(3.0, 0.15 * outlook.usual_peak);
  for (const auto& [window, expectation] : outlook.hours) {
    if (!expectation || window.from > outlook.hours.front().window.from + kTurnsWithin) break;
    const double expected = expectation->expected;
    if (std::abs(expected - present) >= noticeable &&
        3 * std::min(expected, present) <= 2 * std::max(expected, present))
      return Outlook::Turn{expected < present, window.from};
  }
  return std::nullopt;
}

}  // namespace

Outlook outlook_of(HistoryReader& past, const std::string& zone_id, Instant to, const SlicePolicy& policy) {
  const Rulebook& rulebook = past.rulebook();
  const TimeZone& zone = rulebook.timezone();
  const Instant now = past.site().clock;
  const LocalHour present_hour = hour_of(now, zone);
  HourlyCounts counts{.from = present_hour - kForecastMemory};
  const Stats stats = stats_of(past, {zone_id}, {std::max(kMinTime, zone.instant_of(counts.from)), now},
                               {Step::Unit::hour}, policy)
                          .value();

  Outlook outlook{.pending = stats.pending};
  counts.means.resize((present_hour - counts.from).count());
  HourSoFar present;
  bool begun = false;
  for (const Bucket& bucket : stats.buckets) {
    // The time before anyone was counted is not time in which nobody came.
    begun |= bucket.figures.peak > 0 || bucket.figures.footfall > 0;
    if (!begun || bucket.figures.coverage() < kLeastCoverage || rulebook.is_closed_at(bucket.window.from))
      continue;
    const auto index = (hour_of(bucket.window.from, zone) - counts.from).count();
    if (index >= std::ssize(counts.means)) {
      present = {std::chrono::duration<double>(bucket.window.length()) / 1h, bucket.average()};
    } else if (index >= 0) {
      counts.means[index] = bucket.average();
    }
    if (bucket.window.from >= now - std::chrono::weeks{4})
      outlook.usual_peak = std::max(outlook.usual_peak, bucket.average());
  }

  if (present.share >= HourSoFar::kLeastShare)
    present.rise = usual_rise(past, zone_id, counts, present.share, policy);
  const std::vector<Window> windows =
      rulebook.buckets({now, std::max(to, now + kTurnsWithin + 1h)}, {Step::Unit::hour}, SIZE_MAX).value();
  const auto ahead = [&](Window window) {
    return std::max<std::int64_t>(0, (hour_of(window.from, zone) - present_hour).count());
  };
  const auto expectations = forecast(counts, present, windows.empty() ? 0 : ahead(windows.back()) + 1);
  for (const Window window : windows)
    outlook.hours.push_back(
        {window, rulebook.is_closed_at(window.from) ? Expectation{} : expectations[ahead(window)]});
  outlook.turn = turn_of(outlook);
  std::erase_if(outlook.hours, [&](const Outlook::Hour& hour) { return hour.window.from >= to; });
  if (!outlook.hours.empty()) outlook.hours.back().window.to = to;
  return outlook;
}

}  // namespace headcount
