#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <vector>

#include "base/mutex.hpp"
#include "history/history_reader.hpp"
#include "live/live_state.hpp"
#include "sites/fault.hpp"
#include "sites/stores.hpp"

namespace headcount {

inline constexpr std::string_view kDefaultSite = "default";

/// The devices that have not been heard for longer than their settings allow.
struct Silence {
  std::set<std::string, std::less<>> devices;
  std::set<std::string, std::less<>> zones;  ///< The devices' zones and their ancestors; "" is the site.

  bool operator==(const Silence&) const = default;
};

/// A site in a running server. Safe to use from any thread.
class Site : public std::enable_shared_from_this<Site> {
 public:
  struct State {
    SiteHead head;  ///< The newest record that this node knows of.
    std::shared_ptr<LiveState> live;
    /// Why `live` cannot follow the journal. While it is set, readers do not ask `live` about people.
    std::optional<Fault> fault;
    bool deleted = false;
    std::shared_ptr<const Silence> silence;  ///< Null while no device is silent.

    // The next fields are derived from the others each time that the state changes.
    Position shown = 0;  ///< The position of `live`.
    std::uint64_t revision = 0;
    bool behind = false;  ///< `live` does not show the head, or may not.

    /// Like `behind`, but also true if `live` has been rolled back since this State was published.
    bool lags() const { return behind || live->position() < shown; }
    std::string why_behind() const {
      return "the live count is behind the journal" + (fault ? ": " + fault->cause : "");
    }

    /// While Redis is unreachable, only the repair job calls it, because each try takes seconds.
    bool unreachable() const { return fault && fault->kind == Fault::Kind::unreachable; }

    /// Does nothing if another thread has already set a later head.
    void move_on_to(const SiteHead& newer) {
      if (newer.position > head.position) head = newer;
    }
  };
  using SharedState = std::shared_ptr<const State>;

  /// What became of the events that came to this process.
  struct Outcomes {
    std::atomic<std::int64_t> accepted = 0, duplicates = 0, rejected = 0;
  };

  explicit Site(State state);

  Outcomes& outcomes() { return outcomes_; }
  SiteKey key() const { return key_; }
  const std::string& id() const { return id_; }
  /// The site's clock when this process loaded or made it.
  Instant opening_clock() const { return opening_clock_; }
  SharedState state() const;

  /// Returns the head, with its clock advanced to `now`.
  SiteHead head_at(Instant now) const;
  /// With `ask_journal`, the reader goes up to the journal's head, and not just the head that this node
  /// knows.
  HistoryReader past(const Stores& stores, bool ask_journal = false) const;
  Occupancy occupancy(std::string_view zone_id, Instant now) const;
  /// Whether an expired stay may still be counted, because the writer has been held up.
  bool overdue(Instant now) const;

  /// Applies `edit`, which must be quick, to the state and publishes the result.
  void change(const std::function<void(State&)>& edit);

  /// Calls `wake` once, from any thread, as soon as the state is no longer `seen`. `wake` must not block.
  /// `owner` has at most one such call waiting, and withdraws it with stop_waiting.
  void wait_for_change(const void* owner, const SharedState& seen, std::function<void()> wake);
  void stop_waiting(const void* owner);

  /// How many WebSockets follow the site on this node. Other nodes' commits are fetched sooner while any
  /// does.
  std::atomic<int>& watchers() { return watchers_; }

 private:
  const SiteKey key_;
  const std::string id_;
  const Instant opening_clock_;
  Outcomes outcomes_;
  std::atomic<int> watchers_ = 0;
  mutable Mutex mutex_;
  SharedState state_ ABSL_GUARDED_BY(mutex_);
  absl::flat_hash_map<const void*, std::function<void()>> waiting_ ABSL_GUARDED_BY(mutex_);
};

/// A server's sites, by id. Safe to use from any thread.
class Sites {
 public:
  /// Returns null if no site has this id.
  std::shared_ptr<Site> find(std::string_view id) const;
  /// Returns the sites sorted by id.
  std::vector<std::shared_ptr<Site>> all() const;

  /// Returns the site that has the id from now on. An existing site is replaced only by one that was created
  /// later.
  std::shared_ptr<Site> add(std::shared_ptr<Site> site);
  /// Also marks the site as deleted.
  void remove(Site& site);

 private:
  mutable Mutex mutex_;
  std::map<std::string, std::shared_ptr<Site>, std::less<>> sites_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace headcount
