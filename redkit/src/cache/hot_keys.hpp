#pragma once

#include <mutex>
#include <vector>

#include "cache/by_key.hpp"
#include "redkit/time.hpp"

namespace redkit {

/// Finds the keys with many reads in this second or the last, in bounded memory. Thread-safe.
///
/// It is the Misra-Gries summary: a key's count falls short by at most a thousandth of all reads.
class HotKeys {
 public:
  explicit HotKeys(int threshold) : threshold_(threshold) {}

  /// Counts a read, and says whether the key is hot.
  bool read(std::string_view key, Moment time);
  std::vector<std::string> hottest(Moment time);

 private:
  void turn(Moment time);

  const std::int64_t threshold_;
  std::mutex mutex_;
  Moment second_ends_;
  ByKey<std::int64_t> counts_, last_hot_;
};

}  // namespace redkit
