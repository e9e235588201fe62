#include "ingest/edits/erase.hpp"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "counting/limits.hpp"
#include "formats/ids.hpp"
#include "ingest/audit_entries.hpp"
#include "ingest/edits/person_search.hpp"
#include "ingest/rebuild.hpp"

namespace headcount {
namespace {

/// No id can be taken out of a HyperLogLog, so history that has those is made again.
Instant first_sketched(const Rulebook& rulebook, Instant from) {
  for (const Epoch& epoch : rulebook.epochs()) {
    if (epoch.span.to > from && epoch.settings->distinct == DistinctMode::hll)
      return std::max(from, epoch.span.from);
  }
  return kNever;
}

/// Their events may all be gone, and they still be inside at the limit.
bool is_in_oldest_snapshot(const Stores& stores, const SiteHead& head, const Pseudonym& pseudonym) {
  Snapshot snapshot = HistoryReader(stores.journal, stores.history, head.key, [&](Position) {
                        return head;
                      }).snapshot_at(head.kept_from);
  return pseudonym.rename(snapshot);
}

/// One for their id and one for each card. Those of someone who is `inside` are linked to the alias, so that
/// their exit can still end the stay.
void add_tombstones(Erasure& erasure, const SiteHead& head, bool inside) {
  const Pseudonym& pseudonym = erasure.pseudonym;
  const Instant end = head.clock + kMoment;
  const auto add = [&](Hashed kind, const std::string& id, Window theirs) {
    Tombstone tombstone{head.rulebook->erasures().hash_of(kind, id),
                        {theirs.from, std::min(theirs.to, end)},
                        std::min(theirs.to, inside ? kNever : end + kMaxLead)};
    if (inside && theirs.to > end) {
      tombstone.alias = pseudonym.alias();
      tombstone.salt = pseudonym.salt();
    }
    if (!tombstone.covered.empty()) erasure.tombstones.push_back(std::move(tombstone));
  };
  add(Hashed::person, pseudonym.person_id(), {});
  const Member* member = head.rulebook->roster().record_of(pseudonym.person_id());
  if (!member) return;
  for (const Card& card : member->cards) add(Hashed::card, card.card_id, card.held);
}

SharedRulebook rulebook_after(const Rulebook& before, const Erasure& erasure) {
  Erasures erasures = before.erasures();
  for (const Tombstone& tombstone : erasure.tombstones) erasures.add(tombstone);
  std::vector<Member> stand_in;
  if (erasure.stand_in) stand_in.push_back(*erasure.stand_in);
  Roster others = before.roster().with(std::move(stand_in), {&erasure.pseudonym.person_id(), 1}).value();
  return std::make_shared<const Rulebook>(
      before.with_roster(std::move(others)).with_erasures(std::move(erasures)));
}

/// The erasure of one id, as of one head of its site.
struct Plan {
  Erasure erasure;
  Erased erased;
  Instant changed_from;  ///< The live count may differ from then on.
  Instant recount_from;  ///< History is made again from then on.
};

/// Nothing if nothing at all is known of the id. `notes` is how many notes have been purged so far.
std::optional<Plan> plan_erasure(const Stores& stores, const SiteHead& head, const PersonSearch& search,
                                 std::int64_t notes) {
  Erasure erasure = search.erasure();
  const std::string& person_id = search.pseudonym().person_id();
  const Member* member = head.rulebook->roster().record_of(person_id);
  const auto excuses = std::ranges::count(stores.excuses.list(head.key, {}), person_id, &Excuse::person_id);
  Erased erased{search.events(), member != nullptr, notes + excuses, head.position + 1};
  const Instant first_seen = is_in_oldest_snapshot(stores, head, erasure.pseudonym) ? head.kept_from
                             : erasure.minutes.empty()                              ? kNever
                                                                                    : erasure.minutes.front();
  const std::string person_hash = head.rulebook->erasures().hash_of(Hashed::person, person_id);
  if (first_seen == kNever && !member && erased.notes == 0 &&
      stores.purger.former_ids(head.key, person_hash).empty())
    return std::nullopt;
  if (member) {
    erasure.stand_in =
        Member{
            .person_id = erasure.pseudonym.alias(), .memberships = member->memberships, .left = member->left}
            .leaving(head.clock, head.clock);
  }
  const Instant changed_from = std::min(search.first_tie().value_or(kNever), head.clock);
  return Plan{std::move(erasure), std::move(erased), changed_from,
              std::min(changed_from, first_sketched(*head.rulebook, first_seen))};
}

Erased erase_id(const Stores& stores, Writer& writer, Site& site, const std::string& id,
                const std::string& actor) {
  const SiteHead first = site.state()->head;
  const Pseudonym pseudonym(id, first.rulebook);
  std::optional<PersonSearch> search(std::in_place, stores, first, pseudonym);
  // Before the record, since a second try would no longer know their name and cards.
  Erased erased{.notes = stores.purger.purge_notes_on(site.key(), pseudonym)};
  const auto plan_at = [&](const SiteHead& head) {
    if (!search->follow(head))
      search.emplace(stores, head, Pseudonym(id, head.rulebook, pseudonym.alias(), pseudonym.salt()));
    return plan_erasure(stores, head, *search, erased.notes);
  };
  const Rewrite renaming{{.among = Among::people},
                         [&](Event& event) { return search->pseudonym().rename(event); }};
  const auto recount_for = [&](const SiteHead& head) -> std::optional<Recount> {
    const std::optional<Plan> plan = plan_at(head);
    if (!plan) return std::nullopt;
    return Recount{.rulebook = rulebook_after(*head.rulebook, plan->erasure),
                   .rewrite = &renaming,
                   .erased = &search->pseudonym(),
                   .distrust_from = plan->changed_from};
  };
  rebuild(writer, site, recount_for,
          [&](SiteWriter& locked, const SiteHead& head, const std::shared_ptr<MemoryState>& fresh) {
            std::optional<Plan> plan = plan_at(head);
            erased.version = head.position;
            if (!plan || !fresh) return !plan;
            add_tombstones(plan->erasure, head,
                           !site.state()->live->people({.person_id = id}).people.empty());
            erased = plan->erased;
            const SharedRulebook rulebook = rulebook_after(*head.rulebook, plan->erasure);
            locked.commit(std::move(plan->erasure),
                          {rulebook,
                           fresh,
                           plan->recount_from,
                           {audit_entry(actor, "person_erased", {{"events", erased.events}})}});
            metrics::count(metrics::Rebuild::change);
            log::info(fmt::format("site={} erased a person events={} version={}", in_quotes(head.id),
                                  erased.events, erased.version));
            return true;
          });
  // And after the record, for what was noted in between. From then on, the stores refuse the id themselves.
  erased.notes += stores.purger.purge_notes_on(site.key(), search->pseudonym());
  return erased;
}

bool may_be_another_member(const std::string& id, const std::string& person_id, const Roster& roster) {
  return roster.record_of(id) != nullptr || std::ranges::any_of(roster.records(), [&](const Member& member) {
           return member.person_id != person_id && absl::EqualsIgnoreCase(member.name, id);
         });
}

/// The members who are known by this name or card, though it is not their id.
std::vector<std::string> members_known_as(const std::string& text, const Roster& roster) {
  std::vector<std::string> ids;
  if (roster.record_of(text)) return ids;
  for (const Member& member : roster.records()) {
    if (absl::EqualsIgnoreCase(member.name, text) ||
        std::ranges::count(member.cards, text, &Card::card_id) > 0)
      ids.push_back(member.person_id);
  }
  return ids;
}

}  // namespace

Erased erase_person(const Stores& stores, Writer& writer, Site& site, const std::string& person_id,
                    const std::string& actor) {
  const SiteHead head = site.state()->head;
  Erased sum;
  const auto erase = [&](const std::string& id) {
    const Erased one = erase_id(stores, writer, site, id, actor);
    sum = {sum.events + one.events, one.on_roster, sum.notes + one.notes, one.version, std::move(sum.left)};
  };
  // Their own id comes last, since its erasure takes away what leads to the others.
  for (const auto& [id, events] : find_other_ids(stores, head, person_id)) {
    if (may_be_another_member(id, person_id, head.rulebook->roster())) {
      sum.left.emplace(id, events);
    } else {
      erase(id);
    }
  }
  erase(person_id);
  const SiteHead after = site.state()->head;
  for (const std::string& id : members_known_as(person_id, head.rulebook->roster()))
    sum.left.emplace(id, PersonSearch(stores, after, Pseudonym(id, after.rulebook)).events());
  while (stores.purger.purge_truncated(after)) {
  }
  stores.purger.wipe();
  return sum;
}

void sweep_tombstones(const Stores& stores, Writer& writer, Site& site) {
  const auto sweep_for = [&](const Site::State& state) -> std::optional<TombstoneSweep> {
    const Erasures& erasures = state.head.rulebook->erasures();
    TombstoneSweep sweep{stores.now()};
    for (const std::string& alias : erasures.linked_aliases()) {
      if (state.live->people({.person_id = alias}).people.empty()) sweep.unlinked.insert(alias);
    }
    // Tombstones that expire within an hour of each other share a record.
    const Instant expiry = std::min(erasures.first_expiry() + std::chrono::hours{1},
                                    std::max(erasures.first_expiry(), erasures.last_expiry()));
    if (sweep.unlinked.empty() && sweep.now - stores.clock.doubted() < expiry) return std::nullopt;
    return sweep;
  };
  if (const Site::SharedState state = site.state(); state->behind || !sweep_for(*state)) return;
  writer.run(site, [&](SiteWriter& locked) {
    const SiteHead head = locked.settle();
    const std::optional<TombstoneSweep> sweep = sweep_for(*site.state());
    if (!sweep) return;
    Erasures erasures = head.rulebook->erasures();
    erasures.sweep(*sweep);
    locked.commit(*sweep,
                  {std::make_shared<const Rulebook>(head.rulebook->with_erasures(std::move(erasures)))});
  });
  stores.purger.wipe();
}

}  // namespace headcount
