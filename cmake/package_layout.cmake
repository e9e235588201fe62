# Runs in CPack. It adds the service to the staged install, and arranges that as Debian's policy asks.
set(stage "${CPACK_TEMPORARY_DIRECTORY}")
set(share "${stage}/usr/share")
set(doc "${share}/doc/headcount")
set(packaging "${CMAKE_CURRENT_LIST_DIR}/../packaging")

function(run)
  execute_process(COMMAND ${ARGV} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(COPY "${packaging}/headcount.service" DESTINATION "${stage}/usr/lib/systemd/system")
file(COPY "${packaging}/headcount.toml" DESTINATION "${stage}/etc/headcount")
configure_file("${packaging}/debian/lintian-overrides" "${share}/lintian/overrides/headcount" COPYONLY)
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

file(COPY "${packaging}/debian/copyright" DESTINATION "${doc}")
file(READ "${doc}/dashboard-licences.txt" bundled)
file(APPEND "${doc}/copyright" "\n${bundled}")
file(REMOVE "${doc}/LICENSE" "${doc}/dashboard-licences.txt")
file(CREATE_LINK copyright "${doc}/LICENSE" SYMBOLIC)

cmake_host_system_information(RESULT release QUERY DISTRIB_VERSION_CODENAME)
string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file("${packaging}/debian/changelog.in" "${doc}/changelog.Debian" @ONLY)
run(gzip -9n "${doc}/changelog.Debian" "${share}/man/man1/headcount.1")

# Whatever the umask was at the checkout and is now.
run(chmod -R u=rwX,go=rX "${stage}")
run(chmod 640 "${stage}/etc/headcount/headcount.toml")
