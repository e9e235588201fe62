#include "routing/topology.hpp"

#include <algorithm>
#include <utility>

#include "base/keys.hpp"

namespace redkit {

Topology::Topology(const Reply& slots, const Locate& locate) : owners_(kSlots, kNobody) {
  for (const Reply& range : slots.array()) {
    const std::int64_t first = range[0].integer();
    const std::int64_t last = range[1].integer();
    const std::int64_t port = range[2][1].integer();
    if (first < 0 || last < first || last >= std::int64_t{kSlots} || port < 1 || port > UINT16_MAX)
      throw BadReply("CLUSTER SLOTS gave a slot or a port that is out of range");
    const Address owner =
        locate({range[2][0].optional_string().value_or(""), static_cast<std::uint16_t>(port)});
    std::fill(owners_.begin() + first, owners_.begin() + last + 1, index_of(owner));
  }
}

const Address* Topology::owner_of(std::uint16_t slot) const {
  return owners_[slot] == kNobody ? nullptr : &primaries_[owners_[slot]];
}

std::uint16_t Topology::index_of(const Address& primary) {
  const auto index = static_cast<std::uint16_t>(std::ranges::find(primaries_, primary) - primaries_.begin());
  if (index == primaries_.size()) primaries_.push_back(primary);
  return index;
}

bool Topology::assign(std::uint16_t slot, const Address& owner) {
  const std::uint16_t index = index_of(owner);
  return std::exchange(owners_[slot], index) != index;
}

bool Topology::add_primary(const Address& primary) {
  const std::size_t before = primaries_.size();
  return index_of(primary) == before;
}

bool Topology::same_as(const Topology& other) const {
  if (!std::ranges::is_permutation(primaries_, other.primaries_)) return false;
  std::vector<std::uint16_t> theirs;
  theirs.reserve(primaries_.size());
  for (const Address& primary : primaries_)
    theirs.push_back(std::ranges::find(other.primaries_, primary) - other.primaries_.begin());
  return std::ranges::equal(owners_, other.owners_, {},
                            [&](std::uint16_t index) { return index == kNobody ? kNobody : theirs[index]; });
}

}  // namespace redkit
