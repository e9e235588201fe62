#include "cluster/draft.hpp"

#include <algorithm>

#include "counting/prefetch.hpp"

namespace headcount::redis {

Draft::Draft(const LiveKeys& keys, const BucketCache* cache, const PeopleTable& table,
             const SharedRulebook& rulebook, std::span<const Event> events, Instant clock)
    : before_(table), table_(table) {
  named_.reserve(events.size());
  const auto name = [&](std::string_view id) {
    const std::uint64_t hash = before_.hash_of(id);
    named_.push_back({before_.fold(hash), hash, id});
  };
  for (const Event& event : events) {
    if (const auto* pass = std::get_if<Pass>(&event.what)) {
      name(rulebook->roster().person_of(*pass, event.timestamp));
    } else if (const auto* call = std::get_if<RollCall>(&event.what)) {
      std::ranges::for_each(call->present, name);
    }
  }
  // The ids lie all over memory, so they are compared only where their hashes are equal.
  std::ranges::sort(named_, {}, [](const Named& each) { return each.bucket << 32 | each.hash >> 32; });
  const auto same = [](const Named& one, const Named& other) {
    return one.hash == other.hash && one.id == other.id;
  };
  named_.erase(std::unique(named_.begin(), named_.end(), same), named_.end());

  std::vector<BucketIndex> wanted = keys.take_due(table_, clock);
  for (const BucketIndex index : called_buckets(keys, rulebook, events)) wanted.push_back(index);
  whole_.insert(wanted.begin(), wanted.end());

  table_.grow_for(table_.people + std::ssize(named_));
  for (BucketIndex added = before_.buckets; added < table_.buckets; ++added)
    splitting_.insert(before_.fold(added));
  wanted.insert(wanted.end(), splitting_.begin(), splitting_.end());
  std::ranges::sort(wanted);
  const auto others = std::ssize(wanted);
  for (const Named& each : named_) wanted.push_back(each.bucket);
  std::ranges::inplace_merge(wanted, wanted.begin() + others);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  if (wanted.empty()) return;

  buckets_.indexes = wanted;
  for (BucketIndex added = before_.buckets; added < table_.buckets; ++added)
    buckets_.indexes.push_back(added);
  buckets_.buckets.resize(buckets_.indexes.size());
  for (const BucketIndex index : wanted) {
    const std::string* bytes = cache ? cache->find(index) : nullptr;
    if (!bytes) requested_.push_back(index);
    if (bytes && !bytes->empty()) cached_.emplace_back(index, *bytes);
  }
  replies_ = keys.request_buckets(requested_);
}

void Draft::receive() {
  constexpr int kAhead = 4;
  auto last = named_.cbegin();
  // The buckets must come in their order.
  const auto take = [&](BucketIndex index, std::string_view bytes) {
    const auto first =
        std::find_if(last, named_.cend(), [&](const Named& each) { return each.bucket >= index; });
    last = std::find_if(first, named_.cend(), [&](const Named& each) { return each.bucket > index; });
    if (named_.cend() - last > kAhead) prefetch_bytes(last[kAhead].id);
    take_apart(index, bytes, {first, last});
  };
  auto next = cached_.cbegin();
  const auto take_cached_before = [&](BucketIndex end) {
    for (; next != cached_.cend() && next->first < end; ++next) {
      if (cached_.cend() - next > kAhead) prefetch_bytes(next[kAhead].second);
      take(next->first, next->second);
    }
  };
  LiveKeys::visit_buckets(std::move(replies_), requested_, [&](BucketIndex index, std::string_view bytes) {
    take_cached_before(index);
    take(index, bytes);
  });
  take_cached_before(before_.buckets);
}

NewBucket& Draft::bucket(BucketIndex index) {
  const std::vector<BucketIndex>& indexes = buckets_.indexes;
  // They are mostly asked for in their order.
  if (at_ + 1 < indexes.size() && indexes[at_ + 1] == index) ++at_;
  if (at_ < indexes.size() && indexes[at_] != index)
    at_ = std::ranges::lower_bound(indexes, index) - indexes.begin();
  if (at_ >= indexes.size() || indexes[at_] != index) throw DamagedData("someone is in the wrong bucket");
  return buckets_.buckets[at_];
}

/// There is no index by zone, which every pass would pay for. So a roll call reads everyone.
std::vector<BucketIndex> Draft::called_buckets(const LiveKeys& keys, const SharedRulebook& rulebook,
                                               std::span<const Event> events) const {
  const auto is_call = [](const Event& event) { return std::holds_alternative<RollCall>(event.what); };
  if (std::ranges::none_of(events, is_call)) return {};
  Zones zones(rulebook);
  absl::flat_hash_set<ZoneIndex> called;
  absl::flat_hash_set<const Layout*> layouts;
  for (const Event& event : events) {
    if (!is_call(event)) continue;
    const ZoneIndex zone = zones.intern(event.zone_id);
    const std::span<const ZoneIndex> tree = zones.at(event.timestamp).tree(zone);
    layouts.insert(&zones.at(event.timestamp));
    called.insert(zone);
    called.insert(tree.begin(), tree.end());
  }

  const auto is_called = [&](const Move& move) {
    const auto as_room = [&](const Layout* layout) { return called.contains((*layout)[move.zone].parent); };
    return move.holds && (called.contains(move.zone) || std::ranges::any_of(layouts, as_room));
  };
  std::vector<BucketIndex> found;
  for (PageIndex page = 0; page < before_.pages(); ++page) {
    keys.read_page(page, [&](BucketIndex index, std::string_view bytes) {
      read_bucket(bytes, [&](std::string_view, std::string_view moves) {
        if (std::ranges::any_of(unpack_moves(moves, zones).moves(), is_called)) found.push_back(index);
      });
    });
  }
  return found;
}

void Draft::take_apart(BucketIndex index, std::string_view bytes, std::span<const Named> named) {
  const bool whole = !whole_.empty() && whole_.contains(index);
  const bool splits = !splitting_.empty() && splitting_.contains(index);
  const Instant due = ByteReader(bytes).instant();
  NewBucket& kept = bucket(index);
  kept.stored_due = due;
  kept.people.reserve(bytes.size() + bytes.size() / 4);
  // An earlier due time stands until it comes, so that a heartbeat costs no ZADD.
  if (!whole) kept.due = due;
  read_bucket(bytes, [&](std::string_view id, std::string_view moves) {
    if (whole || std::ranges::find(named, id, &Named::id) != named.end()) {
      lent_.text(id);
      lent_.text(moves);
      --table_.people;
      return;
    }
    const BucketIndex home = splits ? table_.bucket_of(id) : index;
    (home == index ? kept : bucket(home)).add(id, moves, due);
  });
}

void Draft::lend_to(KnownPeople& people) const {
  for (ByteReader in(lent_.bytes()); !in.done();) {
    const std::string_view id = in.text();
    people.take_in(id, in.text());
  }
}

void Draft::take_back(const KnownPeople& people) {
  people.each_packed([&](const PackedPerson& person) {
    bucket(table_.bucket_of(person.id)).add(person.id, person.moves, person.due);
    if (constexpr std::size_t kAhead = 4; at_ + kAhead < buckets_.buckets.size())
      prefetch_bytes(buckets_.buckets[at_ + kAhead].people.bytes());
    ++table_.people;
  });
  for (std::size_t at = 0; at < buckets_.indexes.size(); ++at) {
    Instant& page_due = table_.page_due[page_of(buckets_.indexes[at])];
    if (!buckets_.buckets[at].empty()) page_due = std::min(page_due, buckets_.buckets[at].due);
  }
}

}  // namespace headcount::redis
