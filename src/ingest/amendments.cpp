#include "ingest/amendments.hpp"

#include <fmt/core.h>

#include "formats/ids.hpp"
#include "log/log.hpp"
#include "sites/recount.hpp"

namespace headcount {
namespace {

void amend(Committer& committer, Site& site, Standpoint standpoint, decltype(Record::what) change,
           Rulebook rulebook, std::optional<Instant> recount_from) {
  const Stores& stores = committer.stores();
  standpoint.rulebook = std::make_shared<const Rulebook>(std::move(rulebook));
  std::shared_ptr<LiveState> live;
  if (recount_from) {
    Past past(stores.journal, stores.history, site.key(), [&] { return standpoint; });
    past.distrust_from(*recount_from);
    live = recount(stores, past);
    live->set_activity(site.state()->live->activity());
  }
  const char* what = std::holds_alternative<RosterChange>(change) ? "roster" : "settings";
  committer.commit(site, std::move(change), standpoint.rulebook, std::move(live), recount_from);
  log::info(
      fmt::format("site={} changed its {} version={}", in_quotes(site.id()), what, standpoint.position + 1));
}

}  // namespace

Result<void> change_settings(Committer& committer, Site& site, SiteSettings settings,
                             std::optional<Instant> from) {
  const Standpoint standpoint = committer.settle(site);
  if (from > standpoint.clock)
    return refuse("bad_value", "from lies in the future; a change can only be back-dated");
  const Rulebook& before = *standpoint.rulebook;
  const bool unused = standpoint.events == 0 && committer.stores().sketches.names(site.key()).empty();
  const Instant start = unused ? kDawn : before.period_at(from.value_or(standpoint.clock)).from;
  Rulebook after = before.with_settings(settings, start);
  const std::optional<Instant> recount_from = before.first_difference(after);
  if (!recount_from && settings == before.settings()) return {};
  SettingsChange change{after.epochs().back().span.from, std::move(settings)};
  amend(committer, site, standpoint, std::move(change), std::move(after), recount_from);
  return {};
}

Result<void> change_roster(Committer& committer, Site& site, RosterChange change) {
  const Standpoint standpoint = committer.settle(site);
  const Roster& before = standpoint.rulebook->roster();
  absl::flat_hash_set<std::string_view> replaced(change.removed.begin(), change.removed.end());
  for (const Member& member : change.put) replaced.insert(member.person_id);
  std::vector<Member> members = change.put;
  for (const auto& [person_id, member] : before.members()) {
    if (!replaced.contains(person_id)) members.push_back(member);
  }
  Result<Roster> after = Roster::of(std::move(members));
  if (!after) return refuse(after.error());

  std::erase_if(change.put, [&](const Member& member) {
    const Member* known = before.find(member.person_id);
    return known && *known == member;
  });
  if (change.put.empty() && change.removed.empty()) return {};

  std::optional<Instant> recount_from;
  for (const auto& [differ_from, cards] : before.cards_that_differ(*after)) {
    const std::optional<Instant> swiped = committer.stores().journal.first_swipe(site.key(), cards);
    if (swiped) recount_from = std::min(recount_from.value_or(kNever), std::max(*swiped, differ_from));
  }
  amend(committer, site, standpoint, std::move(change), standpoint.rulebook->with_roster(*std::move(after)),
        recount_from);
  return {};
}

}  // namespace headcount
