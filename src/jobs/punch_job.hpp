#pragma once

#include "ingest/writer.hpp"

namespace headcount {

/// Turns a reader's stored punches round when something else changes what came before them: an upload, a
/// void, or a pass that is added by hand. A late punch of a reader does that itself, as it is stored.
///
/// `checked` is how far this node has followed the site, and starts unset. Nothing is read until the site has
/// had a punch with no direction on this node. Safe to repeat. May throw StoreError.
void turn_punches(Writer& writer, Site& site, std::optional<Position>& checked);

}  // namespace headcount
