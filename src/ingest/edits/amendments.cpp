#include "ingest/edits/amendments.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "base/metrics.hpp"
#include "formats/ids.hpp"
#include "formats/roster_json.hpp"
#include "history/attendance.hpp"
#include "ingest/audit_entries.hpp"
#include "ingest/edits/reversal.hpp"
#include "ingest/rebuild.hpp"
#include "sites/alerting.hpp"
#include "storage/rulebook_rows.hpp"

namespace headcount {
namespace {

/// A change of the rulebook, worked out for one head of its site.
struct Amendment {
  Record::Body change;
  SharedRulebook rulebook;
  AuditEntry audit;
  /// From when the change makes the events up to a later head count differently, if it does.
  std::function<std::optional<Instant>(const SiteHead&)> recount_from;
  bool needs_no_events = false;  ///< It holds only while the site has none.
};
/// With no Amendment, there is nothing to change.
using Prepared = Result<std::optional<Amendment>>;

Result<void> amend(Writer& writer, Site& site, const std::function<Prepared(const SiteHead&)>& prepare) {
  Prepared prepared;
  const auto plan = [&](const SiteHead& head) -> std::optional<Recount> {
    prepared = prepare(head);
    const std::optional<Instant> from =
        prepared && *prepared ? (*prepared)->recount_from(head) : std::nullopt;
    if (!from) return std::nullopt;
    const auto* settings = std::get_if<SettingsChange>(&(*prepared)->change);
    return Recount{.rulebook = (*prepared)->rulebook,
                   .rewrite = settings && settings->reversal ? &*settings->reversal : nullptr,
                   .distrust_from = *from};
  };
  rebuild(writer, site, plan,
          [&](SiteWriter& locked, const SiteHead& head, const std::shared_ptr<MemoryState>& fresh) {
            if (!prepared || !*prepared) return true;
            Amendment& amendment = **prepared;
            const std::optional<Instant> recount_from = amendment.recount_from(head);
            if ((recount_from && !fresh) || (amendment.needs_no_events && head.events > 0)) return false;
            const char* what = std::holds_alternative<RosterChange>(amendment.change) ? "roster" : "settings";
            locked.commit(std::move(amendment.change),
                          {amendment.rulebook, fresh, recount_from, {std::move(amendment.audit)}});
            if (fresh) metrics::count(metrics::Rebuild::change);
            log::info(fmt::format("site={} changed its {} version={}", in_quotes(site.id()), what,
                                  head.position + 1));
            return true;
          });
  return prepared.map([](const auto&) {});
}

/// Where settings that are not back-dated begin: with the current period. If they take back a change of time
/// zone within the period that it was made in, they begin where that change did, so the period is whole
/// again.
Instant start_of_change(const SiteHead& site, const SiteSettings& settings) {
  const std::vector<Epoch>& epochs = site.rulebook->epochs();
  const Instant changed = epochs.back().span.from;
  if (epochs.size() > 1 && settings.timezone != epochs.back().settings->timezone &&
      changed >= site.kept_from) {
    const Epoch& earlier = epochs[epochs.size() - 2];
    if (settings.timezone == earlier.settings->timezone &&
        earlier.calendar.period_at(site.clock).from <= changed)
      return changed;
  }
  return site.rulebook->period_at(site.clock).from;
}

/// Lists the names and cards that the change takes from people, so that an erasure can still find them.
void note_former_ids(RosterChange& change, const Rulebook& before, const Roster& after) {
  const Erasures& hashes = before.erasures();
  const auto note_losses_of = [&](const std::string& person_id) {
    const Member* was = before.roster().record_of(person_id);
    const Member* is = after.record_of(person_id);
    if (!was) return;
    const auto lose = [&](const std::string& id) {
      change.former_ids.push_back({hashes.hash_of(Hashed::person, person_id), hashes.hash_of_other_id(id)});
    };
    if (!was->name.empty() && (!is || is->name != was->name)) lose(was->name);
    for (const Card& card : was->cards) {
      const auto is_kept = [&](const Card& kept) {
        return kept.card_id == card.card_id && kept.removed <= card.removed;
      };
      if (!is || std::ranges::none_of(is->cards, is_kept)) lose(card.card_id);
    }
  };
  std::ranges::for_each(change.removed, note_losses_of);
  std::ranges::for_each(change.put, note_losses_of, &Member::person_id);
}

Result<ListedMember> member_of(const RosterEdit& edit, const TimeZone& zone) {
  const Result<json::value> row = parse_json(edit.member);
  if (!row) return refuse(row.error());
  Result<ListedMember> member = read_member(*row, zone, "member");
  if (member && member->person_id != edit.person_id)
    return refuse("bad_value", "member.person_id is not the row's person_id");
  // The row stays as it was typed, and must mean the same if the site's time zone changes.
  if (member && member != read_member(*row, {}, "member"))
    return refuse("bad_value", "from and until need an offset here, such as 2026-09-01T00:00:00+08:00");
  return member;
}

void undo(SiteWriter& locked, std::span<const RosterEdit> edits, const Problem& problem) {
  const SiteHead head = locked.head();
  RosterChange change;
  std::vector<Rejection> rejected;
  for (const RosterEdit& edit : edits) {
    const Member* member = head.rulebook->roster().record_of(edit.person_id);
    member ? change.put.push_back(*member) : change.removed.push_back(edit.person_id);
    if (edit.member.empty()) continue;
    rejected.push_back({.time = head.clock,
                        .index = std::ssize(rejected),
                        .trace_id = "roster-edit",
                        .problem = problem,
                        .payload = printable(edit.member)});
  }
  const Stores& stores = locked.stores();
  stores.rejections.add(head.key, rejected);
  locked.commit(std::move(change), {head.rulebook});
  raise_alert(stores, head,
              Alert{.kind = "roster_edit_refused",
                    .message = "An edit of the roster in the database was undone: " + problem.message,
                    .resolved = head.clock});
}

std::set<std::string> classes_done_today(const Stores& stores, SiteHead head) {
  if (!head.rulebook->has_timetable()) return {};
  head.clock = std::max(head.clock, stores.now());
  HistoryReader past(stores.journal, stores.history, head.key, [&](Position) { return head; });
  return headcount::classes_done_today(past, stores);
}

/// Returns the entries of the site's former classes that new settings change.
FormerClasses former_classes_for(const Stores& stores, const SiteHead& head, const Classes& classes,
                                 const BackDating& back_dating) {
  const Rulebook& before = *head.rulebook;
  const auto has_no_past = [&] {
    return head.events == 0 && !stores.lessons.has_results_before(head.key, kMaxDate);
  };
  if (!back_dating.from && (classes == before.settings().classes || has_no_past())) return {};
  std::optional<std::set<std::string>> done;
  ClassEditDates dates{before.timezone().date_of(head.clock), [&](const std::string& class_id) {
                         if (!done) done = classes_done_today(stores, head);
                         return done->contains(class_id);
                       }};
  if (back_dating.from) dates.back_dated = before.timezone().date_of(*back_dating.from);
  dates.named = back_dating.only_classes.value_or(dates.named);
  return former_classes_after(before.former_classes(), before.settings().classes, classes, dates);
}

Prepared prepare_settings(const Stores& stores, const SiteHead& head, SiteSettings settings,
                          const BackDating& back_dating, const std::string& actor) {
  if (back_dating.from > head.clock)
    return refuse("bad_value", "from lies in the future; a change can only be back-dated");
  // Taking lessons away needs no events, but judging them anew does.
  const auto stays = [&](const std::string& id) { return settings.classes.contains(id); };
  if (back_dating.only_classes && back_dating.from.value_or(kNever) < head.kept_from &&
      std::ranges::any_of(*back_dating.only_classes, stays))
    return refuse("beyond_retention", BeyondRetention(head).what());
  const std::optional<Instant> from = back_dating.only_classes ? std::nullopt : back_dating.from;
  const Rulebook& before = *head.rulebook;
  const bool unused = head.events == 0 && stores.sketches.names(head.key).empty();
  const Instant start = unused ? kMinTime
                        : from ? before.period_at(*from).from
                               : start_of_change(head, settings);
  if (start < head.kept_from) return refuse("beyond_retention", BeyondRetention(head).what());
  std::vector<std::string> time_zones = before.time_zone_names();
  if (settings.timezone != before.settings().timezone && head.events > 0) {
    for (const std::string& name : {before.settings().timezone, settings.timezone}) {
      if (std::ranges::count(time_zones, name) == 0) time_zones.push_back(name);
    }
  }
  FormerClasses former = former_classes_for(stores, head, settings.classes, back_dating);
  const auto after = std::make_shared<const Rulebook>(
      before.with_settings(settings, start).with_time_zones(time_zones).with_former_classes(former));
  std::optional<Rewrite> reversal = from ? reversal_of(head.rulebook, settings, start) : std::nullopt;
  const std::optional<Instant> recount_from = reversal ? start : before.first_difference(*after);
  if (!recount_from && settings == before.settings() && former.empty()) return std::nullopt;
  AuditEntry audit = audit_of_settings(
      actor, before.settings(), settings,
      back_dating.from ? std::optional(before.period_at(*back_dating.from).from) : std::nullopt);
  return Amendment{SettingsChange{after->epochs().back().span.from, std::move(settings),
                                  std::move(time_zones), std::move(reversal), std::move(former)},
                   after, std::move(audit), [recount_from](const SiteHead&) { return recount_from; },
                   head.events == 0};
}

Prepared prepare_roster(Journal& journal, const SiteHead& head, RosterChange change,
                        const std::string& actor) {
  const Roster& before = head.rulebook->roster();
  Result<Roster> after = before.with(change.put, change.removed);
  if (!after) return refuse(after.error());
  std::erase_if(change.put, [&](const Member& member) {
    const Member* known = before.record_of(member.person_id);
    return change.adopts.empty() && known && *known == member;
  });
  if (change.put.empty() && change.removed.empty() && change.adopts.empty()) return std::nullopt;
  note_former_ids(change, *head.rulebook, *after);
  const auto first_swipe = [&journal, differing = before.cards_that_differ(*after)](const SiteHead& site) {
    std::optional<Instant> first;
    for (const auto& [differ_from, cards] : differing) {
      if (const std::optional<Instant> swiped = journal.first_swipe(site.key, cards))
        first = std::min(first.value_or(kNever), std::max({*swiped, differ_from, site.kept_from}));
    }
    return first;
  };
  const std::size_t leavers = std::ranges::count_if(change.put, &Member::is_leaver);
  AuditEntry audit =
      audit_entry(actor, "roster_changed",
                  {{"put", change.put.size() - leavers}, {"removed", change.removed.size() + leavers}});
  return Amendment{std::move(change),
                   std::make_shared<const Rulebook>(head.rulebook->with_roster(*std::move(after))),
                   std::move(audit), first_swipe};
}

}  // namespace

Result<void> change_settings(Writer& writer, Site& site,
                             const std::function<SiteSettings(const SiteHead&)>& edit,
                             const BackDating& back_dating, const std::string& actor) {
  return amend(writer, site, [&](const SiteHead& head) {
    return prepare_settings(writer.stores(), head, edit(head), back_dating, actor);
  });
}

void adopt_new_defaults(Writer& writer, Site& site) {
  const auto is_due = [&](const SiteHead& head) {
    const auto has_defaults = [](const Epoch& epoch) {
      return epoch.settings->reset == Reset::each_period && epoch.settings->periods == SiteSettings{}.periods;
    };
    return std::ranges::all_of(head.rulebook->epochs(), has_defaults) &&
           sql::has_old_defaults(*writer.stores().database.read(), head.key);
  };
  const auto edit = [&](const SiteHead& head) {
    SiteSettings settings = head.rulebook->settings();
    if (is_due(head)) settings.reset = Reset::automatic;
    return settings;
  };
  if (!is_due(site.state()->head)) return;
  if (const Result<void> changed = change_settings(writer, site, edit); !changed)
    throw StoreError(changed.error().message);
}

std::int64_t events_lost_by(const Stores& stores, const SiteHead& site, const SiteSettings& settings) {
  const Rulebook& before = *site.rulebook;
  if (settings.retention.value_or(kForever) >= before.settings().retention.value_or(kForever)) return 0;
  const Instant limit =
      before.with_settings(settings, before.period_at(site.clock).from).retention_limit(site.clock);
  std::int64_t events = 0;
  stores.journal.count_minutes(site, {kMinTime, limit}, [&](Minute, std::int64_t more) {
    events += more;
    return true;
  });
  return events;
}

RosterEditor roster_editor(const Stores& stores, const SiteHead& head, std::optional<Instant> back_dated) {
  const TimeZone& zone = head.rulebook->timezone();
  const Instant now = std::max(head.clock, stores.now());
  return {head.rulebook->roster(),
          {now, zone.instant_of(zone.date_of(now)),
           [&stores, head] { return !classes_done_today(stores, head).empty(); }, back_dated}};
}

RosterChange change_of(RosterEditor&& editor) {
  auto [put, removed] = std::move(editor).finish();
  return {std::move(put), std::move(removed)};
}

Result<void> change_roster(Writer& writer, Site& site,
                           const std::function<RosterChange(const SiteHead&)>& edit,
                           const std::string& actor) {
  return amend(writer, site, [&](const SiteHead& head) {
    return prepare_roster(writer.stores().journal, head, edit(head), actor);
  });
}

void adopt_roster_edits(Writer& writer, Site& site) {
  Journal& journal = writer.stores().journal;
  std::vector<RosterEdit> edits;
  const Result<void> adopted = amend(writer, site, [&](const SiteHead& head) -> Prepared {
    edits = journal.roster_edits();
    std::erase_if(edits, [&](const RosterEdit& edit) { return edit.site != site.key(); });
    std::map<std::string, const RosterEdit*> last;
    for (const RosterEdit& edit : edits) last[edit.person_id] = &edit;
    RosterEditor editor = roster_editor(writer.stores(), head);
    for (const auto& [person_id, edit] : last) {
      if (edit->member.empty()) {
        if (const Member* known = head.rulebook->roster().find(person_id)) editor.remove(*known);
        continue;
      }
      const Result<void> taken =
          member_of(*edit, head.rulebook->timezone()).and_then([&](ListedMember member) {
            return editor.replace(std::move(member));
          });
      if (taken) continue;
      // Only this edit is undone. The others wait for the next call.
      edits = std::vector{*edit};
      return refuse(taken.error().code, in_quotes(person_id) + ": " + taken.error().message);
    }
    RosterChange change = change_of(std::move(editor));
    for (const RosterEdit& edit : edits) change.adopts.push_back(edit.id);
    return prepare_roster(journal, head, std::move(change), "");
  });
  if (!adopted) writer.run(site, [&](SiteWriter& locked) { undo(locked, edits, adopted.error()); });
}

}  // namespace headcount
