headcount_part(live HOT
  SOURCES known_people.cpp memory_store.cpp person_record.cpp sensor_counts.cpp site_state.cpp
  USES headcount_journal)
