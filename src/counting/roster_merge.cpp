#include "counting/roster_merge.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace headcount {
namespace {

/// The binding among `cards` that a listed card speaks of: the one with its start, or else the latest that
/// it overlaps. Null if it is a new one.
Card* binding_of(std::vector<Card>& cards, const Card& listed, bool has_from) {
  Card* latest = nullptr;
  for (Card& card : cards) {
    if (card.card_id != listed.card_id) continue;
    if (has_from && card.held.from == listed.held.from) return &card;
    if (card.held.overlaps(listed.held) && (!latest || latest->held.from < card.held.from)) latest = &card;
  }
  return latest;
}

std::vector<Card> with_cards_added(std::vector<Card> cards, const ListedMember& listed, Instant now) {
  for (const Card& card : listed.cards) {
    Card* binding = binding_of(cards, card, listed.columns.from);
    if (!binding) {
      cards.push_back(card);
      continue;
    }
    Window& held = binding->held;
    // A later start would take past swipes away.
    if (card.held.from != kMinTime) held.from = std::min(held.from, card.held.from);
    if (card.held.to != kNever && (held.to > now || card.held.to < held.to)) held.to = card.held.to;
  }
  return cards;
}

std::vector<Card> with_cards_replaced(std::vector<Card> known, const ListedMember& listed, Instant now) {
  const RosterColumns& columns = listed.columns;
  const auto is_listed = [&](const Card& card) {
    return std::ranges::count(listed.cards, card.card_id, &Card::card_id) > 0;
  };
  // A list with no column for it says nothing of the cards that people used to have.
  std::vector<Card> cards;
  for (const Card& card : known) {
    if (!columns.until && (is_listed(card) ? !columns.from : card.held.to <= now)) cards.push_back(card);
  }
  for (Card card : listed.cards) {
    const Card* binding = binding_of(known, card, columns.from);
    if (binding && !columns.from && !columns.until) continue;
    if (binding && !columns.from) card.held.from = binding->held.from;
    if (binding && !columns.until) card.held.to = binding->held.to;
    cards.push_back(std::move(card));
  }
  return cards;
}

std::vector<Card> without_removed(std::vector<Card> cards) {
  std::erase_if(cards, [](const Card& card) { return card.removed; });
  return cards;
}

/// An old list must not bring a lost card back. The cards that went with a leaver do come back with them.
ListedMember without_lost_cards(ListedMember listed, const Member& known) {
  std::erase_if(listed.cards, [&](const Card& card) {
    return std::ranges::any_of(known.cards, [&](const Card& old) {
      return old.removed && old.held.to != known.left && old.card_id == card.card_id &&
             old.held.overlaps(card.held);
    });
  });
  return listed;
}

bool is_same_binding(const Card& one, const Card& other) {
  return one.card_id == other.card_id && one.held.from == other.held.from;
}

/// A listed membership replaces those of its group that it overlaps.
void overlay(std::vector<Membership>& memberships, std::span<const Membership> listed) {
  std::erase_if(memberships, [&](const Membership& known) {
    return std::ranges::any_of(listed, [&](const Membership& one) {
      return one.group == known.group && one.held.overlaps(known.held);
    });
  });
  memberships.insert(memberships.end(), listed.begin(), listed.end());
}

}  // namespace

Member ListedMember::as_record() const {
  Member member = static_cast<const Member&>(*this);
  for (const std::string& group : groups) {
    if (std::ranges::count(memberships, group, &Membership::group) == 0)
      member.memberships.push_back({group});
  }
  tidy_memberships(member.memberships);
  return member;
}

Instant RosterEditor::groups_change_at() {
  if (dates_.back_dated) return *dates_.back_dated;
  if (!groups_change_at_) groups_change_at_ = dates_.has_lesson_done() ? dates_.now : dates_.midnight;
  return *groups_change_at_;
}

bool RosterEditor::had_members(const std::string& group) {
  if (!old_groups_) {
    old_groups_.emplace();
    for (const Member& member : roster_.records()) {
      for (const Membership& membership : member.memberships) old_groups_->insert(membership.group);
    }
  }
  return old_groups_->contains(group);
}

void RosterEditor::join(Member& member, const std::string& group) {
  if (member.is_in(group, dates_.now) && !dates_.back_dated) return;
  Instant from = had_members(group) || dates_.back_dated ? groups_change_at() : kMinTime;
  Instant to = kNever;
  for (const auto& [known, held] : member.memberships) {
    if (known != group) continue;
    // Someone who left the group earlier today was taken out by mistake.
    if (held.to >= dates_.midnight) from = std::min(from, held.to);
    if (held.contains(dates_.now)) to = held.to;
  }
  member.memberships.push_back({group, {from, to}});
}

void RosterEditor::leave(Member& member, const std::function<bool(const std::string&)>& is_left) {
  for (auto& [group, held] : member.memberships) {
    const bool concerned = dates_.back_dated ? held.from <= dates_.now : held.contains(dates_.now);
    if (concerned && is_left(group)) held.to = std::min(held.to, groups_change_at());
  }
}

void RosterEditor::merge_groups(Member& member, const ListedMember& listed, RosterMode mode) {
  const bool replace = mode == RosterMode::replace;
  const std::vector<std::string> present = member.groups_at(dates_.now);
  // A program that reads a record and sends it back has changed either the memberships or the groups.
  const bool untouched = listed.columns.memberships && listed.memberships == member.memberships;
  const bool rewritten = listed.columns.memberships && !untouched;
  const std::span<const Membership> dated = untouched ? std::span<const Membership>() : listed.memberships;
  const auto has_dates = [&](const std::string& group) {
    return std::ranges::count(dated, group, &Membership::group) > 0;
  };
  if (replace && rewritten) member.memberships.clear();
  overlay(member.memberships, dated);
  if (replace && listed.columns.groups) {
    leave(member, [&](const std::string& group) {
      return !has_dates(group) && !std::ranges::binary_search(listed.groups, group);
    });
  }
  for (const std::string& group : listed.groups) {
    if (!has_dates(group) && !(rewritten && std::ranges::binary_search(present, group))) join(member, group);
  }
  tidy_memberships(member.memberships);
}

Result<void> RosterEditor::merge(const ListedMember& listed, RosterMode mode) {
  const Member* known = roster_.record_of(listed.person_id);
  Member member = known ? *known : Member{listed.person_id};
  member.left = kNever;
  const bool replace = mode == RosterMode::replace;
  if (!listed.name.empty() || (replace && listed.columns.name)) member.name = listed.name;
  merge_groups(member, listed, mode);

  std::vector<Card> before = member.cards;
  member.cards = without_removed(before);
  if (!known) {
    member.cards = listed.cards;
  } else if (listed.columns.cards) {
    member.cards = replace ? with_cards_replaced(member.cards, listed, dates_.now)
                           : with_cards_added(member.cards, without_lost_cards(listed, *known), dates_.now);
  } else if (known->left >= dates_.midnight) {
    // Someone who was removed earlier today, as by the wrong file, comes back with their cards.
    for (const Card& card : before) {
      if (card.removed && card.held.to == known->left && !roster_.holder_of(card.card_id, dates_.now))
        member.cards.push_back({card.card_id, {card.held.from, kNever}});
    }
  }
  for (const Card& card : member.cards) {
    if (!card.held.empty()) continue;
    return refuse("bad_roster", fmt::format("card \"{}\" of \"{}\" would end before it starts; give it both "
                                            "a `from` and an `until`",
                                            card.card_id, member.person_id));
  }
  pending_.push_back({std::move(member), std::move(before)});
  return {};
}

Result<void> RosterEditor::replace(ListedMember listed) {
  const bool dated = listed.columns.memberships;
  listed.columns = {true, listed.columns.groups || !dated, true, true, true, dated};
  return merge(listed, RosterMode::replace);
}

void RosterEditor::edit(const Member& known, const MemberEdit& edit) {
  Pending pending{known, known.cards};
  Member& member = pending.member;
  member.name = edit.name.value_or(member.name);
  member.memberships = edit.memberships.value_or(member.memberships);
  leave(member, [&](const std::string& group) { return std::ranges::count(edit.remove_groups, group) > 0; });
  for (const std::string& group : edit.add_groups) join(member, group);
  tidy_memberships(member.memberships);

  member.cards = without_removed(known.cards);
  for (const Card& card : edit.remove_cards) {
    std::erase_if(member.cards, std::bind_front(is_same_binding, card));
    // A card that was removed before can be removed again from an earlier time.
    for (Card& old : pending.before)
      old.removed &= !is_same_binding(old, card) || old.held.to <= cards_change_at();
  }
  for (const Card& card : edit.add_cards) {
    std::erase_if(member.cards, std::bind_front(is_same_binding, card));
    member.cards.push_back(card);
  }
  pending_.push_back(std::move(pending));
}

void RosterEditor::remove(const Member& known) {
  if (dates_.back_dated == kMinTime) return removed_.push_back(known.person_id);
  const Instant groups_end = known.memberships.empty() ? dates_.now : groups_change_at();
  pending_.push_back({known.leaving(cards_change_at(), groups_end)});
}

std::vector<Card> RosterEditor::cards_with_past(const Pending& pending) const {
  std::vector<Card> cards;
  std::vector<Card> listed = pending.member.cards;
  for (Card old : pending.before) {
    bool redated = false;
    for (Card& card : listed) {
      if (card.card_id != old.card_id) continue;
      redated |= card.held.overlaps(old.held);
      card.removed |= old.removed && card.held == old.held;
    }
    if (!old.removed && old.held.to > cards_change_at())
      old = {old.card_id, {old.held.from, cards_change_at()}, true};
    if (!redated && !old.held.empty()) cards.push_back(std::move(old));
  }
  for (Card& card : listed) {
    if (std::ranges::count(cards, card) == 0) cards.push_back(std::move(card));
  }
  return std::ranges::is_permutation(cards, pending.before) ? pending.before : cards;
}

RosterEditor::Changes RosterEditor::finish() && {
  // By card, who gave it up and when.
  absl::flat_hash_map<std::string, std::vector<std::pair<std::string_view, Instant>>> given_up;
  absl::flat_hash_set<std::string_view> edited(removed_.begin(), removed_.end());
  for (const Pending& pending : pending_) {
    edited.insert(pending.member.person_id);
    for (const Card& card : cards_with_past(pending)) {
      if (card.removed) given_up[card.card_id].emplace_back(pending.member.person_id, card.held.to);
    }
  }
  const auto handed_on_at = [&](const std::string& card_id, const std::string& person_id) {
    Instant last = kMinTime;
    if (const auto found = given_up.find(card_id); found != given_up.end()) {
      for (const auto& [holder, time] : found->second)
        last = holder == person_id ? last : std::max(last, time);
    }
    for (const std::string& holder : roster_.holders_of(card_id)) {
      if (edited.contains(holder)) continue;
      for (const Card& card : roster_.record_of(holder)->cards) {
        if (card.removed && card.card_id == card_id) last = std::max(last, card.held.to);
      }
    }
    return last;
  };
  for (Pending& pending : pending_) {
    for (Card& card : pending.member.cards) {
      if (card.held.from != kMinTime || card.removed) continue;
      if (const Instant from = handed_on_at(card.card_id, pending.member.person_id); from < card.held.to)
        card.held.from = from;
    }
  }
  Changes changes{.removed = std::move(removed_)};
  for (Pending& pending : pending_) {
    pending.member.cards = cards_with_past(pending);
    changes.put.push_back(std::move(pending.member));
  }
  return changes;
}

}  // namespace headcount
