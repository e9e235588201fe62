#pragma once

#include <thread>

#include "ingest/writer.hpp"
#include "upkeep/silences.hpp"

namespace headcount {

/// Small jobs that must not wait behind history: storing devices' counts, marking silent ones, and taking in
/// edits of the roster that were made in the database.
class Errands {
 public:
  Errands(const Stores& stores, Sites& sites, Writer& writer);
  /// Stores the last counts.
  ~Errands();

 private:
  void store_device_counts();
  void adopt_edits();

  const Stores& stores_;
  Sites& sites_;
  Writer& writer_;
  DeviceCounts unstored_;
  Silences silences_{stores_, sites_};
  std::jthread counts_thread_;
  std::jthread edits_thread_;
};

}  // namespace headcount
