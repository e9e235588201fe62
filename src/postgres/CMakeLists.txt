headcount_part(postgres SOURCES connection.cpp database.cpp listener.cpp schema.cpp
  USES headcount_sql PostgreSQL::PostgreSQL Threads::Threads)
