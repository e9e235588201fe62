#include "formats/files/roster_spellings.hpp"

#include <fmt/format.h>

#include "formats/files/words.hpp"
#include "formats/ids.hpp"
#include "formats/loose_spelling.hpp"

namespace headcount::files {
namespace {

void adopt_groups(std::span<ListedMember> members, const Roster& roster) {
  absl::flat_hash_map<std::string, std::string> adopted, by_letters;
  for (const Member& member : roster.members()) {
    for (const auto& [group, held] : member.memberships) {
      if (adopted.try_emplace(group, group).second) by_letters.try_emplace(folded(group), group);
    }
  }
  const auto adopt = [&](std::string& group) {
    const auto [known, is_new] = adopted.try_emplace(group);
    if (is_new) known->second = by_letters.try_emplace(folded(group), group).first->second;
    group = known->second;
  };
  for (ListedMember& member : members) {
    std::ranges::for_each(member.groups, adopt);
    std::ranges::for_each(member.memberships, adopt, &Membership::group);
  }
}

}  // namespace

Result<void> adopt_spellings(std::vector<ListedMember>& members, const Roster& roster, bool replace) {
  adopt_groups(members, roster);
  absl::flat_hash_set<std::string_view> listed;
  for (const Member& member : members) listed.insert(member.person_id);
  absl::flat_hash_map<std::pair<std::string, std::string>, const Member*> unlisted;  // By loose id and name.
  for (const Member& member : roster.members()) {
    if (member.name.empty() || listed.contains(member.person_id)) continue;
    const bool by_name = member.person_id == member.name;
    unlisted.try_emplace({by_name ? "" : loose_spelling(member.person_id), folded(member.name)}, &member);
  }
  if (unlisted.empty()) return {};
  for (Member& member : members) {
    if (roster.record_of(member.person_id)) continue;
    const std::string name = folded(member.name);
    if (const auto same = unlisted.extract({loose_spelling(member.person_id), name})) {
      member.person_id = same.mapped()->person_id;
    } else if (!replace && unlisted.contains({"", name})) {
      return refuse(
          "bad_roster",
          fmt::format("{0} is on the roster with their name as their id, and the file gives {0} the id {1}; "
                      "take the first off the roster, or add a namesake by hand",
                      in_quotes(member.name), in_quotes(member.person_id)));
    }
  }
  std::ranges::sort(members, {}, &Member::person_id);
  return {};
}

}  // namespace headcount::files
