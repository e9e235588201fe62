#pragma once

// For ids that only need counting: each goes straight into a named HyperLogLog for its period, and no id
// is kept. So unlike the rest of history, sketches cannot be rebuilt from the journal.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "counting/hyperloglog.hpp"
#include "journal/journal.hpp"

namespace headcount {

inline constexpr std::size_t kMaxSketchNames = 1'000;

/// Safe to use from any thread; every call may throw StoreError.
class SketchStore {
 public:
  virtual ~SketchStore() = default;

  /// Atomically replaces the sketch of the period that starts at `start` with what `change` makes of it.
  /// It gets no bytes if there is none yet. Durable on return.
  virtual void update(SiteKey site, const std::string& name, Instant start,
                      const std::function<std::string(std::string_view)>& change) = 0;

  /// Gives the sketches of the periods that start in the window, in order.
  virtual void read(SiteKey site, const std::string& name, Window window,
                    const std::function<void(Instant start, std::string_view)>& visit) = 0;

  /// In order.
  virtual std::vector<std::string> names(SiteKey site) = 0;
  /// False if there is no such name.
  virtual bool remove(SiteKey site, const std::string& name) = 0;
};

struct Estimate {
  Window window;
  std::int64_t unique = 0;
};

/// Adds ids to the sketch of the period at `time`, and returns that period's estimate.
/// Refuses a name too many.
Result<Estimate> add_to_sketch(SketchStore& store, const Standpoint& site, const std::string& name,
                               Instant time, const HyperLogLog& ids);

/// The union of the sketches of the periods that start in the window.
HyperLogLog merge_sketches(SketchStore& store, SiteKey site, const std::string& name, Window window);

}  // namespace headcount
