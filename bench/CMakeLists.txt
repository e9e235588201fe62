# bench/run builds these when they are needed.
add_executable(redkit_load EXCLUDE_FROM_ALL redkit_load.cpp)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
target_link_libraries(redkit_load PRIVATE redkit::redkit PkgConfig::hiredis)

add_executable(acknowledger EXCLUDE_FROM_ALL acknowledger.cpp)
target_link_libraries(acknowledger PRIVATE headcount_sources)
