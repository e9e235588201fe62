#pragma once

#include <absl/container/flat_hash_set.h>

#include <span>

#include "cluster/bucket_cache.hpp"
#include "cluster/live_keys.hpp"
#include "live/known_people.hpp"

namespace headcount::redis {

/// The people whom one record concerns, taken out of their buckets to be changed and put back: those whom it
/// names, those whom its roll calls may clear, and those who are due. The others in those buckets are copied
/// without being read.
class Draft {
 public:
  /// Sends the requests for those people, unless the cache has them. The cache may be null. It, the table,
  /// the rulebook and the events must outlive the draft. The constructor and `receive` throw what LiveKeys
  /// throws, and DamagedData.
  Draft(const LiveKeys& keys, const BucketCache* cache, const PeopleTable& table,
        const SharedRulebook& rulebook, std::span<const Event> events, Instant clock);

  /// Waits for the replies.
  void receive();
  void lend_to(KnownPeople& people) const;
  /// Replaces the people who were lent with everyone in `people`.
  void take_back(const KnownPeople& people);

  const PeopleTable& table() const { return table_; }
  const NewBuckets& buckets() const { return buckets_; }

 private:
  struct Named {
    BucketIndex bucket;  ///< The bucket before any split.
    std::uint64_t hash;
    std::string_view id;
  };

  std::vector<BucketIndex> called_buckets(const LiveKeys& keys, const SharedRulebook& rulebook,
                                          std::span<const Event> events) const;
  NewBucket& bucket(BucketIndex index);
  void take_apart(BucketIndex index, std::string_view bytes, std::span<const Named> named);

  const PeopleTable& before_;
  PeopleTable table_;
  absl::flat_hash_set<BucketIndex> whole_;  ///< The buckets whose people are all lent.
  absl::flat_hash_set<BucketIndex> splitting_;
  std::vector<Named> named_;
  std::vector<std::pair<BucketIndex, std::string_view>> cached_;
  std::vector<BucketIndex> requested_;
  std::vector<std::future<redkit::Reply>> replies_;
  ByteWriter lent_;
  NewBuckets buckets_;
  std::size_t at_ = 0;  ///< The index of the bucket that was last asked for.
};

}  // namespace headcount::redis
