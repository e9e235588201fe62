#include "counting/zones.hpp"

#include <map>

namespace headcount {

Layout::Layout(const Epoch& epoch, Names& ids)
    : settings_(*epoch.settings), span_(epoch.span), shortest_stay_(epoch.settings->max_stay) {
  const SiteSettings& site = *epoch.settings;
  undeclared_ = {.max_stay = site.max_stay,
                 .ttl = site.ttl_of(site.max_stay),
                 .carry_over = site.carry_over,
                 .reset = site.reset,
                 .hours = site.hours_of("")};

  std::multimap<std::string_view, ZoneIndex> children;
  for (const auto& [id, zone] : site.zones) children.emplace(zone.parent_id, ids.intern(id));
  rules_.assign(ids.end(), undeclared_);
  rules_[kSite].depth = 0;

  const auto inherit = [&](const ZoneSettings& own, ZoneIndex parent) {
    const ZoneRules& above = rules_[parent];
    shortest_stay_ = std::min(shortest_stay_, own.max_stay.value_or(above.max_stay));
    return ZoneRules{.parent = parent,
                     .depth = above.depth + 1,
                     .max_stay = own.max_stay.value_or(above.max_stay),
                     .ttl = own.max_stay ? site.ttl_of(*own.max_stay) : above.ttl,
                     .carry_over = own.carry_over.value_or(above.carry_over),
                     .reset = own.reset.value_or(above.reset),
                     .hours = own.hours ? &*own.hours : above.hours,
                     .sensors_only = own.count_from == CountFrom::sensors};
  };
  const auto descend = [&](const auto& self, ZoneIndex parent) -> void {
    const auto [begin, end] = children.equal_range(ids[parent]);
    for (auto child = begin; child != end; ++child) {
      const ZoneIndex zone = child->second;
      const ZoneSettings& own = site.zones.at(ids[zone]);
      rules_[zone] = inherit(own, parent);
      rules_[zone].declared = &own;
      rules_[zone].first = static_cast<std::uint32_t>(tree_.size());
      tree_.push_back(zone);
      self(self, zone);
    }
    rules_[parent].last = static_cast<std::uint32_t>(tree_.size());
  };
  descend(descend, kSite);
  for (const auto& [pattern, own] : site.zone_rules)
    rooms_.emplace_back(inherit(own, ids.intern(own.parent_id))).rules.rule = &own;
}

void Layout::match_rules(const Names& ids) {
  while (!rooms_.empty() && rule_of_.size() < ids.end()) {
    const auto zone = static_cast<ZoneIndex>(rule_of_.size());
    const auto rooms = std::ranges::find(rooms_, settings_.rule_for(ids[zone]),
                                         [](const Rooms& each) { return each.rules.rule; });
    rule_of_.push_back(rooms == rooms_.end() ? kNoRule : static_cast<std::uint16_t>(rooms - rooms_.begin()));
    if (rooms != rooms_.end()) rooms->zones.push_back(zone);
  }
}

void Zones::match_rules() {
  for (const std::unique_ptr<Layout>& layout : layouts_) {
    if (layout) layout->match_rules(ids_);
  }
}

Zones::Zones(SharedRulebook rulebook) {
  ids_.intern("");
  use(std::move(rulebook));
}

void Zones::use(SharedRulebook rulebook) {
  rulebook_ = std::move(rulebook);
  layouts_.clear();
  layouts_.resize(rulebook_->epochs().size());
  period_ = {kMinTime, kMinTime};
  look_up(kNever);
}

const Layout& Zones::look_up(Instant time) {
  const Epoch& epoch = rulebook_->epoch_at(time);
  auto& layout = layouts_[&epoch - rulebook_->epochs().data()];
  if (!layout) {
    layout = std::make_unique<Layout>(epoch, ids_);
    match_rules();
  }
  recent_ = layout.get();
  return *layout;
}

Instant Zones::period_end(Instant time) {
  if (!period_.contains(time)) period_ = rulebook_->period_at(time);
  return period_.to;
}

Instant Zones::deadline(ZoneIndex zone, Instant time) {
  const ZoneRules& rules = at(time)[zone];
  return rules.carry_over ? time + rules.ttl : std::min(time + rules.ttl, period_end(time));
}

Instant Zones::next_reset(ZoneIndex zone, Instant time) {
  Instant start = period_end(time);
  while (start < kNever && at(start)[zone].reset == Reset::never) start = at(start).span().to;
  return std::min(start, kNever);
}

Instant Zones::end_of_estimates(ZoneIndex zone, Instant time) {
  Instant end = at(time).span().to;
  while (end < kNever && at(end)[zone].reset == Reset::automatic) end = at(end).span().to;
  return std::min(end, kNever);
}

}  // namespace headcount
