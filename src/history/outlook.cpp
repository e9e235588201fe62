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

std::optional<Outlook::Turn> turn_of(const Outlook& outlook) {
  if (outlook.hours.empty() || !outlook.hours.front().expectation) return std::nullopt;
  const double present = outlook.hours.front().expectation->expected;
  const double noticeable = std::max(3.0, 0.15 * outlook.usual_peak);
  for (const auto& [window, expectation] : outlook.hours) {
    if (!expectation || window.from > outlook.hours.front().window.from + 12h) break;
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

  const std::vector<Window> windows = rulebook.buckets({now, to}, {Step::Unit::hour}, SIZE_MAX).value();
  const auto ahead = [&](Window window) {
    return std::max<std::int64_t>(0, (hour_of(window.from, zone) - present_hour).count());
  };
  const auto expectations = forecast(counts, present, windows.empty() ? 0 : ahead(windows.back()) + 1);
  for (const Window window : windows)
    outlook.hours.push_back(
        {window, rulebook.is_closed_at(window.from) ? Expectation{} : expectations[ahead(window)]});
  outlook.turn = turn_of(outlook);
  return outlook;
}

}  // namespace headcount
