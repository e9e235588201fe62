#pragma once

#include <absl/container/flat_hash_map.h>

#include <atomic>

#include "cluster/people_table.hpp"

namespace headcount::redis {

/// The buckets that this node has stored for one site, so that the next large commit need not read thousands
/// of them back. It is good only for the token of this node's last commit, and a commit that rests on it is
/// refused if Redis has another token. For one thread at a time.
class BucketCache {
 public:
  /// The bytes that all caches of a node may still take. Safe to use from any thread.
  using Budget = std::atomic<std::int64_t>;
  static Budget& node_budget();

  /// The budget must outlive the cache.
  explicit BucketCache(Budget& budget = node_budget()) : budget_(budget) {}
  BucketCache(const BucketCache&) = delete;
  BucketCache& operator=(const BucketCache&) = delete;
  ~BucketCache() { budget_ += bytes_; }

  /// Returns the bucket's bytes, which are empty if it has nobody, or null if it must be read from Redis.
  /// They are valid until the next `put`.
  const std::string* find(BucketIndex index) const;
  /// Notes what the buckets have become. While the budget is spent, it forgets them instead.
  void put(const NewBuckets& buckets);

 private:
  Budget& budget_;
  std::int64_t bytes_ = 0;
  absl::flat_hash_map<BucketIndex, std::string> buckets_;
};

}  // namespace headcount::redis
