#pragma once

#include <optional>
#include <vector>

#include "cli/backend.hpp"
#include "cli/serve_options.hpp"
#include "profiles/catalogue.hpp"
#include "sources/address.hpp"

namespace headcount {

/// Those options of `serve` that are more than text.
struct ServePlan {
  /// Checks every option, and touches no database or broker.
  static Result<ServePlan> of(const ServeOptions& options, profiles::Catalogue& profiles);

  std::optional<RateLimit> limit;
  std::vector<sources::Address> sources;
  std::vector<ListedReader> readers;
};

}  // namespace headcount
