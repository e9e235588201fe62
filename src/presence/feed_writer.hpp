#pragma once

// Writes one site's feed of changes.
//
// The feed is *built* once, from all the events in the order of their times. From then on it follows the
// journal. A checkpoint holds the tracker's state and what it had told, so that another run or node can go
// on: it reads what was told since from the feed itself, and applies the events up to the feed's position in
// silence.

#include <random>
#include <stop_token>

#include "presence/journal_tracker.hpp"
#include "sites/site.hpp"

namespace headcount {

/// For one thread at a time. After any exception it must be replaced with a new one.
class FeedWriter : ChangeTracker::Listener {
 public:
  FeedWriter(const Stores& stores, std::shared_ptr<Site> site) : stores_(stores), site_(std::move(site)) {}

  /// Does the next piece of work, and returns whether more is ready. The site must have a feed. Throws
  /// StoreError, DamagedData, and Cancelled.
  bool step(const std::stop_token& stop);
  const FeedHead& head() const { return feed_; }

 private:
  void changed(const PresenceChange& change) override;
  void close_chunk();
  FeedChunk make_chunk(std::int64_t number, Instant clock, std::string bytes);
  void save(bool with_checkpoint);

  void open(const std::stop_token& stop);
  void build(const SiteHead& head, const std::stop_token& stop);
  void resume(const SiteHead& head);
  std::string checkpoint();
  /// Replaces the chunks from before `time` with what held at their end.
  void drop_before(Instant time);

  const Stores& stores_;
  std::shared_ptr<Site> site_;
  JournalTracker tracker_{stores_, *this};
  Position opened_at_ = 0;  ///< The site's position at the first step.
  FeedHead feed_;

  ChangeWriter filling_;
  Instant filling_clock_;
  Instant filling_until_;  ///< A chunk ends with its period, since retention drops whole periods.
  std::vector<FeedChunk> unsaved_;
  std::mt19937_64 tags_{std::random_device()()};

  std::int64_t checkpoint_events_ = 0;
  Steady::time_point checkpoint_time_ = Steady::now();
  Instant kept_from_ = kMinTime;
  bool has_rubbish_ = true;
};

}  // namespace headcount
