#pragma once

#include <functional>

#include "history/history_store.hpp"
#include "history/rollups.hpp"
#include "history/sketches.hpp"
#include "journal/journal.hpp"
#include "journal/logbook.hpp"
#include "live/live_store.hpp"

namespace headcount {

/// All that a server stands on. Each outlives whatever is given this.
struct Stores {
  Journal& journal;
  Logbook& logbook;
  LiveStore& live;
  Checkpoints& checkpoints;
  HistoryStore& history;
  SketchStore& sketches;
  std::function<Instant()> now;
  SlicePolicy slicing;
};

}  // namespace headcount
