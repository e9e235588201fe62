# redkit_scripts(FOLDER) makes the header lua/FOLDER.hpp, in which lua::FOLDER::NAME() is FOLDER/NAME.lua.
#
# Each script gets the preludes of base/ and of its own folder in front, as Redis has no `require`.
# Comment lines are left out. This runs when CMake configures, so that linters find the headers.
function(redkit_scripts folder)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*.lua)
  file(GLOB preludes base/prelude.lua ${folder}/prelude.lua)
  list(REMOVE_ITEM files ${preludes})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files} ${preludes})

  file(READ base/prelude.lua prelude)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/prelude.lua)
    file(READ ${folder}/prelude.lua own_prelude)
  endif()
  set(functions "")
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    file(READ ${file} source)
    string(REGEX REPLACE "\n *--[^\n]*" "" source "\n${prelude}${own_prelude}${source}")
    # Never destroyed, since a client's threads may outlive static objects.
    string(APPEND functions "inline const Script& ${name}() {\n"
      "  static const auto* script = new Script(R\"lua(${source})lua\");\n  return *script;\n}\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/lua/${folder}.hpp @ONLY CONTENT
    "#pragma once\n#include \"redkit/command.hpp\"\nnamespace redkit::lua::${folder} {\n@functions@}\n")
endfunction()
