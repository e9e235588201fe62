// A machine's clock that was ahead and has been set right leaves a site in the future: stays have ended
// early, and new ones may be over before they arrive. So the site is recounted as of the earlier time.
//
// It goes back no further than its newest event. That keeps stamps rising, and bounds the harm if it is the
// new time that is wrong, as on a machine that starts in 1970.

#include <fmt/core.h>

#include "counting/limits.hpp"
#include "formats/ids.hpp"
#include "formats/times.hpp"
#include "ingest/committer.hpp"
#include "log/log.hpp"
#include "metrics/metrics.hpp"
#include "sites/recount.hpp"

namespace headcount {
namespace {

/// `now`, unless the journal holds something later.
Instant earliest_clock(Journal& journal, const Standpoint& head, Instant now) {
  Instant earliest = std::max({now, head.kept_from, head.rulebook->epochs().back().span.from});
  journal.count_minutes(head, {earliest, kNever}, [&](Minute minute, std::int64_t /*events*/) {
    earliest = std::max<Instant>(earliest, minute);
    return true;
  });
  journal.scan(head, {{earliest, kNever}}, [&](const Event& event) {
    earliest = std::max(earliest, event.timestamp);
    return true;
  });
  return earliest;
}

}  // namespace

void Committer::follow_clock_back() {
  for (const std::shared_ptr<Site>& site : sites_.all()) {
    try {
      follow_clock_back(*site);
    } catch (const std::runtime_error& error) {
      log::warn(fmt::format("site={} cannot follow the clock back: {}", in_quotes(site->id()), error.what()));
    }
  }
  end_turn();
}

void Committer::follow_clock_back(Site& site) {
  const Instant now = stores_.now();
  // A checkpoint may be from a later time than any record.
  Instant clock = std::max(gate_of(site).clock(now), site.state()->live->occupancy("", now).timestamp);
  if (clock - now <= kLongestStandstill) return;

  // Nodes whose clocks disagree would recount by turns.
  if (!stores_.peers) {
    Standpoint head = enter(site);
    head.clock = earliest_clock(stores_.journal, head, now);
    if (clock - head.clock > kLongestStandstill) {
      Past past(stores_.journal, stores_.history, site.key(), [&](Position) { return head; });
      past.distrust_from(head.clock);
      std::shared_ptr<LiveState> fresh = recount(stores_, past);
      fresh->set_activity(site.state()->live->activity());
      gate_of(site).turn_back(head.clock);
      commit(site, Tick{}, {.live = [&] { return fresh; }, .recount_from = head.clock});
      metrics::count(metrics::Rebuild::repair);
      log::warn(fmt::format("site={} the machine's clock has gone back from {}; recounted as of {}",
                            in_quotes(site.id()), format_time(clock, {}), format_time(head.clock, {})));
      clock = head.clock;
    }
  }
  if (clock - now <= kMaxLead) return;
  log::warn(
      fmt::format("site={} last ran at {}, later than this machine's clock; its deadlines wait until then",
                  in_quotes(site.id()), format_time(clock, {})));
}

}  // namespace headcount
