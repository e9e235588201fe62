cmake_minimum_required(VERSION 3.25)
project(redkit VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Everyday Redis patterns for C++, correct under faults")

option(REDKIT_TESTS "Build redkit's tests and examples" OFF)
option(REDKIT_INSTALL "Install redkit" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/lua.cmake)

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED CONFIG)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(redkit_hiredis REQUIRED IMPORTED_TARGET hiredis>=0.14)

add_library(redkit)
add_library(redkit::redkit ALIAS redkit)
add_subdirectory(src)
target_compile_features(redkit PUBLIC cxx_std_20)
target_include_directories(redkit
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(redkit
  PUBLIC Threads::Threads
  PRIVATE $<BUILD_INTERFACE:Boost::headers> OpenSSL::SSL OpenSSL::Crypto PkgConfig::redkit_hiredis)
set_target_properties(redkit PROPERTIES
  POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION})
# Otherwise position-independent code may not inline its own functions.
target_compile_options(redkit PRIVATE -fno-semantic-interposition)

if(REDKIT_INSTALL)
  include(CMakePackageConfigHelpers)
  set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/redkit)
  install(TARGETS redkit EXPORT redkit)
  install(DIRECTORY include/redkit TYPE INCLUDE)
  install(EXPORT redkit NAMESPACE redkit:: FILE redkitTargets.cmake DESTINATION ${package_dir})
  write_basic_package_version_file(redkitConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES cmake/redkitConfig.cmake ${PROJECT_BINARY_DIR}/redkitConfigVersion.cmake
    DESTINATION ${package_dir})
endif()

if(REDKIT_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
