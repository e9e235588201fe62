#pragma once

// Recounts that run beside live traffic. A new generation is built from the journal as it stood, on the
// caller's thread; the writer only has to bring it up to the head and put it in place.

#include "ingest/writer.hpp"

namespace headcount {

struct ReconcileOptions {
  bool scheduled = false;
  /// Starts at the first event, not at the last closing state, and has all of history rebuilt too.
  bool full = false;
};

/// Recounts, compares with live state, replaces it, and keeps a record. Throws StoreError.
Reconciliation reconcile(const Stores& stores, Writer& writer, Site& site, ReconcileOptions options);

/// Brings in the sensor events that came too late for live state to take. Throws StoreError.
void refresh_sensors(const Stores& stores, Writer& writer, Site& site);

/// Fills in the difference between two states at one position and time.
void compare(LiveState& live, LiveState& recount, Instant now, Reconciliation& run);

}  // namespace headcount
