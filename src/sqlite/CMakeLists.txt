headcount_part(sqlite
  SOURCES backup.cpp connection.cpp database.cpp schema.cpp soundness.cpp watermark.cpp
  USES headcount_sql SQLite::SQLite3)
