#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "counting/names.hpp"
#include "counting/rulebook.hpp"

namespace headcount {

using ZoneIndex = Names::Index;

/// The zone above the top-level ones. Its id is "".
inline constexpr ZoneIndex kSite = 0;

/// One zone's settings, with the inherited values filled in.
struct ZoneRules {
  ZoneIndex parent = kSite;
  std::uint32_t depth = 1;  ///< 0 for the site.
  Duration max_stay{}, ttl{};
  bool carry_over = true;
  Reset reset = Reset::automatic;
  const OpeningHours* hours = nullptr;
  bool sensors_only = false;
  const ZoneSettings* declared = nullptr;  ///< Null for a zone that only events name.
  const ZoneSettings* rule =
      nullptr;  ///< Set for a room: a zone that is not declared, and that a rule matches.
  std::uint32_t first = 0, last = 0;  ///< The range of the zone and its descendants in Layout::tree.
};

/// The forest of zones in one epoch.
class Layout {
 public:
  Layout(const Epoch& epoch, Names& ids);

  const Window& span() const { return span_; }

  /// The shortest `max_stay` of any zone.
  Duration shortest_stay() const { return shortest_stay_; }

  const ZoneRules& operator[](ZoneIndex zone) const {
    if (zone < rule_of_.size() && rule_of_[zone] != kNoRule) return rooms_[rule_of_[zone]].rules;
    return zone < rules_.size() ? rules_[zone] : undeclared_;
  }

  /// Whether `zone` is `outer` or lies below it.
  bool within(ZoneIndex zone, ZoneIndex outer) const {
    const std::uint32_t depth = (*this)[outer].depth;
    while ((*this)[zone].depth > depth) zone = (*this)[zone].parent;
    return zone == outer;
  }

  /// The declared zones at and below `zone`, each before its children.
  std::span<const ZoneIndex> tree(ZoneIndex zone) const {
    return std::span(tree_).subspan((*this)[zone].first, (*this)[zone].last - (*this)[zone].first);
  }

  /// Visits `zone` and all the zones below it, rooms included.
  void each_within(ZoneIndex zone, const auto& visit) const {
    if (!(*this)[zone].declared) visit(zone);
    for (const ZoneIndex below : tree(zone)) visit(below);
    for (const Rooms& rooms : rooms_) {
      if (!within(rooms.rules.parent, zone)) continue;
      for (const ZoneIndex room : rooms.zones) visit(room);
    }
  }

  /// Finds the rule of each zone that has been given an index since the last call.
  void match_rules(const Names& ids);

 private:
  /// The zones that one rule has matched.
  struct Rooms {
    ZoneRules rules;
    std::vector<ZoneIndex> zones;
  };
  static constexpr std::uint16_t kNoRule = UINT16_MAX;

  const SiteSettings& settings_;
  std::vector<Rooms> rooms_;
  std::vector<std::uint16_t> rule_of_;  ///< By zone, an index into rooms_.
  Window span_;
  Duration shortest_stay_;
  ZoneRules undeclared_;
  std::vector<ZoneRules> rules_;
  std::vector<ZoneIndex> tree_;
};

/// Gives a site's zones their indexes, and looks up a zone's rules at any time. Results are cached, so only
/// the const members are safe to share between threads.
class Zones {
 public:
  explicit Zones(SharedRulebook rulebook);

  const Rulebook& rulebook() const { return *rulebook_; }
  const SharedRulebook& shared_rulebook() const { return rulebook_; }
  /// Switches to another rulebook. Zones keep their indexes, and all earlier Layout references become
  /// invalid.
  void use(SharedRulebook rulebook);

  ZoneIndex intern(std::string_view id) {
    const ZoneIndex known = ids_.end();
    const ZoneIndex zone = ids_.intern(id);
    if (zone >= known) match_rules();
    return zone;
  }
  std::optional<ZoneIndex> find(std::string_view id) const { return ids_.find(id); }
  const std::string& id(ZoneIndex zone) const { return ids_[zone]; }
  ZoneIndex end() const { return ids_.end(); }

  const Layout& today() const { return *layouts_.back(); }
  const Layout& at(Instant time) { return recent_->span().contains(time) ? *recent_ : look_up(time); }

  /// When a stay that starts at `time` ends, if its event gives no `expires_at`.
  Instant deadline(ZoneIndex zone, Instant time);

  /// The first period start after `time` that ends a plain sensor count, or kNever. It either returns the
  /// count to 0, or hands it to an estimator.
  Instant next_reset(ZoneIndex zone, Instant time);
  /// The first time after `time` from which the zone's count is no longer estimated, or kNever.
  Instant end_of_estimates(ZoneIndex zone, Instant time);

 private:
  const Layout& look_up(Instant time);
  void match_rules();
  Instant period_end(Instant time);

  SharedRulebook rulebook_;
  Names ids_;
  std::vector<std::unique_ptr<Layout>> layouts_;  ///< By epoch, made when first needed.
  const Layout* recent_ = nullptr;
  Window period_{kMinTime, kMinTime};
};

}  // namespace headcount
