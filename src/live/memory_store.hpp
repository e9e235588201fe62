#pragma once

#include "live/live_store.hpp"

namespace headcount {

/// A generation at site.position that holds `opening`, ready to be filled with the events from then on.
std::shared_ptr<LiveState> create_in_memory(const Standpoint& site, const Closing& opening);

/// From a checkpoint. Throws DamagedData. The site's rulebook must count its events as they were counted.
std::shared_ptr<LiveState> restore_in_memory(const Standpoint& site, std::string_view bytes);

/// Live state in this process's memory.
class MemoryStore final : public LiveStore {
 public:
  bool shared() const override { return false; }
  std::shared_ptr<LiveState> open(const Standpoint& site) override {
    return create_in_memory({.rulebook = site.rulebook}, {});
  }
  void remove(SiteKey /*site*/) override {}
};

}  // namespace headcount
