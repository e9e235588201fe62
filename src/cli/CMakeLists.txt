headcount_part(cli FOLDERS demo doctor USES headcount_api CURL::libcurl ICU::i18n)

add_executable(headcount main.cpp)
target_link_libraries(headcount PRIVATE headcount_cli)
# A request's memory is freed by another thread than took it, for which glibc takes a lock. The sanitizers
# bring allocators of their own.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_link_libraries(headcount PRIVATE PkgConfig::jemalloc)
endif()
target_compile_definitions(headcount PRIVATE HEADCOUNT_VERSION="${PROJECT_VERSION}")
# It only parses flags, and CLI11 is slow to optimise. Not -O0, since the linker would hand its
# unoptimised copies of std::string's members to the whole program.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_target_properties(headcount PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
