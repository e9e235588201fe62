#pragma once

// For ids that only need counting: each goes straight into a named HyperLogLog for its period, and no id
// is kept. So unlike the rest of history, sketches cannot be rebuilt from the journal.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "counting/hyperloglog.hpp"
#include "storage/sketch_store.hpp"

namespace headcount {

inline constexpr std::size_t kMaxSketchNames = 1'000;

struct SketchCount {
  Window window;
  std::int64_t unique = 0;
};

/// Adds ids to the sketch of the period at `time`, and returns that period's estimate. Refuses a new name
/// once the site has kMaxSketchNames.
Result<SketchCount> add_to_sketch(const SketchStore& store, const SiteHead& site, const std::string& name,
                                  Instant time, const HyperLogLog& ids);

/// The union of the sketches of the periods that start in the window.
HyperLogLog merge_sketches(const SketchStore& store, SiteKey site, const std::string& name, Window window);

}  // namespace headcount
