#pragma once

#include <iterator>
#include <string>
#include <vector>

#include "redkit/client.hpp"

namespace redkit {

/// The keys that Client::scan finds, without the prefix, read a part at a time. It is an input range, for one
/// thread at a time.
///
/// A key that is on one primary throughout comes at least once, also if that server restarts. A key may come
/// more than once, and one whose Cluster slot moves meanwhile may be missed.
class Scan {
 public:
  class iterator {
   public:
    using value_type = std::string;
    using difference_type = std::ptrdiff_t;

    iterator() = default;
    explicit iterator(Scan& scan) : scan_(&scan) {}

    const std::string& operator*() const { return scan_->part_[scan_->place_]; }
    iterator& operator++() {
      ++scan_->place_;
      scan_->fill();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return scan_->part_.empty(); }

   private:
    Scan* scan_ = nullptr;
  };

  iterator begin() {
    fill();
    return iterator(*this);
  }
  std::default_sentinel_t end() const { return {}; }

  /// The next part, which is empty only at the end. After a failure it may be called again.
  Task<std::vector<std::string>> async_next();

 private:
  friend class Client;
  Scan(Client client, std::string pattern) : client_(std::move(client)), pattern_(std::move(pattern)) {}

  void fill() {
    if (place_ < part_.size()) return;
    part_ = async_next().get();
    place_ = 0;
  }

  Client client_;
  std::string pattern_;
  std::optional<std::vector<Address>> servers_;  ///< Those that are left. The last is being read.
  std::string cursor_ = "0";
  std::uint64_t connection_ = 0;  ///< The one that gave the cursor.
  std::vector<std::string> part_;
  std::size_t place_ = 0;
};

}  // namespace redkit
