headcount_part(upkeep SOURCES errands.cpp keeper.cpp lookout.cpp mender.cpp reconcile.cpp silences.cpp
  USES headcount_ingest)
