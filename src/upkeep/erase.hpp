#pragma once

#include "ingest/writer.hpp"

namespace headcount {

struct Erased {
  std::int64_t events = 0;
  bool on_roster = false;
  std::int64_t notes = 0;
  Position version = 0;
};

/// Puts a random id in a person's place in all that a site holds. The journal is searched on the caller's
/// thread; writes wait only while what was found is rewritten, and live state is recounted. Safe to repeat.
/// Throws StoreError.
Erased erase_person(const Stores& stores, Writer& writer, Site& site, const std::string& person_id,
                    const std::string& actor);

}  // namespace headcount
