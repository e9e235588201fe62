#include "history/room_filter.hpp"

#include <algorithm>
#include <ranges>

#include "counting/limits.hpp"

namespace headcount {

RoomFilter::RoomFilter(const Rulebook& rulebook, Window window, const std::optional<Subject>& subject,
                       std::string_view rooms_below)
    : subject_(subject),
      rooms_below_(rooms_below),
      last_(rulebook.epoch_at(window.to - kMoment).settings.get()) {
  if (subject && subject->door) return;
  for_one_room_ = subject.has_value();
  for (const Epoch& epoch : rulebook.epochs()) {
    if (!epoch.span.overlaps(window)) continue;
    const SiteSettings& settings = *epoch.settings;
    const auto is_room_then = [&](const std::string& zone_id) {
      return settings.rule_for(zone_id) != nullptr;
    };
    for_one_room_ = for_one_room_ && is_room_then(subject->id);
    if (settings.zone_rules.empty()) continue;
    ruled_.push_back(&settings);
    const auto is_ranked = [&](const auto& rule) {
      return !rooms_below.empty() && settings.is_within(rule.second.parent_id, rooms_below);
    };
    const auto is_dropped = [&](const auto& rule) { return !last_->zone_rules.contains(rule.first); };
    // A room may have become an ordinary zone since.
    wants_rooms_ |= subject ? is_room_then(subject->id)
                            : std::ranges::any_of(settings.zone_rules, is_ranked) ||
                                  std::ranges::any_of(settings.zone_rules, is_dropped) ||
                                  std::ranges::any_of(std::views::keys(last_->zones), is_room_then);
  }
}

bool RoomFilter::wants(const Subject& subject) {
  if (subject_) return subject == *subject_;
  if (!is_room(subject)) return !subject.door;
  if (rooms_below_.empty() || !last_->is_within(subject.id, rooms_below_)) return false;
  if (listed_.size() < kMaxZones) listed_.insert(subject.id);
  too_many_ |= !listed_.contains(subject.id);
  return listed_.contains(subject.id);
}

bool RoomFilter::sums(const Subject& subject, const Figures& figures) {
  const auto is_room_under = [&](const SiteSettings* settings) {
    return settings->rule_for(subject.id) != nullptr;
  };
  if (figures.sensor_in > 0 && !subject.door &&
      (is_room(subject) || std::ranges::any_of(ruled_, is_room_under)))
    sensed_.insert(subject.id);
  return !is_room(subject) || sensed_.contains(subject.id) || wants(subject);
}

bool RoomFilter::needs_another_pass() {
  return !sensed_.empty() && !for_one_room_ && !std::exchange(second_pass_, true);
}

}  // namespace headcount
