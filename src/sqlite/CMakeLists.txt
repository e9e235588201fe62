headcount_part(sqlite SOURCES connection.cpp database.cpp schema.cpp USES headcount_sql SQLite::SQLite3)
