# Every build knows these sources, for the linter. Only the fuzz preset compiles them.
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL
  checks.cpp durations.cpp events.cpp main.cpp mappings.cpp profiles.cpp settings.cpp tables.cpp times.cpp
  timetables.cpp workbooks.cpp)
target_link_libraries(fuzz_targets PUBLIC headcount_profiles)
# It is the parsers' paths that the fuzzer should explore, not those of the checks.
target_compile_options(fuzz_targets PRIVATE -O0 $<$<BOOL:${HEADCOUNT_FUZZ}>:-fno-sanitize=fuzzer-no-link>)

if(HEADCOUNT_FUZZ)
  add_executable(fuzz)
  target_link_libraries(fuzz PRIVATE fuzz_targets)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
endif()
