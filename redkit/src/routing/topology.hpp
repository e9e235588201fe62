#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "redkit/command.hpp"
#include "redkit/reply.hpp"

namespace redkit {

/// Which servers are primaries, and in a Cluster which slots each has.
class Topology {
 public:
  /// Turns an announced address into one to connect to.
  using Locate = std::function<Address(Address)>;

  Topology() = default;
  explicit Topology(Address primary) : primaries_{std::move(primary)} {}
  /// From the reply to CLUSTER SLOTS. Throws Error for any other.
  Topology(const Reply& slots, const Locate& locate);

  bool is_cluster() const { return !owners_.empty(); }
  const std::vector<Address>& primaries() const { return primaries_; }
  /// Null if the slot has none.
  const Address* owner_of(std::uint16_t slot) const;

  /// Return whether anything changed.
  bool assign(std::uint16_t slot, const Address& owner);
  bool add_primary(const Address& primary);

  /// Whatever the order of the primaries.
  bool same_as(const Topology& other) const;

 private:
  static constexpr std::uint16_t kNobody = UINT16_MAX;

  std::uint16_t index_of(const Address& primary);

  std::vector<Address> primaries_;
  std::vector<std::uint16_t> owners_;  ///< By slot.
};

}  // namespace redkit
