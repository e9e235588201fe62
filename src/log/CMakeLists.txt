headcount_part(log SOURCES log.cpp USES Boost::json spdlog::spdlog)
