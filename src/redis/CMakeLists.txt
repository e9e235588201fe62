headcount_part(redis HOT
  SOURCES device_relay.cpp draft.cpp live_keys.cpp people_table.cpp redis_peers.cpp redis_rankings.cpp
          redis_store.cpp redis_unique.cpp roster_cache.cpp stored_people.cpp
  USES headcount_sites redkit::redkit PkgConfig::xxhash)

# Each NAME.lua becomes lua::NAME_script. This runs when CMake configures, so that linters find the header.
set(constants "")
foreach(name commit read switch)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${name}.lua)
  file(READ ${name}.lua source)
  string(APPEND constants "inline constexpr const char* ${name}_script = R\"lua(${source})lua\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/live_scripts.hpp @ONLY
  CONTENT "#pragma once\nnamespace headcount::redis::lua {\n@constants@}\n")
target_include_directories(headcount_redis PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
