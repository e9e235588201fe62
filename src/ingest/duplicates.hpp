#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <optional>
#include <vector>

#include "journal/journal.hpp"

namespace headcount {

/// Knows which events a site's journal already has. For one thread.
///
/// A duplicate has its original's time, so only the fingerprints of that minute are needed. They are read
/// from the journal on first use and dropped when idle, so there is no index to keep up on disk.
/// An event that the server stamps has no such minute; those with an identity are all held for 24 hours.
class Duplicates {
 public:
  static constexpr std::chrono::hours kStampedMemory{24};

  explicit Duplicates(Journal& journal) : journal_(journal) {}

  /// Takes note of an event that is about to be appended after `head`. False for a duplicate.
  bool add(const Event& event, Fingerprint fingerprint, const Standpoint& head);
  /// Undoes an add, for an event that was not appended after all.
  void remove(const Event& event);

  /// Takes note of an event that another node has appended.
  void note(const Event& event);
  /// Whether it has nothing at hand that `note` could add to.
  bool blank() const { return minutes_.empty() && !stamped_; }
  /// Has everything read from the journal again.
  void clear();

  /// Frees what is not in use. Every event that was added must be in the journal by now.
  void trim(Instant now);

 private:
  /// One minute's fingerprints. A busy minute's are split by time, so that those which the events at hand
  /// need stay in the processor's cache, and no set takes long to grow.
  class Bucket {
   public:
    bool insert(Instant time, Fingerprint fingerprint);
    void erase(const Event& event);
    std::size_t size() const { return size_; }

    Instant used_at;

   private:
    struct HalfHash {
      std::size_t operator()(const Fingerprint& print) const {
        return absl::Hash<std::uint64_t>{}(print.first);
      }
    };
    using Set = absl::flat_hash_set<Fingerprint, HalfHash>;

    Set first_;
    Instant first_until_ = kDawn;  ///< None of those is later.
    std::vector<Set> by_time_;     ///< Those that came once `first_` was full.
    std::size_t size_ = 0;
  };
  using Stamped = absl::flat_hash_map<Fingerprint, Instant>;

  Bucket& bucket_of(Minute minute, const Standpoint& head);
  Stamped& stamped(Instant now, const Standpoint& head);

  Journal& journal_;
  absl::flat_hash_map<Minute::rep, Bucket> minutes_;
  std::optional<Stamped> stamped_;
  Instant swept_at_;
};

}  // namespace headcount
