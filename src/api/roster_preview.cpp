#include "api/roster_preview.hpp"

#include "formats/roster_json.hpp"

namespace headcount {

json::object preview_of(std::span<const ListedMember> listed, const RosterChange& change,
                        const Rulebook& rulebook, Instant now) {
  constexpr std::size_t kSampled = 20;
  constexpr std::size_t kMostDifferences = 1000;
  const Roster& roster = rulebook.roster();
  const auto shown = [&](const Member* member) {
    return member ? json::value(to_json(*member, rulebook.timezone(), now)) : json::value();
  };
  json::array sample;
  for (const ListedMember& member : listed.first(std::min(listed.size(), kSampled)))
    sample.emplace_back(to_json(member.as_record(), rulebook.timezone(), now));

  json::array differences;
  std::size_t added = 0;
  std::size_t changed = 0;
  const auto list = [&](const std::string& person_id, const Member* after) {
    if (differences.size() == kMostDifferences) return;
    differences.push_back(
        {{"person_id", person_id}, {"before", shown(roster.find(person_id))}, {"after", shown(after)}});
  };
  // What could be lost comes first, as the list may be cut short.
  std::vector<std::string> removed = change.removed;
  for (const Member& member : change.put) {
    if (member.is_leaver()) removed.push_back(member.person_id);
  }
  for (const std::string& person_id : removed) list(person_id, nullptr);
  for (const bool known : {true, false}) {
    for (const Member& member : change.put) {
      const Member* before = roster.find(member.person_id);
      if (member.is_leaver() || (before != nullptr) != known || (before && *before == member)) continue;
      ++(known ? changed : added);
      list(member.person_id, &member);
    }
  }
  return {{"people", listed.size()}, {"sample", std::move(sample)}, {"added", added},
          {"changed", changed},      {"removed", removed.size()},   {"differences", std::move(differences)}};
}

}  // namespace headcount
