headcount_part(sqlite
  SOURCES connection.cpp database.cpp schema.cpp sqlite_checkpoints.cpp sqlite_history.cpp sqlite_journal.cpp
          sqlite_logbook.cpp sqlite_sketches.cpp
  USES headcount_formats headcount_history headcount_live SQLite::SQLite3)
