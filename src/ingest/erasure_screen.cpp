#include "ingest/erasure_screen.hpp"

#include "counting/limits.hpp"
#include "formats/ids.hpp"
#include "live/known_people.hpp"

namespace headcount {
namespace {

const Tombstone* tombstone_of(const Pass& pass, Instant time, const Rulebook& rulebook) {
  const Erasures& erasures = rulebook.erasures();
  const Tombstone* of_card = pass.by_card ? erasures.find(Hashed::card, pass.id, time) : nullptr;
  // After the erasure, the card may have gone to someone else.
  if (of_card && (of_card->covered.contains(time) || !rulebook.roster().holder_of(pass.id, time)))
    return of_card;
  return erasures.find(Hashed::person, rulebook.roster().person_of(pass, time), time);
}

/// Where the alias is within a zone, if it is there in that session. An empty one stands for any.
std::optional<Presence> find_alias(LiveState& live, const std::string& alias, const std::string& zone_id,
                                   const std::string& session) {
  bool in_session = session.empty();
  if (!in_session)
    live.each_person({&alias, 1}, [&](std::string_view, std::span<const Move> moves, const Zones&) {
      each_open_session(moves, [&](std::string_view open) { in_session |= open == session; });
    });
  const PeoplePage page = in_session ? live.people({.zone_id = zone_id, .person_id = alias}) : PeoplePage{};
  return page.people.empty() ? std::nullopt : std::optional(page.people.front());
}

std::string top_zone_above(std::string zone_id, const SiteSettings& settings) {
  while (!settings.parent_of(zone_id).empty()) zone_id = settings.parent_of(zone_id);
  return zone_id;
}

}  // namespace

bool ErasureScreen::asks_live_state(std::span<const Event> events, const Rulebook& rulebook, Instant now) {
  if (rulebook.erasures().linked_aliases().empty()) return false;
  return std::ranges::any_of(events, [&](const Event& event) {
    const auto* pass = std::get_if<Pass>(&event.what);
    const Tombstone* tombstone =
        pass ? tombstone_of(*pass, event.stamped ? now : event.timestamp, rulebook) : nullptr;
    return tombstone && tombstone->linked();
  });
}

Pseudonym ErasureScreen::pseudonym_for(const std::string& person_id, const Tombstone& tombstone,
                                       const SharedRulebook& rulebook) const {
  if (tombstone.linked()) return {person_id, rulebook, tombstone.alias, tombstone.salt};
  constexpr std::size_t kAliasDigits = 24;
  const std::string digits = Erasures::hash_of(salt_, Hashed::person, tombstone.hash).substr(0, kAliasDigits);
  return {person_id, rulebook, std::string(kAliasPrefix) + digits, salt_};
}

ErasureScreen::Outcome ErasureScreen::screen(Event& event, Fingerprint fingerprint,
                                             const SharedRulebook& rulebook, const Site::State& state) {
  if (salt_.empty()) salt_ = new_trace_id();
  Outcome outcome;
  outcome.repeated =
      event.stamped && event.has_identity() &&
      rulebook->erasures().find(Hashed::event, text_of(fingerprint), event.timestamp) != nullptr;
  if (outcome.repeated) return outcome;
  if (std::holds_alternative<Pass>(event.what)) {
    screen_pass(event, rulebook, state, outcome);
  } else {
    screen_roll_call(event, rulebook, outcome);
  }
  return outcome;
}

void ErasureScreen::screen_pass(Event& event, const SharedRulebook& rulebook, const Site::State& state,
                                Outcome& outcome) {
  const Pass& pass = std::get<Pass>(event.what);
  const Tombstone* tombstone = tombstone_of(pass, event.timestamp, *rulebook);
  if (!tombstone) {
    // A card that had no holder when its swipes were erased may have been given one since.
    if (pass.by_card && !event.stamped && rulebook->erasures().find(Hashed::person, pass.id, event.timestamp))
      outcome.other_form = std::make_unique<Event>(event);
    return;
  }
  const Pseudonym pseudonym =
      pseudonym_for(rulebook->roster().person_of(pass, event.timestamp), *tombstone, rulebook);
  const std::string& alias = pseudonym.alias();
  const std::string session = pseudonym.disguise(pass.session_id);
  const bool open =
      tombstone->linked() && !ended_.contains({alias, session}) && !ended_.contains({alias, ""});
  const bool leaving = pass.direction == Direction::out;

  if (tombstone->covered.contains(event.timestamp) ||
      (open && leaving && (state.fault || find_alias(*state.live, alias, event.zone_id, session)))) {
    if (open && leaving && event.timestamp >= tombstone->covered.to &&
        top_zone_above(event.zone_id, rulebook->settings()) == event.zone_id)
      ended_.emplace(alias, session);
    // The card may have become theirs only after the erasure.
    if (pass.by_card && !event.stamped) outcome.other_form = std::make_unique<Event>(event);
    outcome.renamed = pseudonym.rename(event);
    return;
  }
  if (!event.stamped && (leaving || event.timestamp < tombstone->covered.to + kMaxLead)) {
    outcome.other_form = std::make_unique<Event>(event);
    pseudonym.rename(*outcome.other_form);
  }
  if (!open || leaving || state.fault) return;
  if (const std::optional<Presence> stay = find_alias(*state.live, alias, "", session);
      stay && stay->last_seen < event.timestamp) {
    outcome.exit = std::make_unique<Event>(
        Event{.what = Pass{.id = alias, .direction = Direction::out, .session_id = session},
              .zone_id = top_zone_above(stay->zone_id, rulebook->settings()),
              .timestamp = event.timestamp,
              .stamped = true});
  }
}

void ErasureScreen::screen_roll_call(Event& event, const SharedRulebook& rulebook, Outcome& outcome) const {
  for (const std::string& id : std::vector(std::get<RollCall>(event.what).present)) {
    const Tombstone* tombstone = rulebook->erasures().find(Hashed::person, id, event.timestamp);
    if (tombstone && tombstone->covered.contains(event.timestamp))
      outcome.renamed |= pseudonym_for(id, *tombstone, rulebook).rename(event);
  }
}

}  // namespace headcount
