#pragma once

#include <atomic>
#include <optional>

#include "history/stats.hpp"
#include "ingest/writer.hpp"
#include "live/memory_store.hpp"
#include "sqlite/stores.hpp"
#include "support/events.hpp"
#include "support/scratch.hpp"

namespace headcount {

/// A real journal whose calls can be made to fail, and are counted.
class FaultyJournal final : public Journal {
 public:
  std::unique_ptr<Journal> real;
  std::atomic<bool> appends_fail = false;
  std::atomic<bool> scans_fail = false;
  std::atomic<int> appends = 0;
  std::atomic<std::int64_t> events_read = 0;

  std::vector<Standpoint> sites() override { return real->sites(); }
  Standpoint create_site(const std::string& id, const SiteSettings& settings, Instant clock) override {
    return real->create_site(id, settings, clock);
  }
  void delete_site(SiteKey site) override { real->delete_site(site); }
  void append(std::span<const Record> records) override;
  void read_tail(const Standpoint& site, Position after,
                 const std::function<void(Position, std::span<const Event>)>& visit) override;
  Changes changes(const Standpoint& site, Position after) override { return real->changes(site, after); }
  void scan(const Standpoint& site, const Scan& scan,
            const std::function<bool(const Event&)>& visit) override;
  void count_minutes(const Standpoint& site, Window window,
                     const std::function<bool(Minute, std::int64_t)>& visit) override {
    real->count_minutes(site, window, visit);
  }
  std::optional<Instant> first_swipe(SiteKey site, std::span<const std::string> cards) override {
    return real->first_swipe(site, cards);
  }
};

/// A server with one site and no HTTP. Its clock stands still, and its background work happens only when
/// asked.
class Node {
 public:
  explicit Node(const SiteSettings& settings, Instant now, SlicePolicy slicing = {});

  /// As after a power cut: nothing is saved on the way down.
  void restart() { restart_at(now_); }
  void restart_at(Instant now);

  Instant now() const { return now_; }
  void move_clock(Instant now);

  Submission submission(const std::vector<Event>& events, std::function<void(Result<Receipt>)> done);
  Result<Receipt> try_send(const std::vector<Event>& events, bool admit = false);
  Receipt send(const std::vector<Event>& events) { return try_send(events).value(); }

  void change(const SiteSettings& settings, std::optional<Instant> from = std::nullopt);
  void enrol(const std::vector<Member>& members);

  void save_checkpoint();
  /// Takes at most so many steps of one round.
  void roll_up(int steps = INT32_MAX);

  Site& site() { return *site_; }
  LiveState& live() { return *site_->state()->live; }
  Occupancy occupancy() { return site_->occupancy("", now_); }
  CountsById counts() { return counts_in(occupancy()); }
  Past past() { return site_->past(*stores_); }
  Stats stats(const Subject& subject, Window window, Step step);

  const Stores& stores() { return *stores_; }
  Sites& sites() { return *sites_; }
  Writer& writer() { return *writer_; }
  FaultyJournal& journal() { return journal_; }
  sqlite::Database& database() { return database_; }

 private:
  Scratch scratch_;
  std::atomic<Instant> now_;
  sqlite::Database database_{scratch_.file("headcount.db")};
  FaultyJournal journal_;
  std::unique_ptr<Logbook> logbook_ = sqlite::logbook_in(database_);
  std::unique_ptr<Checkpoints> checkpoints_ = sqlite::checkpoints_in(database_);
  std::unique_ptr<HistoryStore> history_ = sqlite::history_in(database_);
  std::unique_ptr<SketchStore> sketches_ = sqlite::sketches_in(database_);
  MemoryStore live_;
  std::optional<Stores> stores_;
  std::optional<Sites> sites_;
  std::optional<Writer> writer_;
  std::shared_ptr<Site> site_;
};

}  // namespace headcount
