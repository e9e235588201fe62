#pragma once

// How a site's people are laid out in Redis: a hash table that grows a bucket at a time (linear hashing).
//
// A *bucket* is one string with about four people, which spares each of them most of Redis's overhead. A
// *page* is a Redis hash of 1,024 buckets, beside a sorted set that says when each is next due. So no key
// grows with the site, a commit makes a few calls a page rather than a person, and there are few enough keys
// to check them all every second. Empty buckets are not stored, so the table need not shrink.

#include <cstdint>
#include <string>
#include <vector>

#include "counting/bytes.hpp"
#include "storage/journal.hpp"

namespace headcount::redis {

using BucketIndex = std::uint64_t;
using PageIndex = std::uint64_t;

inline constexpr BucketIndex kBucketsInAPage = 1024;
inline PageIndex page_of(BucketIndex bucket) { return bucket / kBucketsInAPage; }

struct PeopleTable {
  Position position = 0;
  Position rules = 0;  ///< The SiteHead::rules under which the generation was made.
  /// The hash seed is random, so that nobody can choose ids that share a bucket. It also names the
  /// generation.
  std::uint64_t seed = 0;
  BucketIndex buckets = 1;
  std::int64_t people = 0;
  std::vector<Instant> page_due{kNever};  ///< No bucket of a page is due before the page's time.
  LogChecksum checksum = 0;

  PageIndex pages() const { return page_due.size(); }
  Instant due() const;

  std::uint64_t hash_of(std::string_view id) const;
  BucketIndex bucket_of(std::string_view id) const { return fold(hash_of(id)); }
  /// Maps a hash, or a bucket that the table does not have yet, to the existing bucket that holds its people.
  BucketIndex fold(std::uint64_t bucket) const;
  /// Makes enough buckets for this many people. The caller must move the people of the buckets that split.
  void grow_for(std::int64_t most_people);

  std::string pack() const;
  /// Throws DamagedData.
  static PeopleTable unpack(std::string_view bytes);
};

/// A bucket's bytes are its due time, and then each person's id and moves. Returns the due time.
Instant read_bucket(std::string_view bytes, const auto& visit) {
  ByteReader in(bytes);
  const Instant due = in.instant();
  while (!in.done()) {
    const std::string_view id = in.text();
    visit(id, in.text());
  }
  return due;
}

/// A bucket that is about to be stored.
struct NewBucket {
  ByteWriter people;
  Instant due = kNever;
  Instant stored_due = kNever;  ///< kNever if the bucket is not in Redis.

  void add(std::string_view id, std::string_view moves, Instant their_due) {
    people.text(id);
    people.text(moves);
    due = std::min(due, their_due);
  }
  bool empty() const { return people.bytes().empty(); }
  std::string pack() const;
};

struct NewBuckets {
  std::vector<BucketIndex> indexes;  ///< Ascending.
  std::vector<NewBucket> buckets;    ///< One bucket for each index.

  /// Whether moving the buckets costs much more than a round trip to Redis.
  bool are_many() const { return indexes.size() >= 2048; }
};

}  // namespace headcount::redis
