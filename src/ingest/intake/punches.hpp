#pragma once

// Directions for the punches of a reader that cannot tell an entry from an exit. A punch is an `out` if its
// person is within its zone at its time, and was seen there within `max_stay`. Otherwise it is an `in`.

#include <set>
#include <span>
#include <vector>

#include "storage/journal.hpp"

namespace headcount {

struct Punches {
  std::span<Event> events;
  std::vector<std::size_t>
      undirected;  ///< The places in `events` of the passes that need a direction, in order.
  /// The time that stamped events are about to get. Unset if they have their times already.
  std::optional<Instant> now;
};

struct Alternation {
  /// The places, in order, of the punches that only repeat a pass within a minute of them.
  std::vector<std::size_t> repeats;
  /// The stored punches, as they are, that have the wrong direction now that an earlier one has come.
  std::vector<Event> turned;
};

/// Sets the directions. `stored` holds what the journal has of the punches' people, and a punch that is among
/// it keeps its direction.
Alternation alternate(const Punches& punches, std::span<const Event> stored, const SharedRulebook& rulebook);

/// Returns Alternation::turned once the punches have been stored or rejected. A rejected one turns nothing
/// round.
std::vector<Event> wrongly_turned(const Punches& punches, std::span<const Event> stored,
                                  const SharedRulebook& rulebook);

/// Returns the stored punches from `time` on that have the wrong direction, as after an upload, a void or a
/// pass that was added by hand. May throw StoreError.
std::vector<Event> wrongly_turned_from(Instant time, Journal& journal, const SiteHead& head);

/// Returns the rewrite that turns these stored punches round.
Rewrite turning_of(std::span<const Event> punches);

/// The stored events on which the directions of some punches depend. Each call may throw StoreError.
class StoredPasses {
 public:
  /// Searches the journal up to `head`, which spares the holder of the write lock that work.
  StoredPasses(Journal& journal, SiteHead head, const Punches& punches);

  /// Whether `up_to` may be called with this head. If not, the search must be made again.
  bool can_reach(const SiteHead& head) const;
  /// Adds what the journal has gained since the search, and returns all.
  std::span<const Event> up_to(const SiteHead& head);

 private:
  void keep_if_relevant(const Event& event);

  Journal& journal_;
  SiteHead head_;
  std::set<std::string> people_;
  std::vector<Event> events_;
};

}  // namespace headcount
