#pragma once

#include <chrono>
#include <map>
#include <string>
#include <utility>

#include "base/mutex.hpp"

namespace headcount {

/// The offset from UTC that each ZKTeco reader has, as far as this node knows. A reader keeps the offset of
/// its last handshake, also past the start or end of summer time. Safe to use from any thread.
class ReaderClocks {
 public:
  /// Notes the offset that the reader is to have. Returns true if it was known to have another.
  bool set(const std::string& serial, std::chrono::minutes offset) {
    const MutexLock lock(mutex_);
    if (offsets_.size() == kMostReaders) offsets_.clear();
    return std::exchange(offsets_.try_emplace(serial, offset).first->second, offset) != offset;
  }

 private:
  static constexpr std::size_t kMostReaders = 10'000;

  Mutex mutex_;
  std::map<std::string, std::chrono::minutes> offsets_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace headcount
