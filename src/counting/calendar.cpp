#include "counting/calendar.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace headcount {
namespace {

namespace chrono = std::chrono;
using chrono::days;
using chrono::floor;
using chrono::local_days;

constexpr absl::CivilSecond kCivilEpoch{1970, 1, 1};

absl::Time to_absl(Instant time) { return absl::FromUnixMicros(time.time_since_epoch().count()); }
Instant from_absl(absl::Time time) { return Instant{Duration{absl::ToUnixMicros(time)}}; }

/// The loader also takes file paths and "localtime", which would make a site depend on its machine.
bool looks_like_iana_name(const std::string& name) {
  const auto allowed = [](unsigned char c) {
    return std::isalnum(c) || c == '/' || c == '_' || c == '-' || c == '+';
  };
  return !name.empty() && name.size() <= 64 && std::isupper(static_cast<unsigned char>(name.front())) &&
         std::ranges::all_of(name, allowed);
}

}  // namespace

Result<TimeZone> TimeZone::named(const std::string& name) {
  TimeZone found;
  if (looks_like_iana_name(name) && absl::LoadTimeZone(name, &found.zone_)) return found;
  return refuse(
      "bad_timezone",
      fmt::format("timezone \"{:.64}\" is not known; use an IANA name such as Europe/Berlin", name));
}

Instant TimeZone::instant_of(LocalTime local) const {
  const auto whole = floor<chrono::seconds>(local);
  return from_absl(zone_.At(kCivilEpoch + whole.time_since_epoch().count()).pre) + (local - whole);
}

chrono::seconds TimeZone::offset_at(Instant time) const {
  return chrono::seconds{zone_.At(to_absl(time)).offset};
}

Instant TimeZone::next_change(Instant time) const {
  absl::TimeZone::CivilTransition change;
  if (!zone_.NextTransition(to_absl(time), &change)) return kNever;
  return from_absl(zone_.At(change.to).trans);
}

Calendar::Calendar(const SiteSettings& settings)
    : zone_(TimeZone::named(settings.timezone).value()), periods_(settings.periods) {}

Window Calendar::between(std::span<const TimeOfDay> times, Instant time) const {
  // A clock change can put local times out of order, or drop a whole day, so look at all that are near.
  const local_days today = floor<days>(zone_.local_of(time));
  Window found{Instant::min(), Instant::max()};
  for (local_days day = today - days{2}; day <= today + days{2}; day += days{1}) {
    for (const TimeOfDay time_of_day : times) {
      const Instant start = zone_.instant_of(day + time_of_day);
      if (start <= time) {
        found.from = std::max(found.from, start);
      } else {
        found.to = std::min(found.to, start);
      }
    }
  }
  return found;
}

Instant Calendar::next_on_clock(Duration length, Instant time) const {
  const LocalTime local = zone_.local_of(time);
  const LocalTime midnight = floor<days>(local);
  const Duration next = std::min<Duration>(((local - midnight) / length + 1) * length, days{1});
  const Instant boundary = time + (midnight + next - local);
  const Instant change = zone_.next_change(time);
  if (boundary < change) return boundary;
  // The clock changes first. That ends the bucket unless the clock then reads a time inside the same one.
  const Duration after = zone_.local_of(change) - midnight;
  const bool same_bucket = after > (local - midnight) / length * length && after < next;
  return same_bucket ? next_on_clock(length, change) : change;
}

Instant Calendar::next_boundary(Step step, Instant time, Instant origin) const {
  const auto first_after = [&](LocalTime local, auto advance) {
    while (zone_.instant_of(local) <= time) local = advance(local);
    return zone_.instant_of(local);
  };
  const auto every = [](Duration length) { return [length](LocalTime local) { return local + length; }; };
  const local_days today = floor<days>(zone_.local_of(time));
  switch (step.unit) {
    case Step::Unit::period:
      return period_at(time).to;
    case Step::Unit::all:
      return kNever;
    case Step::Unit::hour:
      return next_on_clock(chrono::hours{1}, time);
    case Step::Unit::day:
      return first_after(today, every(days{1}));
    case Step::Unit::week:
      return first_after(today - (chrono::weekday{today} - chrono::Monday), every(days{7}));
    case Step::Unit::month:
      return first_after(today, [](LocalTime local) {
        const chrono::year_month_day date{floor<days>(local)};
        return LocalTime{local_days{(date.year() / date.month() + chrono::months{1}) / 1}};
      });
    case Step::Unit::duration:
      break;
  }
  if (step.length < days{1}) return next_on_clock(step.length, time);
  if (step.length % days{1} != Duration::zero())
    return origin + ((time - origin) / step.length + 1) * step.length;
  const local_days first = floor<days>(zone_.local_of(origin));
  return first_after(first + (today - first) / step.length * step.length, every(step.length));
}

}  // namespace headcount
