headcount_part(journal HOT SOURCES blocks.cpp USES headcount_counting)
