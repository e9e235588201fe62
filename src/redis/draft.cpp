#include "redis/draft.hpp"

#include <algorithm>

namespace headcount::redis {

Draft::Draft(const LiveKeys& keys, const PeopleTable& table, const SharedRulebook& rulebook,
             std::span<const Event> events, Instant clock)
    : before_(table), table_(table) {
  named_.reserve(events.size());
  for (const Event& event : events) {
    if (const auto* pass = std::get_if<Pass>(&event.what)) {
      named_.insert(rulebook->roster().person_of(*pass, event.timestamp));
    } else if (const auto* call = std::get_if<RollCall>(&event.what)) {
      named_.insert(call->present.begin(), call->present.end());
    }
  }

  std::vector<BucketIndex> wanted = keys.take_due(table_, clock);
  for (const BucketIndex index : called_buckets(keys, rulebook, events)) wanted.push_back(index);
  whole_.insert(wanted.begin(), wanted.end());

  table_.grow_for(table_.people + std::ssize(named_));
  for (BucketIndex added = before_.buckets; added < table_.buckets; ++added)
    splitting_.insert(before_.fold(added));
  wanted.insert(wanted.end(), splitting_.begin(), splitting_.end());
  for (const std::string_view id : named_) wanted.push_back(before_.bucket_of(id));
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());

  buckets_.reserve(wanted.size() + table_.buckets - before_.buckets);
  if (!wanted.empty())
    keys.read_buckets(wanted, [&](BucketIndex index, std::string_view bytes) { take_apart(index, bytes); });
}

/// There is no index by zone, which every pass would pay for. So a roll call reads everyone.
std::vector<BucketIndex> Draft::called_buckets(const LiveKeys& keys, const SharedRulebook& rulebook,
                                               std::span<const Event> events) const {
  const auto is_call = [](const Event& event) { return std::holds_alternative<RollCall>(event.what); };
  if (std::ranges::none_of(events, is_call)) return {};
  Zones zones(rulebook);
  absl::flat_hash_set<ZoneIndex> called;
  for (const Event& event : events) {
    if (!is_call(event)) continue;
    const ZoneIndex zone = zones.intern(event.zone_id);
    const std::span<const ZoneIndex> tree = zones.at(event.timestamp).tree(zone);
    called.insert(zone);
    called.insert(tree.begin(), tree.end());
  }

  std::vector<BucketIndex> found;
  for (PageIndex page = 0; page < before_.pages(); ++page) {
    keys.read_page(page, [&](BucketIndex index, std::string_view bytes) {
      read_bucket(bytes, [&](std::string_view, std::string_view moves) {
        const auto is_called = [&](const Move& move) { return move.holds && called.contains(move.zone); };
        if (std::ranges::any_of(unpack_moves(moves, zones).moves(), is_called)) found.push_back(index);
      });
    });
  }
  return found;
}

void Draft::take_apart(BucketIndex index, std::string_view bytes) {
  const bool whole = whole_.contains(index);
  const bool splits = splitting_.contains(index);
  const Instant due = ByteReader(bytes).instant();
  NewBucket kept{.stored_due = due};
  kept.people.reserve(bytes.size() + bytes.size() / 4);
  // An earlier due time stands until it comes, so that a heartbeat costs no ZADD.
  if (!whole) kept.due = due;
  read_bucket(bytes, [&](std::string_view id, std::string_view moves) {
    if (whole || named_.contains(id)) {
      lent_.text(id);
      lent_.text(moves);
      --table_.people;
      return;
    }
    const BucketIndex home = splits ? table_.bucket_of(id) : index;
    (home == index ? kept : buckets_[home]).add(id, moves, due);
  });
  buckets_[index] = std::move(kept);
}

void Draft::lend_to(KnownPeople& people) const {
  for (ByteReader in(lent_.bytes()); !in.done();) {
    const std::string_view id = in.text();
    people.take_in(id, in.text());
  }
}

void Draft::take_back(const KnownPeople& people) {
  people.each_packed([&](const PackedPerson& person) {
    buckets_[table_.bucket_of(person.id)].add(person.id, person.moves, person.due);
    ++table_.people;
  });
  for (const auto& [index, bucket] : buckets_) {
    Instant& page_due = table_.page_due[page_of(index)];
    if (!bucket.empty()) page_due = std::min(page_due, bucket.due);
  }
}

}  // namespace headcount::redis
