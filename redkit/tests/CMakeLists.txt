find_package(GTest REQUIRED)

# Test code is short-lived; optimising it would only lengthen the build.
add_compile_options(-O0)

add_library(redkit_rig STATIC rig/process.cpp rig/proxy.cpp rig/servers.cpp)
target_include_directories(redkit_rig PUBLIC .)
target_link_libraries(redkit_rig PUBLIC redkit)

add_executable(redkit_test_peer rig/peer.cpp)
target_link_libraries(redkit_test_peer PRIVATE redkit_rig)

add_executable(redkit_tests
  rig/deployments.cpp
  client/calls_test.cpp client/connecting_test.cpp client/decisions_test.cpp
  client/logging_in_test.cpp client/replies_test.cpp client/watch_test.cpp
  coroutines/cancellation_test.cpp coroutines/patterns_test.cpp
  faults/cache_faults_test.cpp faults/client_faults_test.cpp faults/lock_faults_test.cpp
  faults/pattern_faults_test.cpp faults/restart_faults_test.cpp
  patterns/bloom_test.cpp patterns/cache_test.cpp patterns/counting_test.cpp patterns/diagnostics_test.cpp
  patterns/leaderboard_test.cpp patterns/limiter_test.cpp patterns/lock_test.cpp patterns/queue_test.cpp
  patterns/cache_defaults_test.cpp patterns/retries_test.cpp patterns/shared_locks_test.cpp)
target_include_directories(redkit_tests PRIVATE ../src)
target_compile_definitions(redkit_tests PRIVATE REDKIT_TEST_PEER="$<TARGET_FILE:redkit_test_peer>")
target_link_libraries(redkit_tests PRIVATE redkit_rig Boost::headers GTest::gtest_main)
add_dependencies(redkit_tests redkit_test_peer)

# In groups, since the tests of one deployment share its servers.
function(redkit_test_group name filter)
  add_test(NAME redkit.${name} COMMAND redkit_tests --gtest_filter=${filter} --gtest_brief=1)
  set_tests_properties(redkit.${name} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION "\\] 0 tests from")
endfunction()
redkit_test_group(single */single)
redkit_test_group(sentinel */sentinel)
redkit_test_group(cluster */cluster)
redkit_test_group(faults *Faults.*)
redkit_test_group(others *-*/*:*Faults.*)
