#include "upkeep/erase.hpp"

#include <fmt/core.h>

#include <set>

#include "formats/ids.hpp"
#include "ingest/audit_entries.hpp"
#include "log/log.hpp"
#include "metrics/metrics.hpp"
#include "sites/recount.hpp"

namespace headcount {
namespace {

/// Where one person is in a site's journal.
class Search {
 public:
  Search(Journal& journal, Standpoint head, const std::string& person_id)
      : journal_(journal), head_(std::move(head)), pseudonym_(person_id, head_.rulebook) {
    for (const std::string& id : pseudonym_.ids()) {
      journal.scan(head_, {{}, Among::people, id}, [&](const Event& event) {
        // Each event once, under the id that it has.
        const auto* pass = std::get_if<Pass>(&event.what);
        if (pass ? pass->id == id : id == person_id) look_at(event);
        return true;
      });
    }
  }

  /// False if it must start over, since cards may have other holders now.
  bool follow(const Standpoint& head) {
    if (head.rules != head_.rules || head.kept_from != head_.kept_from) return false;
    journal_.read_tail(head, head_.position, [&](Position, std::span<const Event> tail) {
      for (const Event& event : tail) look_at(event);
    });
    head_ = head;
    return true;
  }

  const Pseudonym& pseudonym() const { return pseudonym_; }
  std::int64_t events() const { return events_; }
  bool own_device() const { return own_device_; }

  Erasure erasure() const {
    std::vector<std::string> unused = pseudonym_.ids();
    std::erase_if(unused, [&](const std::string& id) { return cards_of_others_.contains(id); });
    return {pseudonym_, {minutes_.begin(), minutes_.end()}, std::move(unused)};
  }

  /// Roll calls that tie in all else apply in the order of their lists, which the alias may change.
  std::optional<Instant> first_tie() const {
    if (roll_calls_.empty()) return std::nullopt;
    std::set<Slot> taken;
    std::optional<Instant> first;
    const Window window{std::get<Instant>(*roll_calls_.begin()),
                        std::get<Instant>(*roll_calls_.rbegin()) + kMoment};
    journal_.scan(head_, {window, Among::corrections}, [&](const Event& event) {
      if (!event.from_sensor() && roll_calls_.contains(slot_of(event)) &&
          !taken.insert(slot_of(event)).second)
        first = std::min(first.value_or(kNever), event.timestamp);
      return true;
    });
    return first;
  }

 private:
  using Slot = std::tuple<Instant, std::int64_t, std::string>;
  static Slot slot_of(const Event& event) { return {event.timestamp, event.seq, event.zone_id}; }

  void look_at(Event event) {
    if (pseudonym_.rename(event)) {
      own_device_ |= event.device_id == pseudonym_.alias();
      if (std::holds_alternative<RollCall>(event.what)) roll_calls_.insert(slot_of(event));
      ++events_;
      minutes_.insert(minute_of(event.timestamp));
    } else if (const auto* pass = std::get_if<Pass>(&event.what); pass && pass->by_card) {
      cards_of_others_.insert(pass->id);
    }
  }

  Journal& journal_;
  Standpoint head_;
  Pseudonym pseudonym_;
  std::int64_t events_ = 0;
  bool own_device_ = false;
  std::set<Minute> minutes_;
  std::set<Slot> roll_calls_;
  std::set<std::string> cards_of_others_;
};

SharedRulebook without(const Rulebook& rulebook, const std::string& person_id) {
  std::vector<Member> others;
  for (const auto& [id, member] : rulebook.roster().members()) {
    if (id != person_id) others.push_back(member);
  }
  return std::make_shared<const Rulebook>(rulebook.with_roster(Roster::of(std::move(others)).value()));
}

/// From the rewritten journal. If that fails, the site is left with a state that is behind, and is repaired
/// as any such.
std::shared_ptr<LiveState> recount_rewritten(const Stores& stores, const Site& site, const Standpoint& head,
                                             Instant from) {
  try {
    Past past(stores.journal, stores.history, head.key, [&](Position) { return head; });
    past.distrust_from(from);
    const std::shared_ptr<LiveState> live = recount(stores, past);
    live->set_activity(site.state()->live->activity());
    metrics::count(metrics::Rebuild::change);
    return live;
  } catch (const std::runtime_error& error) {
    log::error(
        fmt::format("site={} recounting after an erasure failed: {}", in_quotes(head.id), error.what()));
    return stores.live.shared() ? nullptr : stores.live.open(head);
  }
}

/// No id can be taken out of a HyperLogLog, so history that has those is made again.
Instant first_sketched(const Rulebook& rulebook, Instant from) {
  for (const Epoch& epoch : rulebook.epochs()) {
    if (epoch.span.to > from && epoch.settings->distinct == DistinctMode::hll)
      return std::max(from, epoch.span.from);
  }
  return kNever;
}

/// Their events may all be gone, and they still be inside at the limit.
bool is_in_oldest_closing(const Stores& stores, const Standpoint& head, const Pseudonym& pseudonym) {
  Closing closing = Past(stores.journal, stores.history, head.key, [&](Position) {
                      return head;
                    }).closing_at(head.kept_from);
  return pseudonym.rename(closing);
}

}  // namespace

Erased erase_person(const Stores& stores, Writer& writer, Site& site, const std::string& person_id,
                    const std::string& actor) {
  std::optional<Search> search(std::in_place, stores.journal, site.state()->head, person_id);
  // First, since a second try would no longer know their name and cards.
  Erased erased{.notes = stores.shredder.shred_notes_on(site.key(), search->pseudonym())};
  writer.run([&](Committer& committer) {
    Standpoint head = committer.settle(site);
    if (!search->follow(head)) search.emplace(stores.journal, head, person_id);
    erased.events = search->events();
    erased.on_roster = head.rulebook->roster().find(person_id) != nullptr;
    erased.version = head.position;
    Erasure erasure = search->erasure();
    const Instant first_seen = is_in_oldest_closing(stores, head, erasure.pseudonym) ? head.kept_from
                               : erasure.minutes.empty()                             ? kNever
                                                         : erasure.minutes.front();
    if (first_seen == kNever && !erased.on_roster && erased.notes == 0) return;
    const Instant changed_from = std::min(search->first_tie().value_or(kNever), head.clock);
    const Instant void_from = std::min(changed_from, first_sketched(*head.rulebook, first_seen));
    head.rulebook = without(*head.rulebook, person_id);
    erased.version = head.erased = head.position + 1;
    committer.commit(site, std::move(erasure),
                     {head.rulebook,
                      [&] { return recount_rewritten(stores, site, head, changed_from); },
                      void_from,
                      {audit_entry(actor, "person_erased", {{"events", erased.events}})}});
    log::info(fmt::format("site={} erased a person events={} version={}", in_quotes(head.id), erased.events,
                          erased.version));
  });
  if (search->own_device()) {
    // Devices' counts reach the database up to a second late, and through Redis two.
    std::this_thread::sleep_for(std::chrono::milliseconds{stores.peers ? 3000 : 1500});
    erased.notes += stores.shredder.shred_notes_on(site.key(), search->pseudonym());
  }
  while (stores.shredder.shred_truncated(site.key())) {
  }
  stores.shredder.wipe();
  return erased;
}

}  // namespace headcount
