headcount_part(counting
  SOURCES calendar.cpp event.cpp roster.cpp settings.cpp
  USES absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::time fmt::fmt tl::expected
       PkgConfig::xxhash ${ROARING_LIBRARY})
