#include "ingest/clock_steps.hpp"

#include <fmt/format.h>

#include "base/log.hpp"
#include "counting/bytes.hpp"
#include "counting/limits.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "ingest/audit_entries.hpp"
#include "sites/alerting.hpp"

namespace headcount {
namespace {

using namespace std::chrono_literals;

/// A server that was down for longer more likely has a wrong clock, so that is worth an alert.
constexpr std::chrono::days kLongestUsualDowntime{30};

/// A site that is ahead of the clock by no more than this waits for it. Nodes may differ by twice the
/// tolerance, and would otherwise recount by turns.
Duration longest_standstill(const Stores& stores) {
  return stores.peers && stores.remote_journal ? Duration{ClockHistory::kSmallestStep} : 10s;
}

/// A checkpoint may be from a later time than any record.
Instant clock_of(const Site& site, Instant reached) {
  return std::max(reached, site.state()->live->occupancy("", kMinTime).timestamp);
}

/// `now`, unless the journal holds something later. Going back no further keeps stamps rising, and bounds the
/// harm if it is the new time that is wrong.
Instant earliest_clock(Journal& journal, const SiteHead& head, Instant now) {
  Instant earliest = std::max({now, head.kept_from, head.rulebook->epochs().back().span.from});
  journal.count_minutes(head, {earliest, kNever}, [&](Minute minute, std::int64_t /*events*/) {
    earliest = std::max<Instant>(earliest, minute);
    return true;
  });
  journal.scan(head, {.window = {earliest, kNever}, .with_voided = true}, [&](const Event& event) {
    earliest = std::max(earliest, event.timestamp);
    return true;
  });
  return earliest;
}

/// The new time of each event that a wrong clock has dated.
class Redating {
 public:
  Redating(Journal& journal, const SiteHead& head, const ClockShift& shift, Instant present)
      : window_(shift.stamped), own_from_(kNever) {
    if (shift.by < 0s) {
      // Nothing can have happened later than now, whoever says so.
      window_ = {std::min(window_.from, present + kMoment), kNever};
      own_from_ = present + kMaxLead;
    }
    journal.scan(head, scan(), [&](const Event& event) {
      if (is_misdated(event)) times_.emplace_back(event.timestamp, event.timestamp + shift.by);
      return true;
    });
    events_ = std::ssize(times_);
    std::ranges::sort(times_);
    times_.erase(std::unique(times_.begin(), times_.end()), times_.end());
    if (times_.empty() || shift.by > 0s) return;

    // They came after every event that keeps its stamp, and in their own order.
    Instant earliest = std::max(times_.front().second, std::min(head.kept_from, present));
    journal.scan(head, {.window = {earliest, window_.from}, .with_voided = true}, [&](const Event& event) {
      if (event.stamped) earliest = std::max(earliest, event.timestamp + kMoment);
      return true;
    });
    for (auto& [was, is] : times_) earliest = (is = std::max(std::min(is, present), earliest)) + kMoment;
  }

  std::int64_t events() const { return events_; }
  /// The earliest time, old or new, that it touches, and the latest new one.
  Instant first() const {
    return times_.empty() ? kNever : std::min(times_.front().first, times_.front().second);
  }
  Instant last() const { return times_.empty() ? kMinTime : times_.back().second; }

  /// It must outlive the result.
  Rewrite rewrite() const {
    return {scan(), [this](Event& event) { return is_misdated(event) && redate(event); }};
  }

 private:
  Scan scan() const { return {.window = window_, .with_voided = true}; }
  bool is_misdated(const Event& event) const { return event.stamped || event.timestamp > own_from_; }

  bool redate(Event& event) const {
    const auto found =
        std::ranges::lower_bound(times_, event.timestamp, {}, &std::pair<Instant, Instant>::first);
    use_server_time(event);
    shift(event, found->second - event.timestamp);
    // It is back at the time that its device gave it.
    if (event.device_time == event.timestamp) {
      event.stamped = false;
      event.device_time.reset();
    }
    return true;
  }

  Window window_;
  Instant own_from_;
  std::vector<std::pair<Instant, Instant>> times_;  ///< Old and new, in order.
  std::int64_t events_ = 0;
};

/// Moves a site's misdated events, and takes its clock, settings and retention limit back to the present.
/// Returns how many events it moved.
std::int64_t move_to_present(SiteWriter& locked, const ClockShift& shift, Instant present) {
  const Stores& stores = locked.stores();
  Site& site = locked.site();
  const SiteHead head = locked.head();
  const Redating redating(stores.journal, head, shift, present);
  const Instant clock = std::max(present, redating.last());
  if (redating.events() == 0 && clock_of(site, locked.head().clock) - clock <= longest_standstill(stores))
    return 0;

  ClockRollback turn_back{redating.rewrite()};
  Instant recount_from = std::min(redating.first(), clock);
  Erasures erasures = head.rulebook->erasures();
  erasures.turn_back(clock);
  for (const Member& member : head.rulebook->roster().records()) {
    if (member.is_leaver() && member.left > clock) turn_back.leavers.push_back(member.leaving(clock, clock));
  }
  Rulebook rulebook = head.rulebook->with_erasures(std::move(erasures))
                          .with_roster(head.rulebook->roster().with(turn_back.leavers, {}).value());
  Instant kept_from = head.kept_from;
  if (kept_from > clock) {
    const std::optional<Slice> last =
        stores.history.view(head.key)->last_ending_by(rulebook.period_at(clock).from);
    turn_back.kept_from = Replay(head.rulebook, {.at = last ? last->window.to : kMinTime}).snapshot();
    recount_from = kept_from = turn_back.kept_from->at;
  }
  if (rulebook.epochs().back().span.from > clock) {
    const Instant from = rulebook.period_at(clock).from;
    rulebook = rulebook.with_settings(rulebook.settings(), from);
    turn_back.settings = {rulebook.epochs().back().span.from, rulebook.settings()};
    recount_from = std::min(recount_from, from);
  }
  SiteWriter::SideEffects effects{.rulebook = std::make_shared<const Rulebook>(std::move(rulebook)),
                                  .recount_from = std::max(recount_from, kept_from),
                                  .clock = clock};
  if (redating.events() > 0)
    effects.audit.push_back(audit_entry("", "clock_corrected", {{"events", redating.events()}}));
  locked.commit_and_recount(std::move(turn_back), std::move(effects));
  log::warn(fmt::format("site={} the machine's clock has gone {}; moved events={}, and recounted as of {}",
                        in_quotes(site.id()), shift.by < 0s ? "back" : "forward", redating.events(),
                        format_time(clock, {})));
  return redating.events();
}

/// For a site that is ahead of the clock, with no events that are known to be misdated.
void turn_back(SiteWriter& locked, Instant now) {
  const Stores& stores = locked.stores();
  Site& site = locked.site();
  const Instant was = clock_of(site, locked.head().clock);
  const Instant clock = earliest_clock(stores.journal, locked.head(), now);
  if (was - clock > longest_standstill(stores)) {
    locked.commit_and_recount(Tick{}, {.recount_from = clock, .clock = clock});
    log::warn(fmt::format("site={} the machine's clock has gone back from {}; recounted as of {}",
                          in_quotes(site.id()), format_time(was, {}), format_time(clock, {})));
  }
  if (clock - now <= kMaxLead) return;
  log::warn(
      fmt::format("site={} last ran at {}, later than this machine's clock; its deadlines wait until then",
                  in_quotes(site.id()), format_time(clock, {})));
}

/// Only a store that is down stops it, since one damaged site must not keep the others in the future.
void for_each_site(const Sites& sites, const std::function<void(Site&)>& work) {
  for (const std::shared_ptr<Site>& site : sites.all()) {
    try {
      work(*site);
    } catch (const DamagedData& error) {
      log::warn(fmt::format("site={} cannot follow the clock: {}", in_quotes(site->id()), error.what()));
    }
  }
}

void end_alert(const Stores& stores, const Site& site) {
  const std::vector<Alert> open = stores.alerts.open();
  if (const Alert* standing = find_alert(open, site.key(), kClockStepped, ""))
    resolve_alert(stores, *standing);
}

/// Replaces the site's alert about the clock, unless that has the same news: a step may be followed twice.
void tell(const Stores& stores, const Site& site, const std::string& news, std::string_view advice,
          Instant lapses) {
  const std::vector<Alert> open = stores.alerts.open();
  if (const Alert* standing = find_alert(open, site.key(), kClockStepped, "")) {
    if (standing->message.starts_with(news)) return;
    resolve_alert(stores, *standing);
  }
  raise_alert(stores, site.state()->head,
              Alert{.kind = std::string(kClockStepped),
                    .message = fmt::format("{}. {}", news, advice),
                    .lapses = lapses});
}

std::string recounted(std::int64_t moved) {
  return fmt::format("The site is recounted. Events that had the wrong time and were moved: {}", moved);
}

std::string shown(Instant time, const Site& site) {
  return format_time(std::chrono::floor<std::chrono::seconds>(time), site.state()->head.rulebook->timezone());
}

void follow_step(Writer& writer, Site& site, const ServerClock::Verdict& verdict) {
  const Stores& stores = writer.stores();
  const auto& [step, shift, present, came_back] = verdict;
  const bool forward = step.to > step.from;
  const std::string news =
      fmt::format("The server's clock went {} from {} to {}", forward ? "forward" : "back",
                  shown(step.from, site), shown(step.to, site));
  if (shift) {
    const auto move_events_of = [&](SiteWriter& locked) -> std::int64_t {
      // Where old and new times overlap, a second go would move the events twice.
      const bool done = step.size() < shift->stamped.length() &&
                        Window{step.to - 10s, present + kMaxLead}.contains(locked.last_record_time());
      return done ? 0 : move_to_present(locked, *shift, present);
    };
    const std::int64_t moved = writer.run(site, move_events_of, true);
    tell(stores, site, news, recounted(moved), present + 1h);
  } else if (!forward) {
    tell(stores, site, news,
         "The site waits at its newest event. If the new time is right, run `headcount clock --confirm`",
         step.from);
  } else if (came_back) {
    end_alert(stores, site);
  } else if (step.watched || step.size() > kLongestUsualDowntime) {
    tell(stores, site, news,
         "If that is wrong, set it, and the counts come back. Retention waits a day, or for `headcount "
         "clock --confirm`",
         step.to + ClockHistory::kProbation);
  }
}

/// For a site that is ahead of the clock.
void bring_back(SiteWriter& locked) {
  const Stores& stores = locked.stores();
  const Site& site = locked.site();
  const Instant now = stores.now();
  const Instant clock = clock_of(site, locked.head().clock);
  const Instant furthest = stores.clock.furthest();
  if (furthest - now > ClockHistory::kSmallestStep || clock - furthest <= ClockHistory::kSmallestStep ||
      now < ClockHistory::kEarliestBelieved || stores.clock.stepped())
    return turn_back(locked, now);
  // It is at a time that the clock's history does not know, or that an admin has called wrong.
  const std::int64_t moved = move_to_present(locked, {{now, clock}, now - clock}, now);
  tell(stores, site, fmt::format("The site was at {}, ahead of the server's clock", shown(clock, site)),
       recounted(moved), now + 1h);
}

/// Whether events or a retention limit lie after `time` that the server's clock cannot have put there alone.
bool devices_confirm(const Stores& stores, const Sites& sites, Instant time) {
  bool confirmed = false;
  for (const std::shared_ptr<Site>& site : sites.all()) {
    const SiteHead head = site->state()->head;
    confirmed |= head.kept_from > time;
    stores.journal.scan(head, {{time + kMaxLead, kNever}}, [&](const Event& event) {
      confirmed |= !event.stamped;
      return !confirmed;
    });
  }
  return confirmed;
}

}  // namespace

void follow_clock(Writer& writer, const Sites& sites) {
  const Stores& stores = writer.stores();
  stores.clock.follow([&](Instant time) { return devices_confirm(stores, sites, time); },
                      [&](const ServerClock::Verdict& verdict) {
                        for_each_site(sites, [&](Site& site) { follow_step(writer, site, verdict); });
                      });

  for_each_site(sites, [&](Site& site) {
    if (clock_of(site, writer.clock_of(site)) - stores.now() > longest_standstill(stores))
      writer.run(site, bring_back, true);
  });
}

void confirm_clock(Writer& writer, const Sites& sites) {
  const Stores& stores = writer.stores();
  follow_clock(writer, sites);
  stores.clock.confirm();
  follow_clock(writer, sites);
  for_each_site(sites, [&](Site& site) { end_alert(stores, site); });
}

}  // namespace headcount
