# The Debian package, which scripts/package has CPack make.
set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} headcount headcount /)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/package_layout.cmake)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The headcount maintainers <headcount@example.org>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "server that counts people from door events")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
It counts who is here now, how many came, and how many different people, from
badge swipes, roll calls and people counters. Events arrive over HTTP, from
Kafka, RabbitMQ, MQTT or Redis, or in log files. A dashboard is built in.

The service listens on loopback only until it is configured otherwise.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_RELEASE 1)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beside the libraries: adduser for postinst, the roots for outgoing TLS, kill for a reload, and time zones.
# After Debian 12, old names such as Asia/Calcutta are not in tzdata itself.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, procps, tzdata, tzdata-legacy | tzdata-bookworm")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/packaging/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
