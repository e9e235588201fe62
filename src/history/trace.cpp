#include "history/trace.hpp"
#include "counting/sessions.hpp"

#include <algorithm>
#include <map>

namespace headcount {
namespace {

bool concerns(const Event& event, const std::string& person_id, const Roster& roster) {
  if (const auto* pass = std::get_if<Pass>(&event.what))
    return roster.person_of(*pass, event.timestamp) == person_id;
  const auto* call = std::get_if<RollCall>(&event.what);
  return call && std::ranges::binary_search(call->present, person_id);
}

bool matches(const Event& event, const EventQuery& query, Zones& zones) {
  const auto* pass = std::get_if<Pass>(&event.what);
  const auto within = [&] {
    const Layout& layout = zones.at(event.timestamp);
    return layout.within(zones.intern(event.zone_id), zones.intern(query.zone_id));
  };
  return (query.trace_id.empty() || is_in_trace(event, query.trace_id)) &&
         (query.device_id.empty() || event.device_id == query.device_id) &&
         (query.card_id.empty() || (pass && pass->by_card && pass->id == query.card_id)) &&
         (query.person_id.empty() || concerns(event, query.person_id, zones.rulebook().roster())) &&
         (query.zone_id.empty() || within());
}

/// An id that every matching event spells out, if there is one.
std::string mentioned_id(const EventQuery& query, const Roster& roster) {
  for (const std::string* id : {&query.trace_id, &query.card_id, &query.device_id}) {
    if (!id->empty()) return *id;
  }
  const Member* member = roster.find(query.person_id);
  return member && !member->cards.empty() ? "" : query.person_id;
}

Scan scan_of(const EventQuery& query, Window window, const Roster& roster) {
  return {window, query.corrections_only ? Among::corrections : Among::all, mentioned_id(query, roster),
          !query.corrections_only};
}

void sort_by_time(std::vector<TracedEvent>& events) {
  std::ranges::stable_sort(
      events, {}, [](const TracedEvent& each) { return std::pair(each.event.timestamp, each.event.seq); });
}

/// The first `wanted` matches from the cursor's time on, oldest first.
std::vector<TracedEvent> oldest_matches(HistoryReader& past, const EventQuery& query, std::size_t wanted) {
  std::vector<TracedEvent> found;
  const auto keep_first = [&] {
    sort_by_time(found);
    found.resize(std::min(found.size(), wanted));
  };

  Zones zones(past.site().rulebook);
  const Window window{std::max(query.window.from, query.start.time), query.window.to};
  past.journal().scan(past.site(), scan_of(query, window, past.rulebook().roster()), [&](const Event& event) {
    if (found.size() >= wanted && minute_of(event.timestamp) > minute_of(found.back().event.timestamp))
      return false;
    if (matches(event, query, zones)) found.push_back({event});
    if (found.size() >= 2 * wanted + 1000) keep_first();
    return true;
  });
  keep_first();
  return found;
}

/// The last `wanted` matches in the window, oldest first. It reads the whole window.
std::vector<TracedEvent> last_matches_in(HistoryReader& past, const EventQuery& query, Window window,
                                         std::size_t wanted) {
  std::vector<TracedEvent> found;
  const auto keep_last = [&] {
    sort_by_time(found);
    if (found.size() > wanted) found.erase(found.begin(), found.end() - static_cast<std::ptrdiff_t>(wanted));
  };

  Zones zones(past.site().rulebook);
  past.journal().scan(past.site(), scan_of(query, window, past.rulebook().roster()), [&](const Event& event) {
    if (matches(event, query, zones)) found.push_back({event});
    if (found.size() >= 2 * wanted + 1000) keep_last();
    return true;
  });
  keep_last();
  return found;
}

/// The last `wanted` matches up to the cursor's time, newest first.
///
/// The journal reads only forwards. So this steps back through ever longer stretches of time, and within a
/// stretch reads runs of minutes with ever more events. Its cost follows the events that it has to pass over.
std::vector<TracedEvent> newest_matches(HistoryReader& past, const EventQuery& query, std::size_t wanted) {
  std::vector<TracedEvent> found;
  Window unread{query.window.from, std::min(query.window.to, query.start.time + kMoment)};
  auto run_size = static_cast<std::int64_t>(wanted);
  for (Duration reach = std::chrono::minutes{16}; !unread.empty() && found.size() < wanted; reach *= 4) {
    const Instant from = std::max(unread.from, std::min(unread.to, past.site().clock) - reach);
    std::vector<std::pair<Instant, std::int64_t>> minutes;
    past.journal().count_minutes(past.site(), {from, unread.to}, [&](Minute minute, std::int64_t events) {
      minutes.emplace_back(minute, events);
      return true;
    });
    for (; !minutes.empty() && found.size() < wanted; run_size *= 2) {
      Window run = unread;
      for (std::int64_t events = 0; !minutes.empty() && events < run_size; minutes.pop_back()) {
        run.from = std::max(from, minutes.back().first);
        events += minutes.back().second;
      }
      std::vector<TracedEvent> last = last_matches_in(past, query, run, wanted - found.size());
      std::move(last.rbegin(), last.rend(), std::back_inserter(found));
      unread.to = run.from;
    }
    unread.to = from;
  }
  return found;
}

EventPage find_events(HistoryReader& past, const EventQuery& query) {
  const std::size_t wanted = query.start.skip + query.limit + 1;
  std::vector<TracedEvent> found =
      query.newest_first ? newest_matches(past, query, wanted) : oldest_matches(past, query, wanted);

  const auto count_at = [&](auto end, Instant time) {
    return static_cast<std::size_t>(
        std::count_if(found.begin(), end, [&](auto& each) { return each.event.timestamp == time; }));
  };
  const auto skip =
      static_cast<std::ptrdiff_t>(std::min(query.start.skip, count_at(found.end(), query.start.time)));
  const auto first = found.begin() + skip;
  const auto last = first + std::min(static_cast<std::ptrdiff_t>(query.limit), found.end() - first);
  EventPage page{{first, last}};
  if (last != found.end()) page.next = {last->event.timestamp, count_at(last, last->event.timestamp)};
  return page;
}

/// Fills in the effects of a run of events.
class Witness final : public Observer {
 public:
  explicit Witness(std::span<TracedEvent> events) {
    for (TracedEvent& each : events) {
      if (!each.event.provenance.voided())
        sought_[each.event.timestamp].emplace(fingerprint_of(each.event), &each.effect);
    }
  }

  /// Tags break the last ties between events, so all of an instant get one, whichever of them are sought.
  Tag tag_of(const Event& event) {
    const auto instant = sought_.find(event.timestamp);
    if (instant == sought_.end()) return 0;
    const auto found = instant->second.extract(fingerprint_of(event));
    tagged_.push_back(found ? found.mapped() : nullptr);
    return static_cast<Tag>(tagged_.size());
  }

  void did(Tag tag, const Effect& effect) override {
    if (Effect* sought = tagged_[tag - 1]) *sought = effect;
  }

 private:
  std::map<Instant, std::multimap<Fingerprint, Effect*>> sought_;
  std::vector<Effect*> tagged_;
};

}  // namespace

std::optional<Instant> last_sighting(HistoryReader& past, const std::string& person_id,
                                     const std::string& zone_id, Instant until) {
  EventQuery query{.window = {kMinTime, until},
                   .person_id = person_id,
                   .zone_id = zone_id,
                   .newest_first = true,
                   .start = {kNever},
                   .limit = 1};
  std::optional<Instant> last;
  // A lapse is stored later than the heartbeat that it tells of, so an earlier event may be a later sign.
  for (;; query.limit *= 2) {
    const EventPage page = find_events(past, query);
    for (const TracedEvent& each : page.events) {
      if (each.event.provenance.voided()) continue;
      const auto* pass = std::get_if<Pass>(&each.event.what);
      const bool lapse = pass && pass->direction == Direction::out && is_heartbeat_session(pass->session_id);
      const Instant time = each.event.timestamp -
                           (lapse ? Lease::of_session(pass->session_id).value_or(Lease{}).ttl() : Duration{});
      last = std::max(last.value_or(time), time);
    }
    if (!page.next || page.next->time <= last) return last;
    query.start = *page.next;
  }
}

EventPage trace_events(HistoryReader& past, const EventQuery& query) {
  EventPage page = find_events(past, query);
  // Replays run forwards.
  if (query.newest_first) std::ranges::reverse(page.events);
  for (std::span rest(page.events); !rest.empty();) {
    const auto opening_of = [&](const TracedEvent& each) { return past.opening_time(each.event.timestamp); };
    const Instant opening = opening_of(rest.front());
    const std::span run(rest.begin(), std::ranges::upper_bound(rest, opening, {}, opening_of));
    rest = rest.subspan(run.size());

    Witness witness(run);
    Replay replay(past.site().rulebook, past.snapshot_at(opening));
    replay.watch(witness);
    const Instant end = run.back().event.timestamp + kMoment;
    past.play(replay, {&end, 1}, nullptr, [&](const Event& event) { return witness.tag_of(event); });
  }
  if (query.newest_first) std::ranges::reverse(page.events);
  return page;
}

}  // namespace headcount
