#include "counting/roster.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace headcount {

Result<Roster> Roster::of(std::vector<Member> members) {
  Roster roster;
  for (Member& member : members) {
    for (const Card& card : member.cards)
      roster.holdings_[card.card_id].push_back({card.held, member.person_id});
    const std::string person_id = member.person_id;
    if (!roster.members_.emplace(person_id, std::move(member)).second) {
      return refuse("bad_roster", fmt::format("person_id \"{}\" is listed twice", person_id));
    }
  }
  for (auto& [card_id, holdings] : roster.holdings_) {
    std::ranges::sort(holdings, {}, [](const Holding& holding) { return holding.held.from; });
    const Holding* longest = &holdings.front();
    for (const Holding& holding : holdings) {
      if (holding.person_id != longest->person_id && holding.held.overlaps(longest->held)) {
        return refuse(
            "card_conflict",
            fmt::format("card \"{}\" is held by both \"{}\" and \"{}\" at one time; give the earlier "
                        "holder an `until` and the later one a `from`",
                        card_id, longest->person_id, holding.person_id));
      }
      if (holding.held.to > longest->held.to) longest = &holding;
    }
  }
  return roster;
}

const Member* Roster::find(std::string_view person_id) const {
  const auto found = members_.find(person_id);
  return found == members_.end() ? nullptr : &found->second;
}

std::string_view Roster::name_of(std::string_view person_id) const {
  const Member* member = find(person_id);
  return member ? std::string_view{member->name} : std::string_view{};
}

const std::string* Roster::holder_of(std::string_view card_id, Instant time) const {
  const auto found = holdings_.find(absl::string_view{card_id.data(), card_id.size()});
  if (found == holdings_.end()) return nullptr;
  for (const Holding& holding : found->second) {
    if (holding.held.contains(time)) return &holding.person_id;
  }
  return nullptr;
}

std::vector<std::string> Roster::cards_that_differ(const Roster& other) const {
  std::vector<std::string> cards;
  for (const auto& [card_id, holdings] : holdings_) {
    const auto theirs = other.holdings_.find(card_id);
    if (theirs == other.holdings_.end() || theirs->second != holdings) cards.push_back(card_id);
  }
  for (const auto& [card_id, holdings] : other.holdings_) {
    if (!holdings_.contains(card_id)) cards.push_back(card_id);
  }
  return cards;
}

}  // namespace headcount
