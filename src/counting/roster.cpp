#include "counting/roster.hpp"

#include <fmt/format.h>

#include <absl/container/flat_hash_set.h>
#include <algorithm>

namespace headcount {

bool Member::is_in(std::string_view group, Instant time) const {
  if (group.empty()) return time < left;
  return std::ranges::any_of(memberships, [&](const Membership& membership) {
    return membership.group == group && membership.held.contains(time);
  });
}

std::vector<std::string> Member::groups_at(Instant time) const {
  std::vector<std::string> groups;
  for (const auto& [group, held] : memberships) {
    if (held.contains(time)) groups.push_back(group);
  }
  return groups;
}

Member Member::leaving(Instant time, Instant groups_end) const {
  Member leaver = *this;
  leaver.left = std::min(left, time);
  for (Membership& membership : leaver.memberships)
    membership.held.to = std::min(membership.held.to, groups_end);
  tidy_memberships(leaver.memberships);
  for (Card& card : leaver.cards) {
    if (card.held.to > time) card = {card.card_id, {card.held.from, time}, true};
  }
  std::erase_if(leaver.cards, [](const Card& card) { return card.held.empty(); });
  return leaver;
}

void tidy_memberships(std::vector<Membership>& memberships) {
  std::ranges::sort(memberships, {},
                    [](const Membership& one) { return std::tie(one.group, one.held.from); });
  std::vector<Membership> tidy;
  for (Membership& next : memberships) {
    if (next.held.empty()) continue;
    if (tidy.empty() || tidy.back().group != next.group || tidy.back().held.to < next.held.from) {
      tidy.push_back(std::move(next));
    } else {
      tidy.back().held.to = std::max(tidy.back().held.to, next.held.to);
    }
  }
  memberships = std::move(tidy);
}

Result<Roster> Roster::with(std::vector<Member> put, std::span<const std::string> removed) const {
  std::ranges::sort(put, {}, &Member::person_id);
  if (const auto twice = std::ranges::adjacent_find(put, {}, &Member::person_id); twice != put.end())
    return refuse("bad_roster", fmt::format("person_id \"{}\" is listed twice", twice->person_id));
  Roster next;
  next.holdings_ = holdings_;
  std::array<Holdings*, kShards> copied{};
  const auto own_holdings = [&](const std::string& card_id) -> std::vector<Holding>& {
    const std::size_t shard = shard_of(card_id);
    if (!copied[shard]) {
      auto copy =
          holdings_[shard] ? std::make_shared<Holdings>(*holdings_[shard]) : std::make_shared<Holdings>();
      copied[shard] = copy.get();
      next.holdings_[shard] = std::move(copy);
    }
    return (*copied[shard])[card_id];
  };
  absl::flat_hash_set<const Member*> gone;
  const auto drop = [&](const std::string& person_id) {
    const Member* member = record_of(person_id);
    if (!member) return;
    gone.insert(member);
    for (const Card& card : member->cards)
      std::erase_if(own_holdings(card.card_id),
                    [&](const Holding& holding) { return holding.person_id == person_id; });
  };
  std::ranges::for_each(removed, drop);
  std::ranges::for_each(put, drop, &Member::person_id);

  next.members_.reserve(members_.size() + put.size());
  auto old = members_.begin();
  const auto keep_until = [&](auto end) {
    for (; old != end; ++old) {
      if (!gone.contains(old->get())) next.members_.push_back(*old);
    }
  };
  for (Member& member : put) {
    for (const Card& card : member.cards)
      own_holdings(card.card_id).push_back({card.held, member.person_id, card.removed});
    keep_until(std::ranges::lower_bound(old, members_.end(), member.person_id, {}, &Member::person_id));
    next.members_.push_back(std::make_shared<const Member>(std::move(member)));
  }
  keep_until(members_.end());

  for (Holdings* shard : copied) {
    if (!shard) continue;
    absl::erase_if(*shard, [](const auto& card) { return card.second.empty(); });
    for (auto& [card_id, holdings] : *shard) {
      if (const Result<void> sound = sort_and_check(card_id, holdings); !sound) return refuse(sound.error());
    }
  }
  return next;
}

Result<void> Roster::sort_and_check(const std::string& card_id, std::vector<Holding>& holdings) {
  std::ranges::sort(holdings, {}, [](const Holding& holding) { return holding.held.from; });
  const Holding* longest = &holdings.front();
  for (const Holding& holding : holdings) {
    if (holding.person_id != longest->person_id && holding.held.overlaps(longest->held)) {
      return refuse("card_conflict",
                    fmt::format("card \"{}\" is held by both \"{}\" and \"{}\" at one time; give the earlier "
                                "holder an `until` and the later one a `from`",
                                card_id, longest->person_id, holding.person_id));
    }
    if (holding.held.to > longest->held.to) longest = &holding;
  }
  return {};
}

const Member* Roster::record_of(std::string_view person_id) const {
  const auto found = std::ranges::lower_bound(members_, person_id, std::less<>{}, &Member::person_id);
  return found == members_.end() || (*found)->person_id != person_id ? nullptr : found->get();
}

const Member* Roster::find(std::string_view person_id) const {
  const Member* member = record_of(person_id);
  return member && !member->is_leaver() ? member : nullptr;
}

std::string_view Roster::name_of(std::string_view person_id) const {
  const Member* member = record_of(person_id);
  return member ? std::string_view{member->name} : std::string_view{};
}

bool Roster::has_group(std::string_view group) const {
  return std::ranges::any_of(records(), [&](const Member& member) {
    return std::ranges::count(member.memberships, group, &Membership::group) > 0;
  });
}

std::span<const Roster::Holding> Roster::holdings_of(std::string_view card_id) const {
  const Holdings* shard = holdings_[shard_of(card_id)].get();
  if (!shard) return {};
  const auto found = shard->find(absl::string_view{card_id.data(), card_id.size()});
  return found == shard->end() ? std::span<const Holding>() : found->second;
}

std::vector<std::string> Roster::holders_of(std::string_view card_id) const {
  std::vector<std::string> ids;
  for (const Holding& holding : holdings_of(card_id)) ids.push_back(holding.person_id);
  return ids;
}

const std::string* Roster::holder_of(std::string_view card_id, Instant time) const {
  for (const Holding& holding : holdings_of(card_id)) {
    if (holding.held.contains(time)) return &holding.person_id;
  }
  return nullptr;
}

const std::string* Roster::holder_of(const Pass& pass, Instant time) const {
  if (!pass.by_card) return nullptr;
  const std::string* last = nullptr;
  for (const auto& [held, person_id, removed] : holdings_of(pass.id)) {
    if (held.contains(time)) return &person_id;
    if (held.to <= time) last = removed && time - held.to < std::chrono::days{1} ? &person_id : nullptr;
  }
  return pass.direction == Direction::out ? last : nullptr;
}

std::map<Instant, std::vector<std::string>> Roster::cards_that_differ(const Roster& other) const {
  absl::flat_hash_map<std::string, Instant> first;
  std::vector<const Holdings*> unshared;
  for (std::size_t shard = 0; shard < kShards; ++shard) {
    if (holdings_[shard] != other.holdings_[shard])
      unshared.insert(unshared.end(), {holdings_[shard].get(), other.holdings_[shard].get()});
  }
  std::erase(unshared, nullptr);
  for (const Holdings* shard : unshared) {
    for (const auto& [card_id, holdings] : *shard) {
      for (const Holding& holding : holdings) {
        const Pass exit{card_id, Direction::out, true};
        for (const Instant time : {holding.held.from, holding.held.to}) {
          const std::string* mine = holder_of(exit, time);
          const std::string* theirs = other.holder_of(exit, time);
          const bool held_alike = !holder_of(card_id, time) == !other.holder_of(card_id, time);
          if (held_alike && (mine && theirs ? *mine == *theirs : mine == theirs)) continue;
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
