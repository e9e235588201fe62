# Each folder is a library that may use only those above it.
add_subdirectory(counting)
add_subdirectory(formats)
add_subdirectory(files)
add_subdirectory(cli)
