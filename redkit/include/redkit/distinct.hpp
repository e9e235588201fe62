#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "redkit/client.hpp"

namespace redkit {

struct DistinctOptions {
  enum class Kind : std::uint8_t {
    set,         ///< Exact, and keeps each id.
    bitmap,      ///< Exact, for ids that are small whole numbers: a bit for each number up to the largest.
    hyperloglog  ///< An estimate with a standard error of 0.81%, in 12 KiB.
  };

  Kind kind = Kind::set;
  /// A bucket goes so long after its last `add`. Zero keeps it.
  Duration ttl{};
  /// For a bitmap. The default bounds a bucket at 16 MiB.
  std::uint32_t max_id = (1U << 27) - 1;
};

/// Counts different ids in buckets that the caller names, such as days. It is thread-safe, and every call
/// is safe to repeat.
class DistinctCounter {
 public:
  DistinctCounter(Client client, std::string_view name, DistinctOptions options = {});

  void add(std::string_view bucket, std::string_view id) const { async_add(bucket, id).get(); }
  Task<> async_add(std::string_view bucket, std::string_view id) const;
  void add(std::string_view bucket, std::span<const std::string> ids) const { async_add(bucket, ids).get(); }
  Task<> async_add(std::string_view bucket, std::span<const std::string> ids) const;
  /// Not for a HyperLogLog.
  bool contains(std::string_view bucket, std::string_view id) const {
    return async_contains(bucket, id).get();
  }
  Task<bool> async_contains(std::string_view bucket, std::string_view id) const;

  std::int64_t count(std::string_view bucket) const { return async_count(bucket).get(); }
  Task<std::int64_t> async_count(std::string_view bucket) const;
  /// The ids that are in any of up to 1,000 buckets.
  std::int64_t count_union(std::span<const std::string> buckets) const {
    return async_count_union({buckets.begin(), buckets.end()}).get();
  }
  Task<std::int64_t> async_count_union(std::vector<std::string> buckets) const;
  void clear(std::string_view bucket) const { async_clear(bucket).get(); }
  Task<> async_clear(std::string_view bucket) const;

  /// A HyperLogLog's bucket in Redis's own format, to archive. Empty if it has no id.
  std::string sketch(std::string_view bucket) const { return async_sketch(bucket).get(); }
  Task<std::string> async_sketch(std::string_view bucket) const;
  void merge_sketch(std::string_view bucket, std::string_view sketch) const {
    async_merge_sketch(bucket, sketch).get();
  }
  Task<> async_merge_sketch(Text bucket, Text sketch) const;

 private:
  Key key_of(std::string_view bucket) const;

  Client client_;
  std::string stem_;
  DistinctOptions options_;
};

}  // namespace redkit
