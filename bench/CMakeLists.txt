# bench/run builds it when it is needed.
add_executable(redkit_load EXCLUDE_FROM_ALL redkit_load.cpp)
pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET hiredis)
target_link_libraries(redkit_load PRIVATE redkit::redkit PkgConfig::hiredis)
