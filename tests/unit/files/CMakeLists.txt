headcount_tests(files
  SOURCES cells_test.cpp lesson_cells_test.cpp log_reader_test.cpp roster_file_test.cpp
  USES headcount_files)
