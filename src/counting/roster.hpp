#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "counting/event.hpp"
#include "counting/problem.hpp"
#include "counting/time.hpp"

namespace headcount {

struct Card {
  std::string card_id;
  Window held;  ///< All time unless the roster says otherwise.
  /// It ended by being taken off the roster, and not by an `until` that someone gave. So a list may bring it
  /// back, or give it to someone else.
  bool removed = false;

  bool operator==(const Card&) const = default;
};

struct Membership {
  std::string group;
  Window held;

  bool operator==(const Membership&) const = default;
};

/// One person who is on a roster, or was.
struct Member {
  std::string person_id;
  std::string name;
  std::vector<Membership> memberships;  ///< As tidy_memberships leaves them.
  std::vector<Card> cards;
  Instant left = kNever;  ///< When they were taken off the roster.

  bool is_leaver() const { return left != kNever; }
  /// Everyone is in the group "" until they leave.
  bool is_in(std::string_view group, Instant time) const;
  /// Sorted.
  std::vector<std::string> groups_at(Instant time) const;
  /// Returns the record of someone who leaves: memberships end at `groups_end`, and cards at `time`.
  Member leaving(Instant time, Instant groups_end) const;

  bool operator==(const Member&) const = default;
};

/// Sorts by group and time, joins the memberships of a group that touch, and drops the empty ones.
void tidy_memberships(std::vector<Membership>& memberships);

/// Who belongs to a site, and who held which card when. A roster is immutable. A changed roster shares nearly
/// all its memory with the original.
class Roster {
  using SharedMember = std::shared_ptr<const Member>;

 public:
  Roster() = default;

  /// Refuses a person who is listed twice, and a card that two people hold at one time.
  static Result<Roster> of(std::vector<Member> members) { return Roster().with(std::move(members), {}); }
  /// Returns the roster without `removed`, and with `put` added or wholly replaced. It refuses what `of`
  /// refuses.
  Result<Roster> with(std::vector<Member> put, std::span<const std::string> removed) const;

  /// Returns a range of Member, sorted by id, with the leavers.
  auto records() const {
    return members_ |
           std::views::transform([](const SharedMember& member) -> const Member& { return *member; });
  }
  /// The same without the leavers.
  auto members() const {
    return records() | std::views::filter([](const Member& member) { return !member.is_leaver(); });
  }
  /// Returns null for a leaver.
  const Member* find(std::string_view person_id) const;
  /// Also finds a leaver.
  const Member* record_of(std::string_view person_id) const;
  /// Returns an empty name for someone who has no record.
  std::string_view name_of(std::string_view person_id) const;

  /// Whether anyone is, was or will be in the group.
  bool has_group(std::string_view group) const;

  /// Returns the ids of everyone who holds or held the card.
  std::vector<std::string> holders_of(std::string_view card_id) const;

  /// Returns the id of the person who held the card at `time`, or null if nobody did.
  const std::string* holder_of(std::string_view card_id, Instant time) const;

  /// Like holder_of, but for a day after a card was removed an `out` is still its old holder's, who would
  /// otherwise stay in the count. Null for a pass with no card.
  const std::string* holder_of(const Pass& pass, Instant time) const;

  /// Returns the id of the person who made the pass. If nobody held the card, that is the card's id.
  const std::string& person_of(const Pass& pass, Instant time) const {
    const std::string* holder = pass.by_card ? holder_of(pass, time) : nullptr;
    return holder ? *holder : pass.id;
  }

  /// Returns the cards whose holders differ between the two rosters, keyed by the time of the first
  /// difference.
  std::map<Instant, std::vector<std::string>> cards_that_differ(const Roster& other) const;

 private:
  struct Holding {
    Window held;
    std::string person_id;
    bool removed = false;
  };

  using Holdings = absl::flat_hash_map<std::string, std::vector<Holding>>;  ///< By card, in order of time.
  static constexpr std::size_t kShards = 64;

  static std::size_t shard_of(std::string_view card_id) {
    return std::hash<std::string_view>{}(card_id) % kShards;
  }
  std::span<const Holding> holdings_of(std::string_view card_id) const;
  static Result<void> sort_and_check(const std::string& card_id, std::vector<Holding>& holdings);

  std::vector<SharedMember> members_;
  /// A change copies only the shards of its own cards. An empty shard may be null.
  std::array<std::shared_ptr<const Holdings>, kShards> holdings_;
};

}  // namespace headcount
