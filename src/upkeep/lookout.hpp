#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <map>
#include <set>
#include <thread>
#include <vector>

#include "sites/site.hpp"
#include "upkeep/rest.hpp"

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
  /// Calls all that is waiting.
  ~Lookout();

  /// Calls `then`, on its own thread, once the site shows all that any node had acknowledged before this
  /// call or is marked as behind. An empty id means every site. `then` must be quick. False if too many wait.
  bool when_current(const std::string& site_id, std::function<void()> then);

  /// While it does not, readers get what Redis has, up to the last head that was known.
  bool journal_answers() const { return journal_answers_; }

 private:
  struct Target {
    std::shared_ptr<Site> site;
    Standpoint head;
    Position copied = 0;  ///< That of its live state before the journal was asked.
    std::optional<Fault> fault;
    bool needs_rulebook = false;
  };

  void watch(const std::stop_token& stop);
  void reconnect(const std::stop_token& stop);
  void hear(SiteKey site, Position position);

  /// No ids mean every site.
  void look(const std::vector<std::string>& ids, bool thorough);
  /// Returns the ids of sites whose settings changed meanwhile, unless it is the `last` try.
  std::vector<std::string> look_once(const std::vector<std::string>& ids, bool thorough, bool last);
  void ask_journal(const std::vector<std::string>& ids, std::vector<Target>& targets);
  /// Returns those that are worth asking for again.
  static std::vector<Target*> fetch(const std::vector<Target*>& targets, bool thorough);

  const Stores& stores_;
  Sites& sites_;
  std::atomic<bool> journal_answers_ = true;

  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::set<std::string> asked_;
  std::vector<std::function<void()>> waiting_;
  std::map<SiteKey, Position> heard_;

  std::jthread watch_thread_;
  std::jthread reconnect_thread_;
};

}  // namespace headcount
