#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "journal/journal.hpp"

namespace headcount {

/// What became of the events that named one device.
struct DeviceCount {
  std::int64_t accepted = 0;
  std::int64_t duplicates = 0;
  std::int64_t rejected = 0;

  DeviceCount& operator+=(const DeviceCount& other) {
    accepted += other.accepted;
    duplicates += other.duplicates;
    rejected += other.rejected;
    return *this;
  }
  bool operator==(const DeviceCount&) const = default;
};

/// By site and device id.
using DeviceCounts = std::map<std::pair<SiteKey, std::string>, DeviceCount>;

/// Safe to use from any thread; every call may throw StoreError.
class DeviceStore {
 public:
  virtual ~DeviceStore() = default;

  /// Adds to the sums, leaving out deleted sites. With a `batch`, it does nothing unless that number is
  /// greater than every one before, so that a batch may be given twice.
  virtual void add(const DeviceCounts& counts, std::optional<std::int64_t> batch) = 0;

  /// The first `limit` of a site whose ids sort after `after`.
  virtual DeviceCounts read(SiteKey site, const std::string& after, std::size_t limit) = 0;
};

}  // namespace headcount
