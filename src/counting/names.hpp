#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counting/prefetch.hpp"

namespace headcount {

/// Interns ids: gives each a small index, so that data about the id can live in a vector. Each id is held
/// once, in an Item, which converts from and to a string view.
template <class Item>
class Interner {
 public:
  using Index = std::uint32_t;
  using Hash = std::uint32_t;

  static Hash hash_of(std::string_view name) {
    return static_cast<Hash>(absl::Hash<absl::string_view>{}({name.data(), name.size()}));
  }

  Index intern(std::string_view name) {
    const Key key{hash_of(name), name, &names_};
    return index_.lazy_emplace(key, [&](const auto& construct) { construct(Entry{key.hash, store(name)}); })
        ->index;
  }

  std::optional<Index> find(std::string_view name) const { return find(Key{hash_of(name), name, &names_}); }

  /// Removes an id. Its index may be reused for another id.
  void erase(Index index) {
    index_.erase(Entry{hash_of(std::string_view(names_[index])), index});
    names_[index] = Item();
    free_.push_back(index);
  }

  /// Reserved room takes no memory until it is used, and spares a copy of all the ids.
  void reserve(std::size_t ids) { names_.reserve(ids); }

  /// Frees the memory that finding an id takes. Afterwards the ids can only be read by their indexes.
  void drop_index() { index_ = {}; }

  const Item& operator[](Index index) const { return names_[index]; }
  /// The caller must not change the item's id.
  Item& edit(Index index) { return names_[index]; }

  /// Returns an upper bound, exclusive, for all indexes given so far.
  Index end() const { return static_cast<Index>(names_.size()); }
  std::size_t size() const { return index_.size(); }

  // With many ids, a look-up is mostly two cache misses. A caller with a batch of look-ups can run each
  // prefetch step for the whole batch, so that the misses overlap.

  /// Flattened, for the reason that keep_prefetches gives.
  [[gnu::flatten]] Hash prefetch_entry(std::string_view name) const {
    const Hash hash = hash_of(name);
    index_.prefetch(Entry{hash});
    keep_prefetches();
    return hash;
  }

  /// Returns the index that the id probably has.
  std::optional<Index> prefetch_name(Hash hash) const {
    const std::optional<Index> guess = find(Key{hash});
    if (guess) prefetch(names_[*guess]);
    return guess;
  }

 private:
  struct Entry {
    Hash hash = 0;
    Index index = 0;
  };

  /// A key without `names` matches any entry with the same hash.
  struct Key {
    Hash hash = 0;
    std::string_view name;
    const std::vector<Item>* names = nullptr;
  };

  struct Match {
    using is_transparent = void;

    std::size_t operator()(const auto& key) const { return absl::Hash<Hash>{}(key.hash); }
    bool operator()(Entry one, Entry other) const { return one.index == other.index; }
    bool operator()(Entry entry, const Key& key) const {
      return entry.hash == key.hash &&
             (!key.names || std::string_view((*key.names)[entry.index]) == key.name);
    }
  };

  std::optional<Index> find(const Key& key) const {
    const auto found = index_.find(key);
    return found == index_.end() ? std::nullopt : std::optional(found->index);
  }

  Index store(std::string_view name) {
    if (free_.empty()) {
      names_.emplace_back(name);
      return end() - 1;
    }
    const Index index = free_.back();
    free_.pop_back();
    names_[index] = Item(name);
    return index;
  }

  std::vector<Item> names_;
  absl::flat_hash_set<Entry, Match, Match> index_;
  std::vector<Index> free_;
};

using Names = Interner<std::string>;

/// Returns the item at `index`, growing the vector if it is too short.
template <class T>
T& slot(std::vector<T>& items, std::size_t index) {
  if (index >= items.size()) items.resize(index + 1);
  return items[index];
}

}  // namespace headcount
