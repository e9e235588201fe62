headcount_part(demo SOURCES demo.cpp school.cpp school_day.cpp USES headcount_ingest)
