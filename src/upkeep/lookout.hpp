#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <thread>
#include <vector>

#include "sites/rest.hpp"
#include "sites/site.hpp"

namespace headcount {

/// Keeps this node's sites up to date with what other nodes do: when a reader asks, when Redis tells of a
/// commit, and once a second in case neither happens. It changes nothing in any store, and leaves a site that
/// it finds behind to the Mender.
///
/// The journal says what is current, not Redis, which can lose writes. Readers that wait together share one
/// question to the journal, and one to Redis for each site that has changed.
class Lookout {
 public:
  /// Has looked at every site once when it returns.
  Lookout(const Stores& stores, Sites& sites);

  /// Calls `then`, on its own thread, once the site shows all that any node had acknowledged before this
  /// call or is marked as behind. An empty id means every site. `then` must be quick. False if too many wait.
  bool when_current(const std::string& site_id, std::function<void()> then);

  /// While it does not, readers get what Redis has, up to the last head that was known.
  bool journal_answers() const { return journal_answers_; }
  /// Nothing during an outage of the journal, and another number after each. If it is the same number before
  /// `when_current` and in `then`, the journal was asked.
  std::optional<std::int64_t> spell() const {
    const std::int64_t outages = outages_;
    return journal_answers_ ? std::optional(outages) : std::nullopt;
  }

 private:
  /// Calls its reader's function when the last copy is let go.
  using Reader = std::shared_ptr<void>;
  /// By the site's id.
  using Readers = std::map<std::string, std::vector<Reader>>;

  /// A site, and the head that it is to show.
  struct Target {
    std::shared_ptr<Site> site;
    Standpoint head;
    Position copied = 0;  ///< That of its live state before the journal was asked.
    std::optional<Fault> fault;
    bool needs_rulebook = false;
    std::vector<Reader> readers;
    Steady::time_point waits_until;

    bool is_short() const;
  };

  void watch(const std::stop_token& stop);
  void reconnect(const std::stop_token& stop);
  void hear(SiteKey site, Position position);

  /// At the sites that `readers` has an entry for, or with one for "" at all. A site that is short of its
  /// head joins those that lag, with its readers.
  void look(const Readers& readers, bool thorough, bool last_try = false);
  void ask_journal(const std::vector<std::string>& ids, std::vector<Target>& targets);
  static void fetch(const std::vector<Target*>& targets, bool thorough);
  void poll_those_that_lag();
  void publish(const Target& target) const;

  const Stores& stores_;
  Sites& sites_;
  std::atomic<bool> journal_answers_ = true;
  std::atomic<std::int64_t> outages_ = 0;
  std::vector<Target> lagging_;

  std::mutex mutex_;
  std::condition_variable_any wake_;
  Readers waiting_;
  std::size_t readers_waiting_ = 0;
  std::map<SiteKey, Position> heard_;

  std::jthread watch_thread_;
  std::jthread reconnect_thread_;
};

}  // namespace headcount
