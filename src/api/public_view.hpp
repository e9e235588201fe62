#pragma once

// What anyone may see of a public zone, and its three forms.

#include "counting/level.hpp"
#include "formats/json.hpp"
#include "history/outlook.hpp"

namespace headcount {

struct PublicView {
  std::string site_id, zone_id, name;
  Instant time;
  TimeZone time_zone;
  /// If this is false, no form shows a number of people or a capacity.
  bool shows_count = false;

  Level level = Level::unknown;
  Heads heads;  ///< Means nothing if the level is unknown.
  std::optional<std::int64_t> capacity;

  std::shared_ptr<const Outlook> outlook;
  std::optional<std::vector<Window>> openings;  ///< Of the next day; nothing if the settings do not say.

  std::optional<bool> is_open_in(Window window) const {
    if (!openings) return std::nullopt;
    return std::ranges::any_of(*openings, [&](Window opening) { return opening.overlaps(window); });
  }
  std::optional<bool> is_open() const { return is_open_in({time, time + kMoment}); }
  Level level_in(const Outlook::Hour& hour) const {
    return hour.expectation ? level_of(hour.expectation->expected, capacity, outlook->usual_peak)
                            : Level::unknown;
  }
};

enum class Language : std::uint8_t { english, chinese };

json::object public_document(const PublicView& view);
/// A page with no script.
std::string public_page(const PublicView& view, Language language);
std::string public_badge(const PublicView& view, Language language);

}  // namespace headcount
