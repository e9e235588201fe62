#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "ingest/gate.hpp"

namespace headcount {

/// The only thing that appends to the journal and changes live state. For one thread, but for `failing`.
///
/// Submissions are staged, and then share one commit. The order is always the same: journal, live state,
/// publish, reply. So a reply means that its events are on disk and that the next read shows them.
class Committer {
 public:
  /// Loads every site into `sites`, and ends what ran out while the server was down.
  Committer(const Stores& stores, Sites& sites);

  const Stores& stores() const { return stores_; }

  void stage(Submission submission);
  /// Commits what is staged, and answers each submission.
  void flush();

  /// Records the deadlines and resets that are due. Nothing may be staged.
  void tick();
  /// When tick next has something to do.
  Instant next_tick() const { return next_tick_; }

  /// Whether the last append failed.
  bool failing() const { return failing_; }

  // For changes other than events. Nothing may be staged, and each may throw StoreError.

  /// Brings the site's live state up to the present, and returns the site as of then.
  Standpoint settle(Site& site);

  /// Appends one record. `rulebook` and `live`, where given, replace the site's; `live` is at its head.
  void commit(Site& site, decltype(Record::what) what, SharedRulebook rulebook = nullptr,
              std::shared_ptr<LiveState> live = nullptr, std::optional<Instant> recount_from = std::nullopt);

  void create_site(const std::string& id, const SiteSettings& settings);
  void delete_site(Site& site);

 private:
  void open(const Standpoint& head, std::shared_ptr<LiveState> live);
  Record next_record(Gate& gate, decltype(Record::what) what);
  void append(std::span<const Record> records);
  void follow(Site& site, Site::State state, const Record& record);
  void tick(std::span<Gate* const> gates);
  void log_commit(const Record& record) const;
  void keep_rejections(const Submission& submission);

  const Stores& stores_;
  Sites& sites_;
  std::map<SiteKey, Gate> gates_;
  std::vector<Submission> staged_;
  Instant next_tick_ = kDawn;
  Instant trimmed_at_;
  std::atomic<bool> failing_ = false;
};

}  // namespace headcount
