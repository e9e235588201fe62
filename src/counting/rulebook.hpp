#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "counting/calendar.hpp"
#include "counting/roster.hpp"
#include "counting/settings.hpp"

namespace headcount {

/// A stretch of time that is counted under one set of settings. It starts at a period start.
struct Epoch {
  Window span;
  std::shared_ptr<const SiteSettings> settings;
  Calendar calendar;
};

/// All that a site's figures depend on besides its events: its settings through time, and its roster.
/// Immutable, so any thread may read one.
class Rulebook {
 public:
  /// Settings that apply to all time, and an empty roster.
  explicit Rulebook(SiteSettings settings);

  /// `from` is a period start, or kDawn. Earlier periods keep their settings.
  Rulebook with_settings(SiteSettings settings, Instant from) const;
  Rulebook with_roster(Roster roster) const;

  /// In order; together they cover all time.
  const std::vector<Epoch>& epochs() const { return epochs_; }
  const Epoch& epoch_at(Instant time) const;

  // Today's.
  const SiteSettings& settings() const { return *epochs_.back().settings; }
  const TimeZone& timezone() const { return epochs_.back().calendar.zone(); }
  const Roster& roster() const { return *roster_; }

  Window period_at(Instant time) const;
  /// The last period that is over at `time`.
  Window period_before(Instant time) const { return period_at(period_at(time).from - kMoment); }

  /// The start of the oldest period whose events are to be kept at `now`; kDawn if all are.
  Instant retention_limit(Instant now) const;

  /// Divides a window; the first and last bucket may be cut short. Refuses more than `most`.
  Result<std::vector<Window>> buckets(Window window, Step step, std::size_t most) const;

  /// The earliest time at which the other's settings give different figures, if there is one.
  std::optional<Instant> first_difference(const Rulebook& other) const;

 private:
  std::vector<Epoch> epochs_;
  std::shared_ptr<const Roster> roster_;
};

using SharedRulebook = std::shared_ptr<const Rulebook>;

}  // namespace headcount
