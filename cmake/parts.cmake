# headcount_part(NAME [HOT] SOURCES ... USES ...) makes the library headcount_NAME of the folder src/NAME. A HOT
# one runs for every event, and is worth the longer compile of more inlining.
#
# A part's headers are reachable only through its own include root, which holds a link to that one
# folder. So including a part that is not among USES does not compile.
function(headcount_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part HOT "" "SOURCES;USES")
  set(root ${PROJECT_BINARY_DIR}/include/${name}/src)
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC)
  add_library(headcount_${name} STATIC ${part_SOURCES})
  target_include_directories(headcount_${name} PUBLIC ${root})
  target_link_libraries(headcount_${name} PUBLIC ${part_USES})
  if(part_HOT AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(headcount_${name} PRIVATE --param=max-inline-insns-auto=30 --param=inline-unit-growth=100)
  endif()
endfunction()

# headcount_tests(NAME [AS_ONE] SOURCES ... USES ...) makes the GoogleTest program NAME_tests. With AS_ONE,
# CTest runs it once rather than for each test, so that they share their servers.
function(headcount_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests AS_ONE "" "SOURCES;USES")
  add_executable(${name}_tests ${tests_SOURCES})
  target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests/unit)
  # Test code is short-lived; optimising it would only lengthen the build.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_link_libraries(${name}_tests PRIVATE ${tests_USES} GTest::gmock GTest::gtest_main)
  if(tests_AS_ONE)
    add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
  else()
    gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
  endif()
endfunction()
