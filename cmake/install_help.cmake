# Runs at install time. The manual page and the completions are made from the very binary that is
# installed, so they cannot fall behind it.
get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
foreach(folder data_dir doc_dir man_dir)
  get_filename_component(${folder} "${${folder}}" ABSOLUTE BASE_DIR "${prefix}")
endforeach()

# Not in the build folder, where `sudo cmake --install` would leave files that only root can replace.
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE made OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
execute_process(
  COMMAND "${node}" "${CMAKE_CURRENT_LIST_DIR}/../packaging/help/write.mjs" "${binary}" "${version}" "${doc_dir}" "${made}"
  COMMAND_ERROR_IS_FATAL ANY)

set(mode FILE_PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
file(INSTALL "${made}/headcount.1" DESTINATION "${man_dir}/man1" ${mode})
file(INSTALL "${made}/headcount" DESTINATION "${data_dir}/bash-completion/completions" ${mode})
file(INSTALL "${made}/_headcount" DESTINATION "${data_dir}/zsh/site-functions" ${mode})
file(INSTALL "${made}/headcount.fish" DESTINATION "${data_dir}/fish/vendor_completions.d" ${mode})
file(REMOVE_RECURSE "${made}")
