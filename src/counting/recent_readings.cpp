#include "counting/recent_readings.hpp"

#include <algorithm>
#include <ranges>

namespace headcount {
namespace {

constexpr std::size_t kShortestRun = 32;
constexpr std::size_t kLongestRun = 1024;
constexpr std::size_t kFewestRuns = 12;

void each_instant(std::span<Reading> readings, const auto& visit) {
  if (!std::ranges::is_sorted(readings, {}, &Reading::time)) std::ranges::sort(readings, {}, &Reading::time);
  while (!readings.empty()) {
    const auto end = std::ranges::upper_bound(readings, readings.front().time, {}, &Reading::time);
    const std::span instant(readings.begin(), end);
    readings = readings.subspan(instant.size());
    visit(instant, instant.front().time);
  }
}

void apply_readings(Sensor& sensor, std::span<Reading> readings, ZoneIndex zone, Zones& zones) {
  each_instant(readings, [&](std::span<Reading> instant, Instant time) {
    sensor.advance(time, zone, zones);
    sensor.apply(instant, zone, zones);
  });
}

}  // namespace

RecentReadings::RecentReadings(Sensor opening, Instant from) { runs_.push_back({from, std::move(opening)}); }

bool RecentReadings::add(Reading reading) {
  if (reading.time < runs_.front().from) return false;
  const auto after = reading.time >= runs_.back().from
                         ? runs_.end()
                         : std::ranges::upper_bound(runs_, reading.time, {}, &Run::from);
  const auto run = after - 1;
  first_changed_ = std::min<std::size_t>(first_changed_, run - runs_.begin());
  run->readings.push_back(std::move(reading));
  return true;
}

RecentReadings::Now RecentReadings::at(Instant now, ZoneIndex zone, Zones& zones) {
  Sensor sensor = runs_[first_changed_].opening;
  for (std::size_t run = first_changed_; run + 1 < runs_.size(); ++run) {
    apply_readings(sensor, runs_[run].readings, zone, zones);
    sensor.advance(runs_[run + 1].from, zone, zones);
    runs_[run + 1].opening = sensor;
  }

  Instant good_until = kNever;
  // A new run starts at the last instant that has come, so that the next call replays little. One also starts
  // with each minute and after many readings, so that old ones can be dropped and a late one replays few.
  std::vector<Reading>& last = runs_.back().readings;
  absl::InlinedVector<std::pair<std::size_t, Run>, 1> splits;
  std::size_t applied = 0, run_start = 0;
  each_instant(last, [&](std::span<Reading> instant, Instant time) {
    sensor.advance(std::min(time, now), zone, zones);
    const std::size_t after = applied + instant.size(), length = applied - run_start;
    if (time > now) {
      good_until = std::min({good_until, time, sensor.next_change()});
    } else if (length >= std::max(kShortestRun, sensor.counters()) &&
               (after == last.size() || last[after].time > now || length >= kLongestRun ||
                time - last[run_start].time >= std::chrono::minutes{1})) {
      splits.emplace_back(run_start = applied, Run{time, sensor});
    }
    sensor.apply(instant, zone, zones);
    applied = after;
  });
  if (!splits.empty()) splits.back().second.readings.reserve(std::min(last.size(), kLongestRun));
  for (auto& [start, run] : std::views::reverse(splits)) {
    const auto tail = last.begin() + static_cast<std::ptrdiff_t>(start);
    std::move(tail, last.end(), std::back_inserter(run.readings));
    last.erase(tail, last.end());
  }
  if (last.capacity() > 4 * last.size() && !splits.empty()) last.shrink_to_fit();
  for (auto& [start, run] : splits) runs_.push_back(std::move(run));
  sensor.advance(now, zone, zones);

  // Whole minutes, because a recount brings each minute's readings in no particular order.
  const Instant keep_from =
      std::chrono::floor<std::chrono::minutes>(runs_.back().from) - std::chrono::minutes{1};
  std::size_t old = 0;
  while (runs_.size() - old > kFewestRuns && runs_[old + 1].from <= keep_from) ++old;
  runs_.erase(runs_.begin(), runs_.begin() + static_cast<std::ptrdiff_t>(old));
  first_changed_ = runs_.size() - 1;
  return {sensor.estimate(), std::min(good_until, sensor.next_change())};
}

Instant RecentReadings::latest() const {
  Instant latest = runs_.back().from;
  for (const Reading& reading : runs_.back().readings) latest = std::max(latest, reading.time);
  return latest;
}

bool RecentReadings::is_blank_from(Instant time, ZoneIndex zone, Zones& zones) const {
  if (latest() >= time || first_changed_ + 1 < runs_.size()) return false;
  Run last = runs_.back();
  apply_readings(last.opening, last.readings, zone, zones);
  last.opening.advance(time, zone, zones);
  return last.opening.blank();
}

void RecentReadings::write(ByteWriter& out) const {
  out.instant(runs_.front().from);
  runs_.front().opening.write(out);
  for (const Run& run : runs_) {
    for (const Reading& reading : run.readings) {
      out.flag(true);
      write_reading(out, reading);
    }
  }
  out.flag(false);
}

RecentReadings RecentReadings::read(ByteReader& in, ZoneIndex zone, Zones& zones) {
  const Instant from = in.instant();
  RecentReadings recent(Sensor::read(in, from, zone, zones), from);
  while (in.flag()) recent.add(read_reading(in));
  return recent;
}

}  // namespace headcount
