# Every build knows these sources, for the linter. Only the fuzz preset compiles them.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL
  checks.cpp durations.cpp events.cpp formulas.cpp gzip.cpp layouts.cpp main.cpp mappings.cpp profiles.cpp settings.cpp
  tables.cpp times.cpp timetables.cpp workbooks.cpp)
target_link_libraries(fuzz_targets PUBLIC headcount_profiles)
# Of `http` it takes only gzip, since the rest is slow to compile.
target_include_directories(fuzz_targets PUBLIC ${PROJECT_SOURCE_DIR}/src)
# It is the parsers' paths that the fuzzer should explore, not those of the checks.
target_compile_options(fuzz_targets PRIVATE -O0 $<$<BOOL:${HEADCOUNT_FUZZ}>:-fno-sanitize=fuzzer-no-link>)

if(HEADCOUNT_FUZZ)
  add_executable(fuzz ${PROJECT_SOURCE_DIR}/src/http/gzip.cpp)
  target_link_libraries(fuzz PRIVATE fuzz_targets ZLIB::ZLIB)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
