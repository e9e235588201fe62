headcount_part(upkeep SOURCES keeper.cpp reconcile.cpp USES headcount_ingest)
