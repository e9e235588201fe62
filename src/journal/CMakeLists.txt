headcount_part(journal SOURCES blocks.cpp USES headcount_counting)
