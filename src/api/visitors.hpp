#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/mutex.hpp"

namespace headcount {

/// Limits the anonymous visitors that one address has on this node. Safe to use from any thread.
class Visitors {
 public:
  static constexpr std::size_t kMostOfAnAddress = 50;

  /// Counts the visitor until the last copy of the result is released. Returns null if there are too many.
  std::shared_ptr<void> admit(const std::string& client, const std::string& visitor_id) {
    const MutexLock lock(table_->mutex);
    std::map<std::string, int>& own = table_->by_client[client];
    if (own.size() >= kMostOfAnAddress && !own.contains(visitor_id)) return nullptr;
    ++own[visitor_id];
    return {table_.get(), [table = table_, client, visitor_id](void*) {
              const MutexLock again(table->mutex);
              std::map<std::string, int>& theirs = table->by_client[client];
              if (--theirs[visitor_id] == 0) theirs.erase(visitor_id);
              if (theirs.empty()) table->by_client.erase(client);
            }};
  }

 private:
  struct Table {
    Mutex mutex;
    std::map<std::string, std::map<std::string, int>> by_client ABSL_GUARDED_BY(mutex);
  };

  /// A visitor's grace may outlast this object.
  std::shared_ptr<Table> table_ = std::make_shared<Table>();
};

}  // namespace headcount
