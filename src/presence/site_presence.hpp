#pragma once

// One site's sockets and heartbeats on this node.
//
// Nothing here is told that a pass worked. Each *step* follows the journal, compares the leases that it holds
// with the sockets and heartbeats that there are, and stores the passes that close the gap. So a failed
// commit, a roll call, a void, an erasure and a dead node are all put right in the same way.

#include "ingest/writer.hpp"
#include "presence/journal_tracker.hpp"
#include "presence/node_watch.hpp"
#include "presence/rooms.hpp"
#include "presence/shared_leases.hpp"

namespace headcount {

/// A socket's part in its site. SitePresence reads and writes it only under its lock.
struct Participant {
  std::string person_id;
  std::string data;  ///< JSON, or empty.
  bool sees_members = false;
  std::shared_ptr<void> allowance;  ///< Released when the person has left all the socket's zones.
  Instant connected;
  /// The person has been erased since the socket connected. This alone may be read without the lock.
  std::atomic<bool> erased = false;

  std::vector<Rooms::View> views;
  std::string errors;  ///< JSON objects with commas between, for the next message.
  std::function<void()> wake;
};

/// Safe to use from any thread. The calls for sockets never wait for I/O.
class SitePresence : ChangeTracker::Listener {
 public:
  static constexpr std::size_t kMostZonesOfASocket = 100;

  /// `wants_step` must have `step` called soon, on another thread.
  SitePresence(Writer& writer, std::shared_ptr<Site> site, const NodeWatch& nodes,
               std::function<void()> wants_step);
  ~SitePresence() override;

  Site& site() const { return *site_; }

  /// For one thread at a time, and at least ten times a second. With `closing`, those whose sockets have
  /// closed get no more grace. Throws StoreError and DamagedData.
  void step(bool closing = false);
  /// Whether this node has a socket, or has had a heartbeat that still counts.
  bool in_use() const;
  bool has_leases() const;

  struct Renewal {
    std::vector<Event> passes;         ///< The caller must submit these.
    std::vector<std::size_t> sources;  ///< For each pass, the index of its id.
    bool shared = true;                ///< False if the other nodes could not be told.
  };
  Renewal renew(const std::string& zone_id, std::span<const std::string> ids, std::chrono::milliseconds ttl);
  /// Returns the last heartbeat that came to this node, or kMinTime.
  Instant heard(const std::string& zone_id, const std::string& person_id, Lease lease) const;

  /// Heartbeats from before this time may not be known, as after a restart.
  Instant lost_at() const { return lost_at_; }

  /// A socket must leave with `disconnect` before it is destroyed. One that is in `most` zones gets an error.
  void join(Participant& socket, const std::string& zone_id, std::size_t most);
  void leave(Participant& socket, const std::string& zone_id);
  /// Gives the socket new rights and data, and takes it out of the zones that `may_stay` refuses.
  void update(Participant& socket, std::string data, bool sees_members,
              const std::function<bool(const std::string&)>& may_stay);
  /// With `server_stops`, the person's leases are left to be taken over or to end as a dead node's.
  void disconnect(Participant& socket, Instant connected_until, bool server_stops);
  void report(Participant& socket, const Problem& problem, const std::string& zone_id = "");
  /// Returns the socket's next message, if there is one. `wake` is called when there may be another.
  std::optional<std::string> next_message(Participant& socket, std::function<void()> wake);

 private:
  void changed(const PresenceChange& change) override { changes_.push_back(change); }
  void counted(const std::string& zone_id, std::int64_t count) override {
    counts_.emplace_back(zone_id, count);
  }
  void leased(const LeaseChange& change) override { lease_changes_.push_back(change); }

  void follow();
  void pass_on_changes() ABSL_EXCLUSIVE_LOCKS_REQUIRED(follow_mutex_);
  void wake_sockets();

  void leave_locked(Participant& socket, const std::string& zone_id)
      ABSL_EXCLUSIVE_LOCKS_REQUIRED(sockets_mutex_);
  void drop_erased() ABSL_EXCLUSIVE_LOCKS_REQUIRED(sockets_mutex_);
  /// Runs a call to Redis, and returns false if there is none or it fails.
  bool try_shared(const std::function<void(const SharedLeases&)>& call);
  void keep_shared(Instant now);
  void sweep(const SharedLeases& shared, Instant now);
  bool holds(const Heartbeats::Beat& beat) const;
  void add_lapses(std::vector<Event>& passes, Instant now);
  void store(std::vector<Event> passes);
  void refuse_sockets(const Event& pass, const Problem& problem);

  Writer& writer_;
  const Stores& stores_;
  const std::shared_ptr<Site> site_;
  const NodeWatch& nodes_;
  const std::function<void()> wants_step_;
  std::optional<SharedLeases> shared_;
  std::atomic<bool> unshared_ = false;  ///< Redis may lack some of what this node knows.
  std::atomic<Steady::time_point> shared_failed_;
  std::atomic<Instant> wanted_until_ = kMinTime;  ///< The latest deadline of a heartbeat that came here.

  Mutex follow_mutex_;
  JournalTracker tracker_ ABSL_GUARDED_BY(follow_mutex_){stores_, *this};
  std::atomic<Position> followed_ = 0;
  // What the tracker has told and the two below have not been given. Only follow() uses these.
  std::vector<PresenceChange> changes_;
  std::vector<std::pair<std::string, std::int64_t>> counts_;
  std::vector<LeaseChange> lease_changes_;

  mutable Mutex beats_mutex_;
  Heartbeats beats_ ABSL_GUARDED_BY(beats_mutex_);

  mutable Mutex sockets_mutex_;
  SocketLeases seats_ ABSL_GUARDED_BY(sockets_mutex_);
  Rooms rooms_ ABSL_GUARDED_BY(sockets_mutex_);
  std::atomic<std::size_t> views_ = 0;

  std::atomic<Instant> lost_at_;

  // Only step() uses these.
  SharedRulebook screened_;  ///< Its erasures have been applied to the sockets.
  Instant shared_at_;        ///< When Redis last answered.
  Steady::time_point next_keeping_, next_sweep_;
  std::string sweep_cursor_{SharedLeases::kStart};
  Position swept_under_ = 0;  ///< SiteHead::rewritten when the last sweep began.
};

}  // namespace headcount
