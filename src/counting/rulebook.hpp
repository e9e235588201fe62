#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "counting/calendar.hpp"
#include "counting/erasures.hpp"
#include "counting/event.hpp"
#include "counting/roster.hpp"
#include "counting/settings.hpp"

namespace headcount {

/// A stretch of time that is counted under one set of settings. It starts at a period start.
struct Epoch {
  Window span;
  std::shared_ptr<const SiteSettings> settings;
  Calendar calendar;
};

/// All that a site's figures depend on besides its events: its settings through time, and its roster. A
/// rulebook also holds the site's time zones and erasures, which are needed to recognise an event that is
/// sent again. It is immutable, so any thread may read it.
class Rulebook {
 public:
  /// Makes a rulebook whose settings apply to all time, with an empty roster.
  explicit Rulebook(SiteSettings settings);

  /// `from` is a period start, or kMinTime. Earlier periods keep their settings.
  Rulebook with_settings(SiteSettings settings, Instant from) const;
  Rulebook with_roster(Roster roster) const;
  /// Replaces the entries of the classes in `changed`.
  Rulebook with_former_classes(const FormerClasses& changed) const;
  Rulebook with_erasures(Erasures erasures) const;
  /// `names` is empty, or lists each time zone that the site has had since its first event, today's included.
  Rulebook with_time_zones(std::vector<std::string> names) const;

  /// The epochs are in order, and together cover all time.
  const std::vector<Epoch>& epochs() const { return epochs_; }
  const Epoch& epoch_at(Instant time) const;

  // Returns today's settings.
  const SiteSettings& settings() const { return *epochs_.back().settings; }
  const TimeZone& timezone() const { return epochs_.back().calendar.zone(); }
  const Roster& roster() const { return *roster_; }
  const Erasures& erasures() const { return *erasures_; }
  const FormerClasses& former_classes() const { return *former_classes_; }
  /// Whether the site has a class, or had one.
  bool has_timetable() const { return !settings().classes.empty() || !former_classes_->empty(); }

  /// The list is empty while the site has had only one time zone. Time zones are numbered from 1, in this
  /// order.
  const std::vector<std::string>& time_zone_names() const { return time_zone_names_; }
  std::span<const TimeZone> time_zones() const { return time_zones_; }
  /// The number of today's time zone.
  std::uint16_t time_zone_number() const;
  /// Returns the time zone that a time with no offset was read in, given its Event::time_zone.
  const TimeZone& time_zone_numbered(std::uint16_t number) const {
    if (number == Event::kAssumedTimeZone) number = 1;
    return number == 0 || number > time_zones_.size() ? timezone() : time_zones_[number - 1];
  }

  /// Whether `time` is on one of the dates that today's settings list as closed.
  bool is_closed_at(Instant time) const {
    return !settings().closed.empty() && is_closed(settings().closed, timezone().date_of(time));
  }

  Window period_at(Instant time) const;
  /// The last period that is over at `time`.
  Window period_before(Instant time) const { return period_at(period_at(time).from - kMoment); }

  /// The start of the oldest period whose events are to be kept at `now`; kMinTime if all are.
  Instant retention_limit(Instant now) const;
  /// The first date whose lessons are to be kept at `now`; kMinDate if all are.
  Date attendance_limit(Instant now) const;

  /// Divides a window into buckets, of which the first and last may be cut short. Refuses more than `most`.
  Result<std::vector<Window>> buckets(Window window, Step step, std::size_t most) const;

  /// Returns the earliest time at which the two rulebooks' settings give different figures, if any.
  std::optional<Instant> first_difference(const Rulebook& other) const;

 private:
  std::vector<Epoch> epochs_;
  std::shared_ptr<const Roster> roster_;
  std::shared_ptr<const Erasures> erasures_ = std::make_shared<const Erasures>();
  std::shared_ptr<const FormerClasses> former_classes_ = std::make_shared<const FormerClasses>();
  std::vector<std::string> time_zone_names_;
  std::vector<TimeZone> time_zones_;
};

using SharedRulebook = std::shared_ptr<const Rulebook>;

/// Reinterprets an event's times, which were read as wall-clock times in `from`, as wall-clock times in `to`.
void reread(Event& event, const TimeZone& from, const TimeZone& to);

}  // namespace headcount
