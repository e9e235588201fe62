#include "counting/rulebook.hpp"

#include <algorithm>

#include "counting/limits.hpp"

namespace headcount {
namespace {

Epoch epoch_from(Instant from, SiteSettings settings) {
  Calendar calendar(settings);
  return {
      {from, Instant::max()}, std::make_shared<const SiteSettings>(std::move(settings)), std::move(calendar)};
}

}  // namespace

Rulebook::Rulebook(SiteSettings settings)
    : epochs_{epoch_from(kMinTime, std::move(settings))}, roster_(std::make_shared<const Roster>()) {}

Rulebook Rulebook::with_settings(SiteSettings settings, Instant from) const {
  Rulebook next = *this;
  std::vector<Epoch>& epochs = next.epochs_;
  std::erase_if(epochs, [&](const Epoch& epoch) { return epoch.span.from >= from; });
  if (!epochs.empty() && count_alike(*epochs.back().settings, settings)) {
    from = epochs.back().span.from;
    epochs.pop_back();
  }
  if (!epochs.empty()) epochs.back().span.to = from;
  epochs.push_back(epoch_from(from, std::move(settings)));
  return next;
}

Rulebook Rulebook::with_roster(Roster roster) const {
  Rulebook next = *this;
  next.roster_ = std::make_shared<const Roster>(std::move(roster));
  return next;
}

Rulebook Rulebook::with_former_classes(const FormerClasses& changed) const {
  Rulebook next = *this;
  if (changed.empty()) return next;
  FormerClasses all = *former_classes_;
  for (const auto& [id, versions] : changed) all[id] = versions;
  std::erase_if(all, [](const auto& entry) { return entry.second.empty(); });
  next.former_classes_ = std::make_shared<const FormerClasses>(std::move(all));
  return next;
}

Rulebook Rulebook::with_erasures(Erasures erasures) const {
  Rulebook next = *this;
  next.erasures_ = std::make_shared<const Erasures>(std::move(erasures));
  return next;
}

Rulebook Rulebook::with_time_zones(std::vector<std::string> names) const {
  Rulebook next = *this;
  next.time_zones_.clear();
  for (const std::string& name : names)
    next.time_zones_.push_back(TimeZone::named(name).value_or(TimeZone{}));
  next.time_zone_names_ = std::move(names);
  return next;
}

std::uint16_t Rulebook::time_zone_number() const {
  const auto today = std::ranges::find(time_zone_names_, settings().timezone);
  return static_cast<std::uint16_t>(1 + (today - time_zone_names_.begin()));
}

void reread(Event& event, const TimeZone& from, const TimeZone& to) {
  set_time(event, to.instant_of(from.local_of(event.timestamp)));
  if (auto* pass = std::get_if<Pass>(&event.what);
      pass && !pass->has_ttl && pass->expires_at.value_or(kNever) < kNever)
    pass->expires_at = std::max(to.instant_of(from.local_of(*pass->expires_at)), event.timestamp + kMoment);
}

const Epoch& Rulebook::epoch_at(Instant time) const {
  return *std::partition_point(epochs_.begin(), epochs_.end() - 1,
                               [&](const Epoch& epoch) { return epoch.span.to <= time; });
}

Window Rulebook::period_at(Instant time) const {
  const Epoch& epoch = epoch_at(time);
  const Window period = epoch.calendar.period_at(time);
  return {std::max(period.from, epoch.span.from), std::min(period.to, epoch.span.to)};
}

Instant Rulebook::retention_limit(Instant now) const {
  const Duration retention = settings().retention.value_or(kForever);
  return retention >= now - kMinTime ? kMinTime : period_at(now - retention).from;
}

Date Rulebook::attendance_limit(Instant now) const {
  const Duration retention = settings().attendance_retention.value_or(kForever);
  return retention >= now - kMinTime ? kMinDate : timezone().date_of(now - retention);
}

Result<std::vector<Window>> Rulebook::buckets(Window window, Step step, std::size_t most) const {
  std::vector<Window> buckets;
  for (Instant from = window.from; from < window.to; from = buckets.back().to) {
    if (buckets.size() == most) return refuse(too_many_buckets(most));
    const Instant next = step.unit == Step::Unit::period
                             ? period_at(from).to
                             : epoch_at(from).calendar.next_boundary(step, from, window.from);
    buckets.push_back({from, std::min(next, window.to)});
  }
  return buckets;
}

std::optional<Instant> Rulebook::first_difference(const Rulebook& other) const {
  for (Instant time = kMinTime; time != Instant::max();) {
    const Epoch& mine = epoch_at(time);
    const Epoch& theirs = other.epoch_at(time);
    if (mine.settings != theirs.settings && !count_alike(*mine.settings, *theirs.settings)) return time;
    time = std::min(mine.span.to, theirs.span.to);
  }
  return std::nullopt;
}

}  // namespace headcount
