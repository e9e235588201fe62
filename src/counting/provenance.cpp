#include "counting/provenance.hpp"

#include <map>
#include <mutex>

namespace headcount {

Provenance Provenance::of_key(const std::string& key) {
  static std::mutex mutex;
  // Never destroyed, since events may outlive the other statics.
  static auto* const by_key = new std::map<std::string, Facts>;
  Provenance provenance;
  if (key.empty()) return provenance;
  const std::scoped_lock lock(mutex);
  provenance.facts_ = {std::shared_ptr<void>(), &by_key->try_emplace(key, Facts{key}).first->second};
  return provenance;
}

}  // namespace headcount
