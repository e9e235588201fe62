find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(files)

headcount_tests(rules
  SOURCES counting/calendar_test.cpp counting/distinct_test.cpp counting/estimates_test.cpp counting/rules_test.cpp
          formats/formats_test.cpp formats/plain_events_test.cpp live/change_tracker_test.cpp
          live/person_record_test.cpp live/sensed_rooms_test.cpp
  USES headcount_formats headcount_live)

add_library(test_servers STATIC support/servers.cpp)
target_include_directories(test_servers PRIVATE .)
target_compile_options(test_servers PRIVATE -O0)
target_link_libraries(test_servers PUBLIC headcount_cluster redkit_rig)

headcount_tests(stores AS_ONE
  SOURCES contracts/history_store_test.cpp contracts/journal_test.cpp contracts/live_store_test.cpp
          contracts/musters_test.cpp contracts/staged_writes_test.cpp shared/postgres_test.cpp
          shared/redis_store_test.cpp shared/transfer_test.cpp
  USES test_servers)

headcount_tests(server
  SOURCES base/threads_test.cpp
          server/clock_history_test.cpp server/clock_test.cpp server/every_call_test.cpp server/faults_test.cpp
          server/decisions_test.cpp server/histories_test.cpp server/isolation_test.cpp server/leases_test.cpp
          server/model.cpp server/node.cpp server/peers_test.cpp server/revisions_test.cpp
          server/rooms_test.cpp server/upkeep_test.cpp
  USES headcount_jobs test_servers)
# The model is slow by design, and its speed decides how many histories a run can try.
set_source_files_properties(server/model.cpp PROPERTIES COMPILE_OPTIONS -O2)
