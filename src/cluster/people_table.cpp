#include "cluster/people_table.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>

namespace headcount::redis {
namespace {

constexpr std::uint64_t kFormat = 1;
constexpr std::int64_t kPeopleInABucket = 4;

}  // namespace

Instant PeopleTable::due() const { return std::ranges::min(page_due); }

std::uint64_t PeopleTable::hash_of(std::string_view id) const {
  return XXH3_64bits_withSeed(id.data(), id.size(), seed);
}

BucketIndex PeopleTable::fold(std::uint64_t bucket) const {
  const BucketIndex span = std::bit_ceil(buckets);
  bucket &= span - 1;
  return bucket < buckets ? bucket : bucket - span / 2;
}

void PeopleTable::grow_for(std::int64_t most_people) {
  buckets = std::max<BucketIndex>(buckets, most_people / kPeopleInABucket);
  page_due.resize(page_of(buckets - 1) + 1, kNever);
}

std::string PeopleTable::pack() const {
  ByteWriter out;
  out.number(kFormat);
  out.integer(position);
  out.integer(rules);
  out.number(seed);
  out.number(buckets);
  out.integer(people);
  out.number(page_due.size());
  for (const Instant time : page_due) out.instant(time);
  out.number(checksum);
  return with_checksum(out.take());
}

PeopleTable PeopleTable::unpack(std::string_view bytes) {
  if (bytes.size() < sizeof(std::uint64_t)) throw DamagedData("its table is cut short");
  ByteReader in(checked(bytes));
  in.expect_format(kFormat);
  PeopleTable table{in.integer(), in.integer(), in.number(),
                    in.number(),  in.integer(), std::vector<Instant>(in.length())};
  for (Instant& time : table.page_due) time = in.instant();
  table.checksum = in.number();
  return table;
}

std::string NewBucket::pack() const {
  thread_local ByteWriter time;
  time.clear();
  time.instant(due);
  std::string bytes;
  bytes.reserve(time.bytes().size() + people.bytes().size());
  bytes.append(time.bytes()).append(people.bytes());
  return bytes;
}

}  // namespace headcount::redis
