headcount_part(log SOURCES log.cpp USES spdlog::spdlog)
