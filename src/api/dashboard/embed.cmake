# Writes assets.cpp, which holds every file of the folder `files`.
set(type.css "text/css; charset=utf-8")
set(type.html "text/html; charset=utf-8")
set(type.js "text/javascript; charset=utf-8")
set(type.json "application/json")
set(type.png "image/png")
set(type.svg "image/svg+xml")
set(type.ts "text/plain; charset=utf-8")
set(type.txt "text/plain; charset=utf-8")
set(type.woff2 "font/woff2")

set(entries "")
file(GLOB paths files/*)
foreach(path IN LISTS paths)
  cmake_path(GET path FILENAME name)
  cmake_path(GET path EXTENSION LAST_ONLY extension)
  if(NOT DEFINED type${extension})
    message(FATAL_ERROR "embed.cmake knows no media type for ${name}")
  endif()
  file(SIZE ${path} size)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND entries "{\"/${name}\", \"${type${extension}}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(WRITE assets.cpp "#include \"api/dashboard/assets.hpp\"
std::span<const headcount::dashboard::Asset> headcount::dashboard::assets() {
  static constexpr Asset kAll[]{\n${entries}};
  return kAll;
}
")
