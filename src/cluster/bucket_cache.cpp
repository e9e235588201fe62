#include "cluster/bucket_cache.hpp"

namespace headcount::redis {
namespace {

std::int64_t weight_of(const std::string& bytes) {
  constexpr std::int64_t kSlotBytes = 80;
  return kSlotBytes + static_cast<std::int64_t>(bytes.capacity());
}

}  // namespace

BucketCache::Budget& BucketCache::node_budget() {
  static Budget budget = std::int64_t{64} << 20;
  return budget;
}

const std::string* BucketCache::find(BucketIndex index) const {
  const auto found = buckets_.find(index);
  return found == buckets_.end() ? nullptr : &found->second;
}

void BucketCache::put(const NewBuckets& buckets) {
  const std::int64_t allowed = bytes_ + budget_, before = bytes_;
  for (std::size_t at = 0; at < buckets.indexes.size(); ++at) {
    const auto [place, added] = buckets_.try_emplace(buckets.indexes[at]);
    if (!added) bytes_ -= weight_of(place->second);
    place->second = buckets.buckets[at].empty() ? std::string() : buckets.buckets[at].pack();
    if (bytes_ + weight_of(place->second) <= allowed) {
      bytes_ += weight_of(place->second);
    } else {
      buckets_.erase(place);
    }
  }
  budget_ -= bytes_ - before;
}

}  // namespace headcount::redis
