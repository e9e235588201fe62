headcount_part(sites SOURCES fault.cpp following.cpp heads.cpp recount.cpp site.cpp
  USES headcount_formats headcount_history headcount_live headcount_log)
