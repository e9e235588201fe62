#pragma once

#include "ingest/writer.hpp"

namespace headcount {

/// Builds a generation beside live traffic, and calls `install` on the writer's thread once it has caught up
/// with live state. Throws StoreError.
void rebuild(
    const Stores& stores, Writer& writer, Site& site,
    const std::function<std::shared_ptr<LiveState>(Past&)>& build,
    const std::function<void(Committer&, const Standpoint&, const std::shared_ptr<LiveState>&)>& install);

}  // namespace headcount
