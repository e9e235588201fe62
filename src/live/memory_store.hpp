#pragma once

#include "live/live_store.hpp"

namespace headcount {

/// Live state in this process's memory.
class MemoryStore final : public LiveStore {
 public:
  std::shared_ptr<LiveState> create(const Standpoint& site, const Closing& opening) override;
  std::shared_ptr<LiveState> restore(const Standpoint& site, std::string_view checkpoint) override;
};

}  // namespace headcount
