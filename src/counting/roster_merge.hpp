#pragma once

// Merges a list of people, or an edit of one person, into a roster. Only the fields that are given change,
// and what a person loses is ended rather than forgotten.

#include <absl/container/flat_hash_set.h>

#include <functional>

#include "counting/roster.hpp"

namespace headcount {

/// Which of a member's columns a list has. A column may be there and empty.
struct RosterColumns {
  bool name = false, groups = false, cards = false;
  bool from = false, until = false;  ///< The cards' dates.
  /// The memberships are all that the person has ever had. Otherwise they only give the dates of some groups.
  bool memberships = false;
};

/// One person as a list describes them.
struct ListedMember : Member {
  RosterColumns columns;
  std::vector<std::string> groups;  ///< The present ones, without dates. Sorted, without duplicates.

  /// Returns the record that this is on its own: a group without dates has always held.
  Member as_record() const;
};

enum class RosterMode : std::uint8_t {
  add,      ///< Groups and cards are added, an empty cell changes nothing, and a retired card stays retired.
  replace,  ///< The list is the whole truth for its columns, and whoever it leaves out is removed.
};

/// A change to one member that leaves alone whatever it does not name. Removals come before additions.
struct MemberEdit {
  std::optional<std::string> name;
  std::optional<std::vector<Membership>> memberships;
  std::vector<std::string> add_groups, remove_groups;
  /// A card with the same start is the same binding, whichever end it has.
  std::vector<Card> add_cards, remove_cards;
};

/// From when an edit of a roster holds.
struct RosterEditDates {
  Instant now;
  Instant midnight;  ///< The start of today.
  /// Whether one of today's lessons has been taken and is over. Groups then change now, and not at midnight.
  std::function<bool()> has_lesson_done = [] { return false; };
  std::optional<Instant> back_dated;  ///< kMinTime for always.
};

/// Collects the changes of one request. Each person may be named once. The roster must outlive it.
class RosterEditor {
 public:
  struct Changes {
    std::vector<Member> put;
    std::vector<std::string> removed;  ///< These leave no record.
  };

  RosterEditor(const Roster& roster, RosterEditDates dates) : roster_(roster), dates_(std::move(dates)) {}

  /// Refuses dates that leave a card no time.
  Result<void> merge(const ListedMember& listed, RosterMode mode);
  /// Like `merge`, but a column that `listed` lacks counts as empty.
  Result<void> replace(ListedMember listed);
  void edit(const Member& known, const MemberEdit& edit);
  void remove(const Member& known);

  Changes finish() &&;

 private:
  struct Pending {
    Member member;             ///< Its cards are only those that the request leaves it.
    std::vector<Card> before;  ///< All its cards before the request.
  };

  Instant cards_change_at() const { return dates_.back_dated.value_or(dates_.now); }
  Instant groups_change_at();
  bool had_members(const std::string& group);
  void join(Member& member, const std::string& group);
  void leave(Member& member, const std::function<bool(const std::string&)>& is_left);
  void merge_groups(Member& member, const ListedMember& listed, RosterMode mode);
  std::vector<Card> cards_with_past(const Pending& pending) const;

  const Roster& roster_;
  RosterEditDates dates_;
  std::optional<Instant> groups_change_at_;
  std::optional<absl::flat_hash_set<std::string_view>> old_groups_;
  std::vector<Pending> pending_;
  std::vector<std::string> removed_;
};

}  // namespace headcount
