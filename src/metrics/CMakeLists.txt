headcount_part(metrics SOURCES metrics.cpp USES PkgConfig::prometheus)
