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

std::map<Instant, std::vector<std::string>> Roster::cards_that_differ(const Roster& other) const {
  absl::flat_hash_map<std::string, Instant> first;
  for (const Roster* roster : {this, &other}) {
    for (const auto& [card_id, holdings] : roster->holdings_) {
      for (const Holding& holding : holdings) {
        for (const Instant time : {holding.held.from, holding.held.to}) {
          const std::string* mine = holder_of(card_id, time);
          const std::string* theirs = other.holder_of(card_id, time);
          if (mine && theirs ? *mine == *theirs : mine == theirs) continue;
          Instant& earliest = first.try_emplace(card_id, time).first->second;
          earliest = std::min(earliest, time);
        }
      }
    }
  }
  std::map<Instant, std::vector<std::string>> cards;
  for (const auto& [card_id, time] : first) cards[time].push_back(card_id);
  return cards;
}

}  // namespace headcount
