#pragma once

#include <redkit/errors.hpp>

#include "journal/journal.hpp"

namespace headcount::redis {

/// Runs `work`, with redkit's failures turned into the StoreError that the rest of the program knows.
auto in_redis(const auto& work) {
  try {
    return work();
  } catch (const redkit::Error& error) {
    throw StoreError(std::string("Redis: ") + error.what());
  }
}

}  // namespace headcount::redis
