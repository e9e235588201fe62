find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(files)

headcount_tests(rules
  SOURCES counting/calendar_test.cpp counting/distinct_test.cpp counting/rules_test.cpp formats/formats_test.cpp
  USES headcount_formats)

headcount_tests(stores
  SOURCES contracts/history_store_test.cpp contracts/journal_test.cpp contracts/live_store_test.cpp
  USES headcount_sqlite)

headcount_tests(server
  SOURCES server/faults_test.cpp server/histories_test.cpp server/model.cpp server/node.cpp server/upkeep_test.cpp
  USES headcount_sqlite headcount_upkeep)
# The model is slow by design, and its speed decides how many histories a run can try.
set_source_files_properties(server/model.cpp PROPERTIES COMPILE_OPTIONS -O2)
