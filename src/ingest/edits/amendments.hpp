#pragma once

// Changes to a site's rulebook. `actor` is for the audit log. Each function may throw StoreError.
//
// A change is given as a function of the site as it stands. That function is called again if someone else
// changes the site first, so two changes never lose each other's work. What it throws is passed on.

#include <optional>

#include "counting/roster_merge.hpp"
#include "ingest/writer.hpp"

namespace headcount {

struct BackDating {
  std::optional<Instant> from;
  /// If set, only these classes and those that change are back-dated, and no other setting.
  std::optional<std::set<std::string>> only_classes;
};

/// The settings apply from the start of the period at `back_dating.from`, or else of the current one. While
/// the site has no events or sketches, they apply to all time. counting/classes.hpp says from when classes
/// apply.
Result<void> change_settings(Writer& writer, Site& site,
                             const std::function<SiteSettings(const SiteHead&)>& edit,
                             const BackDating& back_dating = {}, const std::string& actor = "");

/// Gives `reset = "auto"` to a site of format 1 that never changed `reset` or `periods`, from its current
/// period on. It does nothing for any other site.
void adopt_new_defaults(Writer& writer, Site& site);

/// Returns how many events these settings would delete that the site's present retention keeps.
std::int64_t events_lost_by(const Stores& stores, const SiteHead& site, const SiteSettings& settings);

/// Returns an editor of the head's roster whose changes hold from today, unless they are back-dated.
RosterEditor roster_editor(const Stores& stores, const SiteHead& head,
                           std::optional<Instant> back_dated = {});
RosterChange change_of(RosterEditor&& editor);

/// RosterChange::put adds or wholly replaces those people. A card that is bound claims its earlier swipes.
Result<void> change_roster(Writer& writer, Site& site,
                           const std::function<RosterChange(const SiteHead&)>& edit,
                           const std::string& actor = "");

/// Adopts the edits that were made to one site's roster directly in the database. An invalid edit is undone
/// instead, listed as rejected and raised as an alert. So are all the edits if together they give a card two
/// holders.
void adopt_roster_edits(Writer& writer, Site& site);

}  // namespace headcount
