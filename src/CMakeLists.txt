# Each folder may use only those before it.
foreach(folder IN ITEMS base counting formats storage history live sites ingest cluster presence jobs http api cli)
  add_subdirectory(${folder})
endforeach()
