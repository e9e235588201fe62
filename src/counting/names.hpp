#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace headcount {

/// Gives each id a small number, so that what is known about it can live in a vector. Each id is held once.
class Names {
 public:
  using Index = std::uint32_t;

  Index intern(std::string_view name) {
    return *index_.lazy_emplace(name, [&](const auto& construct) {
      if (free_.empty()) {
        free_.push_back(static_cast<Index>(names_->size()));
        names_->emplace_back();
      }
      (*names_)[free_.back()] = name;
      construct(free_.back());
      free_.pop_back();
    });
  }

  std::optional<Index> find(std::string_view name) const {
    const auto found = index_.find(name);
    return found == index_.end() ? std::nullopt : std::optional(*found);
  }

  /// The number may go to another id later.
  void erase(Index index) {
    index_.erase(index);
    (*names_)[index] = std::string();
    free_.push_back(index);
  }

  const std::string& operator[](Index index) const { return (*names_)[index]; }

  /// Every number given so far is less than this.
  Index end() const { return static_cast<Index>(names_->size()); }
  std::size_t size() const { return index_.size(); }

 private:
  /// Hashes and compares numbers by the ids that they stand for.
  struct ByName {
    using is_transparent = void;
    const std::vector<std::string>* names;

    std::string_view view(Index index) const { return (*names)[index]; }
    static std::string_view view(std::string_view name) { return name; }
    std::size_t operator()(const auto& key) const { return absl::Hash<std::string_view>{}(view(key)); }
    bool operator()(const auto& one, const auto& other) const { return view(one) == view(other); }
  };

  // On the heap, so that ByName's pointer survives a move.
  std::unique_ptr<std::vector<std::string>> names_ = std::make_unique<std::vector<std::string>>();
  absl::flat_hash_set<Index, ByName, ByName> index_{0, ByName{names_.get()}, ByName{names_.get()}};
  std::vector<Index> free_;
};

/// The item at `index`, which is made if the vector is too short.
template <class T>
T& slot(std::vector<T>& items, std::size_t index) {
  if (index >= items.size()) items.resize(index + 1);
  return items[index];
}

}  // namespace headcount
