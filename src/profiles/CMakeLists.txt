headcount_part(profiles SOURCES catalogue.cpp documents.cpp path.cpp profile.cpp profile_toml.cpp
  USES headcount_files pugixml::pugixml Threads::Threads)

# The built-in profiles go into the binary as text. This runs when CMake configures, so that linters find it.
file(GLOB files CONFIGURE_DEPENDS builtin/*.toml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
set(entries "")
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  file(READ ${file} source)
  string(APPEND entries "{\"${name}\", R\"toml(${source})toml\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/builtin_profiles.inc @ONLY CONTENT "@entries@")
target_include_directories(headcount_profiles PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
