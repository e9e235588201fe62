#include "counting/recent_readings.hpp"

#include <algorithm>

namespace headcount {
namespace {

constexpr std::size_t kShortestRun = 32;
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

}  // namespace

RecentReadings::RecentReadings(Sensor opening, Instant from) { runs_.push_back({from, std::move(opening)}); }

bool RecentReadings::add(Reading reading) {
  if (reading.time < runs_.front().from) return false;
  const auto run = std::ranges::upper_bound(runs_, reading.time, {}, &Run::from) - 1;
  first_changed_ = std::min<std::size_t>(first_changed_, run - runs_.begin());
  run->readings.push_back(std::move(reading));
  return true;
}

RecentReadings::Now RecentReadings::at(Instant now, ZoneIndex zone, Zones& zones) {
  Sensor sensor = runs_[first_changed_].opening;
  for (std::size_t run = first_changed_; run + 1 < runs_.size(); ++run) {
    each_instant(runs_[run].readings, [&](std::span<Reading> instant, Instant time) {
      sensor.advance(time, zone, zones);
      sensor.apply(instant, zone, zones);
    });
    sensor.advance(runs_[run + 1].from, zone, zones);
    runs_[run + 1].opening = sensor;
  }

  Instant good_until = kNever;
  std::vector<Reading> last = std::exchange(runs_.back().readings, {});
  each_instant(last, [&](std::span<Reading> instant, Instant time) {
    sensor.advance(std::min(time, now), zone, zones);
    if (time > now) {
      good_until = std::min({good_until, time, sensor.next_change()});
    } else if (runs_.back().readings.size() >= std::max(kShortestRun, sensor.counters())) {
      runs_.push_back({time, sensor});
    }
    sensor.apply(instant, zone, zones);
    std::ranges::move(instant, std::back_inserter(runs_.back().readings));
  });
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
