#pragma once

#include <memory>

#include "cache/local_tier.hpp"
#include "redkit/client.hpp"

namespace redkit {

/// Has every primary tell the tier of each write to a key that starts with `stem`, until the handle is gone.
///
/// This is Redis's broadcast tracking, which a connection directs to itself. Unlike the default kind, it
/// does not depend on which connection read a key.
std::shared_ptr<void> track(const Client& client, const std::string& stem,
                            const std::shared_ptr<LocalTier>& tier);

}  // namespace redkit
