headcount_part(files
  SOURCES columns.cpp csv_table.cpp event_queue.cpp fields.cpp header.cpp json_table.cpp log_columns.cpp
          log_reader.cpp log_rows.cpp lookalikes.cpp mapping.cpp roster_file.cpp row_event.cpp table.cpp tables.cpp
          time_cells.cpp visits.cpp words.cpp written_time.cpp xlsx_table.cpp xml_stream.cpp
  USES headcount_formats EXPAT::EXPAT PkgConfig::zip ${CSV_LIBRARY} Threads::Threads)
