# bench/run builds these when they are needed.
add_executable(redkit_load EXCLUDE_FROM_ALL redkit_load.cpp)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
target_link_libraries(redkit_load PRIVATE redkit::redkit Boost::headers PkgConfig::hiredis)

add_executable(acknowledger EXCLUDE_FROM_ALL acknowledger.cpp)
target_link_libraries(acknowledger PRIVATE headcount_sources)

# It has headcount's allocator, so that the two differ only in their work.
add_executable(idle_server EXCLUDE_FROM_ALL idle_server.cpp)
target_link_libraries(idle_server PRIVATE Boost::headers PkgConfig::jemalloc Threads::Threads)

add_executable(screens EXCLUDE_FROM_ALL screens.cpp)
target_link_libraries(screens PRIVATE Boost::headers fmt::fmt Threads::Threads)

add_executable(members EXCLUDE_FROM_ALL members.cpp)
target_link_libraries(members PRIVATE Boost::json fmt::fmt Threads::Threads)

add_library(shifted_clock MODULE EXCLUDE_FROM_ALL shifted_clock.cpp)
set_target_properties(shifted_clock PROPERTIES PREFIX "" SUFFIX "")
