#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "sites/site.hpp"

namespace headcount {

/// Keeps erased people erased: their old events do not return under their id, and their exit still ends the
/// stay that they had. Whatever else they do after the erasure is a new person's. For one thread.
class ErasureScreen {
 public:
  /// One is made for every event, so its rare parts are on the heap.
  struct Outcome {
    /// The event came before the erasure with the server's time, and has come again.
    bool repeated = false;
    /// The event now has a random id in place of the person's.
    bool renamed = false;
    /// Set if the journal may have the event under another id. It is the event as it would be stored there.
    std::unique_ptr<Event> other_form;
    /// Set if the person came in again while their old stay was open. This exit ends that stay, so they count
    /// once.
    std::unique_ptr<Event> exit;
  };

  /// A quick filter that returns false for nearly every event.
  static bool may_concern(const Event& event, const Erasures& erasures) {
    return !event.from_sensor() && (event.timestamp < erasures.watched_until() ||
                                    (event.stamped && event.timestamp < erasures.last_expiry()));
  }

  /// Whether any event is about an erased person who may still be inside. `screen` then asks live state,
  /// which must show every event that has been accepted.
  static bool asks_live_state(std::span<const Event> events, const Rulebook& rulebook, Instant now);

  /// The event must have its final time. `state` is the site's state.
  Outcome screen(Event& event, Fingerprint fingerprint, const SharedRulebook& rulebook,
                 const Site::State& state);
  /// Records that the exit of an Outcome has been accepted.
  void took(const Event& exit) {
    ended_.emplace(std::get<Pass>(exit.what).id, std::get<Pass>(exit.what).session_id);
  }
  /// Call this once live state shows the exits so far, or once writing them has failed.
  void settled() { ended_.clear(); }

 private:
  Pseudonym pseudonym_for(const std::string& person_id, const Tombstone& tombstone,
                          const SharedRulebook& rulebook) const;
  void screen_pass(Event& event, const SharedRulebook& rulebook, const Site::State& state, Outcome& outcome);
  void screen_roll_call(Event& event, const SharedRulebook& rulebook, Outcome& outcome) const;

  /// The salt for the random ids of old events that the journal never had. It is not stored.
  std::string salt_;
  /// The stays, by alias and session, that were ended by events which live state does not show yet.
  std::set<std::pair<std::string, std::string>> ended_;
};

}  // namespace headcount
