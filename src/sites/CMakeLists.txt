headcount_part(sites SOURCES recount.cpp site.cpp USES headcount_formats headcount_history headcount_live headcount_log)
